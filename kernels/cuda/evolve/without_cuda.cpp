// Takes the place of breeder.cu where there is no toolkit.
#include <stdexcept>

#include "cuda/evolve/breeder.hpp"
#include "cuda/gpu.hpp"

namespace ranvier::kernels::gpu {

std::unique_ptr<evolve::Breeder> makeBreeder(evolve::Capacity /*capacity*/, MemoryBudget& /*budget*/) {
  throw std::runtime_error(probe().description);
}

}  // namespace ranvier::kernels::gpu
