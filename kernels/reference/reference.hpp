// Plain loops over the model: slow, and the measure of the other back ends.
#pragma once

#include "common/backend.hpp"

namespace ranvier::kernels::reference {

MemoryNeeds needsOf(const Plan& plan);
std::unique_ptr<Circuit> build(const Plan& plan, MemoryBudget& budget);

}  // namespace ranvier::kernels::reference
