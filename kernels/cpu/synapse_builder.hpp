// Draws the hardwired connections into one shard.
#pragma once

#include "common/backend.hpp"
#include "common/synapse_layout.hpp"
#include "cpu/host_array.hpp"
#include "cpu/instruction_set.hpp"

namespace ranvier::kernels::cpu {

struct BuiltSynapses {
  HostArray<u64> starts;
  HostArray<std::byte> words;  // and a block of zeros
  WiringCounts counts;
};

BuiltSynapses buildSynapses(const Plan& plan, const SynapseLayout& layout, InstructionSet instructions,
                            MemoryBudget& budget);

}  // namespace ranvier::kernels::cpu
