// Evolution on the CPU: each SIMD lane is a network, and threads that have no run of their own take others' tiles.
#pragma once

#include <functional>

#include "common/breeder.hpp"
#include "cpu/instruction_set.hpp"

namespace ranvier::kernels::cpu {

evolve::HostPasses evolutionPasses(InstructionSet instructions);

// Calls `work` on `workers` of `threads` threads. The others, and those that are done, help with what is shared out.
// The first exception is thrown again.
void workAsTeam(u32 threads, u32 workers, const std::function<void()>& work);

// Calls `work` for 0 to count - 1, with the help of the team if there is one.
void shareOut(u32 count, const std::function<void(u32)>& work);

void carryOutWithBaseline(const evolve::Desk& desk);
void carryOutWithAvx2(const evolve::Desk& desk);
void carryOutWithAvx512(const evolve::Desk& desk);

}  // namespace ranvier::kernels::cpu
