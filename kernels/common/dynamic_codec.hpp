// How the CPU and the GPU store dynamic connections: in rows by source and delay, one word each.
//
// Weakening touches no word. A word holds the weight plus all that its target has ever taken from its connections,
// the target's `loss`, which a reader subtracts again. The sum may wrap, so a sweep removes the dead before their
// weights can come round to look alive.
#pragma once

#include <algorithm>
#include <bit>
#include <type_traits>

#include "common/plan.hpp"

namespace ranvier::kernels {

template <class Word>
struct DynamicCodec {
  // Half a word is enough for a narrow one, and keeps the table of losses in the cache.
  using Loss = std::conditional_t<sizeof(Word) == 4, u16, u64>;

  u32 targetBits = 0;

  DynamicCodec() = default;
  explicit DynamicCodec(u32 targetCount)
      : targetBits(std::max<u32>(std::bit_width(targetCount - 1), 8 * (sizeof(Word) - sizeof(Loss)))) {}

  RANVIER_HD Word pack(u32 target, i64 weight, u64 loss) const {
    return static_cast<Word>((static_cast<u64>(weight) + loss) << targetBits | target);
  }

  RANVIER_HD Word targetMask() const { return (Word{1} << targetBits) - 1; }
  RANVIER_HD u32 targetOf(Word word) const { return static_cast<u32>(word & targetMask()); }

  RANVIER_HD auto weightOf(Word word, u64 loss) const {
    return static_cast<std::make_signed_t<Word>>(word - (static_cast<Word>(loss) << targetBits)) >> targetBits;
  }

  // The words of a cause, given its target's loss with the spike that it caused.
  RANVIER_HD Word created(const HebbianRule& rule, u32 target, u64 loss) const {
    return pack(target, rule.ofCause(0), loss);
  }

  RANVIER_HD Word strengthened(const HebbianRule& rule, Word word, u64 loss) const {
    return pack(targetOf(word), rule.ofCause(weightOf(word, loss - rule.loss(1))), loss);
  }

  // The most steps between sweeps; 0 if the pathway's weights do not fit this word.
  Step sweepInterval(const PathwayPlan& pathway) const {
    const i64 reach = i64{1} << std::min<u32>(8 * sizeof(Word) - 1 - targetBits, 62);
    if (pathway.heaviest + pathway.rule.weaken >= reach) return 0;
    return pathway.rule.weaken == 0 ? kMostSteps : std::min(kMostSteps, reach / pathway.rule.weaken - 1);
  }
};

inline bool fitsNarrowWords(const PathwayPlan& pathway, u32 targetCount) {
  constexpr Step kRareEnough = 1000;
  return DynamicCodec<u32>(targetCount).sweepInterval(pathway) >= kRareEnough;
}

// The room that a row gets when it moves. An empty row gets none.
RANVIER_HD inline u32 roomFor(u32 size) { return size == 0 ? 0 : (size + size / 2 + 7) / 8 * 8; }

}  // namespace ranvier::kernels
