// The CPU back end: each thread owns a shard of the targets, and shares nothing with the others but spikes.
#pragma once

#include "common/backend.hpp"
#include "cpu/instruction_set.hpp"

namespace ranvier::kernels::cpu {

struct Options {
  u32 threads = 1;
  InstructionSet instructions = InstructionSet::kBaseline;
};

// As many threads as are available, have enough to do between two barriers, and leave the memory to the network.
u32 usefulThreads(const Plan& plan, u64 memoryLimit);

MemoryNeeds needsOf(const Plan& plan, Options options);
std::unique_ptr<Circuit> build(const Plan& plan, MemoryBudget& budget, Options options);

}  // namespace ranvier::kernels::cpu
