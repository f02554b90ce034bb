// Takes the place of the CUDA sources where there is no toolkit.
#include <stdexcept>

#include "cuda/gpu.hpp"

namespace ranvier::kernels::gpu {

Status probe() { return {false, "this ranvier was built without CUDA"}; }

void useDevice(u32 /*number*/) {}

MemoryNeeds needsOf(const Plan& /*plan*/, Options /*options*/) { throw std::runtime_error(probe().description); }

std::unique_ptr<Circuit> build(const Plan& /*plan*/, MemoryBudget& /*budget*/, Options /*options*/) {
  throw std::runtime_error(probe().description);
}

}  // namespace ranvier::kernels::gpu
