#include "cpu/synapses.hpp"

#include <bit>

namespace ranvier::kernels::cpu {

SynapseLayout Synapses::chooseLayout(const Plan& plan, Range owned) {
  constexpr double kShortestSegment = 16;
  const u32 whole = std::bit_ceil(owned.size());
  for (u32 width = whole; width > 0; width /= 2) {
    SynapseLayout layout(plan, owned, width);
    if (width < whole && layout.meanSegment(plan) < kShortestSegment) break;
    if (layout.format.wordBytes == 4) return layout;
  }
  return {plan, owned, whole};
}

Synapses::Synapses(const Plan& plan, Range owned, InstructionSet instructions, MemoryBudget& budget)
    : plan_(plan.view()),
      layout_(chooseLayout(plan, owned)),
      built_(buildSynapses(plan, layout_, instructions, budget)),
      view_{layout_.format, layout_.lags.data(), built_.starts.data(), built_.words.data()} {}

template <class Word, class Sum, bool kOneLane>
u64 Synapses::deliverAs(const SpikeExchange& spikes, Step step, const Inputs& inputs) const {
  constexpr std::size_t kAhead = 3;
  const SynapseView view = view_;
  const auto targetBits = static_cast<u32>(std::countr_zero(view.sliceWidth));
  const Word* const words = view.wordsAs<Word>();

  std::array<Sum*, std::size_t{SynapseLayout::kLongestWindow} * kMostChannels> lanes;
  bool lanesKnown = false;
  u64 delivered = 0;
  for (u32 lagIndex = 0; lagIndex < view.lagCount; ++lagIndex) {
    for (const SpikeRing& ring : spikes) {
      const std::span<const u32> due = ring.at(step - view.lags[lagIndex]);
      if (due.empty()) continue;
      for (u32 lane = 0; !lanesKnown && lane < view.laneCount(); ++lane) {
        lanes[lane] = inputs.sums<Sum>(step + lane / view.channels, lane % view.channels);
      }
      lanesKnown = true;

      const auto startsOf = [&](std::size_t i) {
        return view.starts + view.segmentOf(lagIndex, due[std::min(i, due.size() - 1)], 0);
      };
      for (std::size_t i = 0; i < due.size(); ++i) {
        __builtin_prefetch(startsOf(i + 2 * kAhead));
        prefetch(words + *startsOf(i + kAhead), 256);
        const u64* const starts = startsOf(i);
        const auto weightStep = static_cast<Sum>(plan_.populationOf(due[i]).weightStep);
        delivered += starts[view.sliceCount] - starts[0];
        for (u32 slice = 0; slice < view.sliceCount; ++slice) {
          const u64 first = u64{slice} << targetBits;
          Sum* const onlyLane = lanes[0] + first;
          const Word* const end = words + starts[slice + 1];
#pragma GCC unroll 4
          for (const Word* synapse = words + starts[slice]; synapse < end; ++synapse) {
            const Word word = *synapse;
            const u32 slot = view.slotOf(word);
            Sum& sum = kOneLane ? onlyLane[slot] : lanes[slot >> targetBits][first + (slot & (view.sliceWidth - 1))];
            sum += static_cast<Sum>(view.codeOf(word)) * weightStep;
          }
        }
      }
    }
  }
  return delivered;
}

u64 Synapses::deliver(InstructionSet instructions, const SpikeExchange& spikes, Step step, const Inputs& inputs) const {
  if (built_.counts.connections == 0) return 0;
  u64 delivered = 0;
  withSynapseWord(view_.wordBytes, [&]<class Word>(Word) {
    withSum(inputs.wide(), [&]<class Sum>(Sum) {
      runWith(instructions, [&] {
        delivered = view_.laneCount() == 1 ? deliverAs<Word, Sum, true>(spikes, step, inputs)
                                           : deliverAs<Word, Sum, false>(spikes, step, inputs);
      });
    });
  });
  return delivered;
}

}  // namespace ranvier::kernels::cpu
