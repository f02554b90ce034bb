// The dynamic connections of one source and delay, in no order.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "model/portable.hpp"

namespace ranvier::kernels::cpu {

// Rows are read in whole blocks. The words after a row's end mean nothing, but name valid targets.
template <class Word>
struct DynamicRow {
  static constexpr u32 kBlock = 8;  // divides every capacity
  static constexpr u32 kSpan = 4 * kBlock;

  using Block [[gnu::vector_size(kBlock * sizeof(Word))]] = Word;

  static void copyBlock(const Word* from, Word* to) {
    Block block;
    std::memcpy(&block, from, sizeof block);
    std::memcpy(to, &block, sizeof block);
  }

  Word* words;
  u32 size;
  u32 capacity;

  Word* begin() const { return words; }
  Word* end() const { return words + size; }

  // Calls visit(offset, block) for the blocks of the span from word `first`. To save a branch, the last block that
  // holds anything stands in for those after it.
  template <class Visitor>
  void forEachBlock(u32 first, Visitor visit) const {
    const u32 last = (size - 1) / kBlock * kBlock;
    for (u32 offset = 0; offset < kSpan; offset += kBlock) visit(offset, words + std::min(first + offset, last));
  }

  // The word whose bits under `mask` are `target`, or null. Most searches fail, which whole blocks show quickly.
  Word* find(Word target, Word mask) const {
    decltype(Block() == Block()) matches{};
    for (u32 first = 0; first < size; first += kSpan) {
      forEachBlock(first, [&](u32 /*offset*/, const Word* from) {
        Block block;
        std::memcpy(&block, from, sizeof block);
        matches |= (block & mask) == target;
      });
    }
    using Half [[gnu::vector_size(kBlock / 2 * sizeof(Word))]] = std::make_signed_t<Word>;
    const Half half =
        __builtin_shufflevector(matches, matches, 0, 1, 2, 3) | __builtin_shufflevector(matches, matches, 4, 5, 6, 7);
    const Half quarter = half | __builtin_shufflevector(half, half, 2, 3, 0, 1);
    if ((quarter[0] | quarter[1]) == 0) return nullptr;
    Word* const found = std::find_if(begin(), end(), [&](Word word) { return (word & mask) == target; });
    return found == end() ? nullptr : found;
  }

  // GCC would drop a call that does nothing but prefetch.
  [[gnu::always_inline]] void prefetch() const {
    constexpr u32 kLine = 64 / sizeof(Word);
    __builtin_prefetch(words);
    __builtin_prefetch(words + size / 2);
    __builtin_prefetch(words + size);
    if (size <= 3 * kLine) return;
    for (u32 i = kLine; i < std::min(size, 16 * kLine); i += kLine) __builtin_prefetch(words + i);
  }
};

}  // namespace ranvier::kernels::cpu
