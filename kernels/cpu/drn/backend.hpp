// Delayed Response Networks on the CPU: a thread takes one fit or query at a time, in SIMD.
#pragma once

#include "common/drn_backend.hpp"
#include "cpu/instruction_set.hpp"

namespace ranvier::kernels::drn {

std::unique_ptr<Backend> cpuBackend(const Samples& samples, MemoryBudget& budget, u32 threads,
                                    cpu::InstructionSet instructions);

}  // namespace ranvier::kernels::drn
