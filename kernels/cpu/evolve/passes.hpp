// Evolution on the CPU: each SIMD lane is a network, and threads that have no run of their own take others' tiles.
#pragma once

#include "common/breeder.hpp"
#include "cpu/instruction_set.hpp"
#include "cpu/threads.hpp"

namespace ranvier::kernels::cpu {

evolve::HostPasses evolutionPasses(InstructionSet instructions);

void carryOutWithBaseline(const evolve::Desk& desk);
void carryOutWithAvx2(const evolve::Desk& desk);
void carryOutWithAvx512(const evolve::Desk& desk);

}  // namespace ranvier::kernels::cpu
