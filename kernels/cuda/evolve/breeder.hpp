// Evolution on the GPU: a thread is a network, and a warp takes one tile. Populations never leave the device; each
// round sends all runs' orders in one copy, and fetches their reports in another.
#pragma once

#include "common/breeder.hpp"

namespace ranvier::kernels::gpu {

std::unique_ptr<evolve::Breeder> makeBreeder(evolve::Capacity capacity, MemoryBudget& budget);

}  // namespace ranvier::kernels::gpu
