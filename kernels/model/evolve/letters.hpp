// Draws a stream of letters, and follows it in the pattern's own automaton.
#pragma once

#include "model/evolve/draws.hpp"
#include "model/evolve/order.hpp"

namespace ranvier::kernels::evolve {

class LetterStream {
 public:
  LetterStream() = default;
  RANVIER_HD LetterStream(const Order& order, u32 individual, u32 segment)
      : draws_(order.key, Draws::Use::kLetters, individual, segment) {
    if (order.stream.kind == Stream::Kind::kScript) word_ = &order.stream.script[u64{individual} * order.stream.length];
  }

  RANVIER_HD u32 next(const Order& order) {
    const Stream& stream = order.stream;
    const u32 letters = order.wiring.letters;
    if (stream.kind == Stream::Kind::kScript) return word_[at_++];
    const u32 letter = stream.kind == Stream::Kind::kHard ? nextHard(stream, letters) : draws_.below(letters);
    state_ = stream.transitions[state_ * letters + letter];
    return letter;
  }

  RANVIER_HD u32 state() const { return state_; }

 private:
  static constexpr u32 kLessonPercent = 30;
  static constexpr u32 kRandomPercent = 40;

  enum Slip : u8 { kReplace, kDrop, kInsert, kRepeat, kSlipOrNot = 7 };

  // A hard stream is made of matches, near misses, random words of the same length, and lessons.
  RANVIER_HD void beginWord(const Stream& stream) {
    const bool lesson = !stream.lessons.ends.empty() && draws_.chance(kLessonPercent);
    const Words& words = lesson ? stream.lessons : stream.examples;
    const u32 index = words.ends.size() > 1 ? draws_.below(static_cast<u32>(words.ends.size())) : 0;
    const u32 begin = index == 0 ? 0 : words.ends[index - 1];
    length_ = words.ends[index] - begin;
    at_ = 0;
    word_ = lesson || !draws_.chance(kRandomPercent) ? &words.letters[begin] : nullptr;
    slipAt_ = lesson || word_ == nullptr ? kNone : draws_.below(length_);
  }

  RANVIER_HD u32 nextHard(const Stream& stream, u32 letters) {
    if (owed_ > 0) {
      --owed_;
      return word_[at_ - 1];
    }
    while (true) {
      if (at_ == length_) beginWord(stream);
      const u32 at = at_++;
      if (word_ == nullptr) return draws_.below(letters);
      if (at != slipAt_) return word_[at];
      const u32 slip = draws_.below(kSlipOrNot);
      if (slip == kDrop) continue;
      owed_ = slip == kRepeat ? 1 + draws_.below(3) : slip == kInsert ? 1 : 0;
      return slip == kReplace || slip == kInsert ? draws_.below(letters) : word_[at];
    }
  }

  Draws draws_;
  const u8* word_ = nullptr;
  u32 length_ = 0;
  u32 at_ = 0;
  u32 slipAt_ = kNone;
  u32 owed_ = 0;  // times that the word's latest letter is still to come
  u32 state_ = 0;
};

}  // namespace ranvier::kernels::evolve
