// Draws the hardwired connections into one shard.
#pragma once

#include "common/backend.hpp"
#include "common/synapse_layout.hpp"
#include "cpu/host_array.hpp"
#include "cpu/instruction_set.hpp"

namespace ranvier::kernels::cpu {

// Segments lie one after another.
struct SynapseView : SynapseRules {
  u64* starts = nullptr;  // of each segment, and the end of the last
  std::byte* words = nullptr;

  template <class Word>
  Word* wordsAs() const {
    return reinterpret_cast<Word*>(words);
  }

  template <class Visitor>
  void forEachWord(u64 segment, const Visitor& visit) const {
    withSynapseWord(wordBytes, [&]<class Word>(Word) {
      for (u64 i = starts[segment]; i < starts[segment + 1]; ++i) visit(wordsAs<Word>()[i]);
    });
  }
};

struct BuiltSynapses {
  HostArray<u64> starts;
  HostArray<std::byte> words;  // and a block of zeros
  WiringCounts counts;
};

BuiltSynapses buildSynapses(const Plan& plan, const SynapseLayout& layout, InstructionSet instructions,
                            MemoryBudget& budget);

}  // namespace ranvier::kernels::cpu
