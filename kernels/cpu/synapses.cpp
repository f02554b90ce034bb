#include "cpu/synapses.hpp"

#include <bit>

#include "cpu/scatter.hpp"

namespace ranvier::kernels::cpu {

SynapseLayout Synapses::chooseLayout(const Plan& plan, Range owned) {
  constexpr double kShortestSegment = 16;
  constexpr double kLongRow = 256;
  const auto layoutOf = [&](u32 width) { return SynapseLayout(plan, owned, Slicing::ofWidth(owned.size(), width)); };
  const u32 whole = std::bit_ceil(owned.size());
  SynapseLayout uncut = layoutOf(whole);
  // Two bytes are worth narrow slices only where long rows with one delay take most of the memory.
  const u32 fewest = uncut.format.window == 1 && uncut.meanSegment(plan) >= kLongRow ? 2 : 4;
  for (u32 bytes = fewest; bytes <= 4; bytes *= 2) {
    for (u32 width = whole; width > 0; width /= 2) {
      SynapseLayout layout = layoutOf(width);
      if (width < whole && layout.meanSegment(plan) < kShortestSegment) break;
      if (layout.format.wordBytes > bytes) continue;
      layout.format.wordBytes = bytes;
      return layout;
    }
  }
  return uncut;
}

Synapses::Synapses(const Plan& plan, Range owned, InstructionSet instructions, MemoryBudget& budget)
    : plan_(plan.view()),
      layout_(chooseLayout(plan, owned)),
      built_(buildSynapses(plan, layout_, instructions, budget)),
      view_{{layout_.format, layout_.lags.data()}, built_.starts.data(), built_.words.data()} {}

// Places and weights are unpacked in vectors, and added in a loop of their own.
template <class Word, class Sum>
u64 Synapses::deliverAs(std::span<const SpikeRing> spikes, const SpikeRing* except, Step step,
                        const Inputs& inputs) const {
  constexpr std::size_t kAhead = 3;
  constexpr u32 kStretch = 256;
  constexpr u64 kCachedBytes = 4 << 20;
  const SynapseView view = view_;
  const auto targetBits = static_cast<u32>(std::countr_zero(view.sliceWidth));
  const Word* const words = view.wordsAs<Word>();
  const auto stride = static_cast<u32>(inputs.stride());
  const u32 firstLane = static_cast<u32>(step % view.window) * view.channels;
  Sum* const ring = inputs.sums<Sum>(0, 0);

  std::array<u32, std::size_t{2} * kStretch + kScatterBlock> places;
  std::array<Sum, std::size_t{2} * kStretch + kScatterBlock> amounts;
  u32 filled = 0;
  const auto flush = [&] {
    if (inputs.listsTargets()) inputs.listPlaces({places.data(), filled});
    std::fill_n(places.data() + filled, kScatterBlock, 0);
    std::fill_n(amounts.data() + filled, kScatterBlock, 0);
    const u64 count = u64{divideRoundingUp(std::exchange(filled, 0), kScatterBlock)} * kScatterBlock;
    if (u64{stride} * view.laneCount() * sizeof(Sum) > kCachedBytes) {
      scatterAdd<true>(ring, places.data(), amounts.data(), count);
    } else {
      scatterAdd(ring, places.data(), amounts.data(), count);
    }
  };
  const auto unpack = [&](const Word* from, u32 count, u32 firstTarget, Sum weightStep) {
    u32* const place = places.data() + filled;
    Sum* const amount = amounts.data() + filled;
    const u64 padded = u64{divideRoundingUp(count, kScatterBlock)} * kScatterBlock;
    prefetch(from + kStretch, count * sizeof(Word));
    for (u64 i = 0; i < padded; ++i) {
      const u32 slot = view.slotOf(from[i]);
      const u32 lane = firstLane + (slot >> targetBits);
      place[i] = std::min(lane, lane - view.laneCount()) * stride + (firstTarget + (slot & (view.sliceWidth - 1)));
      // Unsigned, since the words past the end may be another source's.
      amount[i] = static_cast<Sum>(static_cast<std::make_unsigned_t<Sum>>(view.codeOf(from[i])) * weightStep);
    }
    filled += count;
    if (filled >= kStretch) flush();
  };

  u64 delivered = 0;
  for (u32 lagIndex = 0; lagIndex < view.lagCount; ++lagIndex) {
    for (const SpikeRing& own : spikes) {
      if (&own == except) continue;
      const std::span<const u32> due = own.at(step - view.lags[lagIndex]);
      const auto startsOf = [&](std::size_t i) {
        return view.starts + view.segmentOf(lagIndex, due[std::min(i, due.size() - 1)], 0);
      };
      for (std::size_t i = 0; i < due.size(); ++i) {
        __builtin_prefetch(startsOf(i + 2 * kAhead));
        prefetch(words + *startsOf(i + 1), 256);
        const u64* const starts = startsOf(i);
        const auto weightStep = static_cast<Sum>(plan_.populationOf(due[i]).weightStep);
        delivered += starts[view.sliceCount] - starts[0];
        for (u32 slice = 0; slice < view.sliceCount; ++slice) {
          for (u64 first = starts[slice]; first < starts[slice + 1]; first += kStretch) {
            unpack(words + first, static_cast<u32>(std::min<u64>(kStretch, starts[slice + 1] - first)),
                   slice << targetBits, weightStep);
          }
        }
      }
    }
  }
  flush();
  return delivered;
}

u64 Synapses::deliver(InstructionSet instructions, std::span<const SpikeRing> spikes, const SpikeRing* except,
                      Step step, const Inputs& inputs) const {
  if (built_.counts.connections == 0) return 0;
  u64 delivered = 0;
  withSynapseWord(view_.wordBytes, [&]<class Word>(Word) {
    withSum(inputs.wide(), [&]<class Sum>(Sum) {
      runWith(instructions, [&] { delivered = deliverAs<Word, Sum>(spikes, except, step, inputs); });
    });
  });
  return delivered;
}

}  // namespace ranvier::kernels::cpu
