// Adds the weights of dynamic rows to their targets' sums, and removes the dead connections that it meets.
//
// Each stage is a loop of its own over a stretch of words, so that no load waits for a store whose address waits for
// a load. Short rows are joined into one stretch, since the end of a short loop cannot be predicted.
#pragma once

#include <array>
#include <bit>
#include <cstring>

#include "cpu/byte_flags.hpp"
#include "cpu/instruction_set.hpp"
#include "cpu/row_store.hpp"
#include "cpu/scatter.hpp"

namespace ranvier::kernels::cpu {

template <class Word, class Sum>
class RowDelivery {
 public:
  using Row = DynamicRow<Word>;
  using Loss = DynamicCodec<Word>::Loss;

  RowDelivery(DynamicCodec<Word> codec, const Loss* losses, Sum unit, Sum* sums)
      : codec_(codec), losses_(losses), unit_(unit), sums_(sums) {}

  void add(Row& row) {
    const Row copy = row;
    if (copy.size == 0) return;
    if (copy.size > Row::kSpan) {
      addLong(row);
      return;
    }
    const u32 first = filled_;
    Word* const to = &joined_[first];
    copy.forEachBlock(0, [&](u32 offset, const Word* block) { Row::copyBlock(block, to + offset); });
    const u32 member = memberCount_++;
    members_[member] = {&row, copy.words, first};
    filled_ = first + copy.size;
    std::memset(&memberAt_[first], static_cast<int>(member), Row::kSpan);
    if (first + copy.size > kStretch - Row::kSpan || member + 1 == kMostMembers) flush();
  }

  // Returns the number of deliveries.
  u64 finish() {
    flush();
    return delivered_;
  }

 private:
  static constexpr u32 kStretch = 768;
  static constexpr u32 kMostMembers = 128;

  struct Member {
    Row* row;
    Word* words;
    u32 first;
  };

  struct Dead {
    Row* row;
    Word* word;
  };

  static void remove(Row& row, Word& dead) { dead = row.words[--row.size]; }

  void flush() {
    std::array<Dead, kStretch> dead;
    Dead* end = dead.data();
    // The last block may reach past what any row has written, and its words are taken for targets too.
    for (u32 i = filled_; i % Row::kBlock != 0; ++i) joined_[i] = 0;
    deliver(joined_.data(), filled_, [&](u32 i) {
      const Member& member = members_[memberAt_[i]];
      *end++ = {member.row, member.words + (i - member.first)};
    });
    for (const Dead one : std::span(dead.data(), end)) remove(*one.row, *one.word);
    filled_ = memberCount_ = 0;
  }

  void addLong(Row& row) {
    Row copy = row;
    for (u32 end = copy.size; end > 0;) {
      const u32 first = (end - 1) / kStretch * kStretch;
      deliver(copy.words + first, end - first, [&](u32 i) { remove(copy, copy.words[first + i]); });
      end = first;
    }
    row.size = copy.size;
  }

  // Reads on to the end of a block. The dead are reported from last to first, so that removing one moves no other.
  template <class OnDead>
  void deliver(const Word* words, u32 count, OnDead onDead) {
    constexpr u32 kBlock = Row::kBlock;
    const DynamicCodec<Word> codec = codec_;
    const Loss* const losses = losses_;
    const Sum unit = unit_;
    const u32 padded = divideRoundingUp(count, kBlock) * kBlock;
    for (u32 i = 0; i < padded; ++i) targets_[i] = codec.targetOf(words[i]);
    for (u64 first = 0; first < padded; first += kBlock) {
      for (u64 i = 0; i < kBlock; ++i) {
        lost_[first + i] = losses[targets_[first + i]];
        keepScalar();
      }
    }
    for (u32 i = 0; i < padded; ++i) {
      const auto weight = codec.weightOf(words[i], lost_[i]);
      weights_[i] = static_cast<Sum>(std::max<decltype(weight)>(i < count ? weight : 0, 0)) * unit;
    }
    scatterAdd(sums_, targets_.data(), weights_.data(), padded);

    u32 living = count;
    for (u32 group = divideRoundingUp(count, kFlagsAtOnce); group-- > 0;) {
      const u32 first = group * kFlagsAtOnce;
      std::array<u8, kFlagsAtOnce> flags;
      const Sum* const weights = &weights_[first];
      for (u32 i = 0; i < kFlagsAtOnce; ++i) flags[i] = static_cast<u8>(weights[i] == 0);
      u64 bits = nonzeroBytes(flags.data()) & ~u64{0} >> (kFlagsAtOnce - std::min(kFlagsAtOnce, count - first));
      for (; bits != 0; --living) {
        const auto bit = static_cast<u32>(std::bit_width(bits) - 1);
        onDead(first + bit);
        bits ^= u64{1} << bit;
      }
    }
    delivered_ += living;
  }

  DynamicCodec<Word> codec_;
  const Loss* losses_;
  Sum unit_;
  Sum* sums_;
  u64 delivered_ = 0;
  u32 filled_ = 0;
  u32 memberCount_ = 0;
  std::array<Word, kStretch> joined_;
  std::array<u8, kStretch> memberAt_;
  std::array<Member, kMostMembers> members_;
  std::array<u32, kStretch> targets_;
  std::array<Word, kStretch> lost_;
  std::array<Sum, kStretch> weights_{};
};

}  // namespace ranvier::kernels::cpu
