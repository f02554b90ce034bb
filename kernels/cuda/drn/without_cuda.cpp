// Takes the place of the CUDA sources where there is no toolkit.
#include <stdexcept>

#include "common/drn_backend.hpp"
#include "cuda/gpu.hpp"

namespace ranvier::kernels::drn {

std::unique_ptr<Backend> gpuBackend(const Samples& /*samples*/, MemoryBudget& /*budget*/) {
  throw std::runtime_error(gpu::probe().description);
}

}  // namespace ranvier::kernels::drn
