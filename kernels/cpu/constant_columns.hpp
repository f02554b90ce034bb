// Constants that differ from neuron to neuron, laid out for vectors: a column for each of their 8-byte words.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>
#include <vector>

#include "cpu/host_array.hpp"

namespace ranvier::kernels::cpu {

class ConstantColumns {
 public:
  // A word on which all neurons agree is kept for one block of them, which stays in the cache.
  static constexpr u64 kBlock = 128;

  template <class ConstantsAt>
  ConstantColumns(u32 count, ConstantsAt constantsAt, MemoryBudget& budget) {
    const auto wordsAt = [&](u32 i) { return wordsOf(constantsAt(i)); };
    const auto first = wordsAt(0);
    decltype(wordsAt(0)) differences{};
    for (u32 i = 1; i < count; ++i) {
      const auto own = wordsAt(i);
      for (u64 word = 0; word < own.size(); ++word) differences[word] |= own[word] ^ first[word];
    }
    u64 size = 0;
    for (const u64 difference : differences) {
      columns_.push_back({size, difference != 0 ? 1U : 0U});
      size += difference != 0 ? divideRoundingUp<u64>(count, 8) * 8 : kBlock;
    }
    words_ = HostArray<double>(budget, size);
    for (u32 i = 0; i < std::max<u64>(count, kBlock); ++i) {
      const auto own = wordsAt(std::min(i, count - 1));
      for (u64 word = 0; word < own.size(); ++word) {
        const Column column = columns_[word];
        if (i < (column.stride > 0 ? count : kBlock)) std::memcpy(&words_[column.start + i], &own[word], sizeof(u64));
      }
    }
  }

  // A function that gives a neuron's constants from the first of its block and its index in that.
  template <class Constants>
  auto reader() const {
    return [&]<std::size_t... kWord>(std::index_sequence<kWord...>) {
      return [words = words_.data(), columns = std::array{columns_[kWord]...}](u64 first, u64 index) {
        Constants constants;
        (std::memcpy(reinterpret_cast<std::byte*>(&constants) + 8 * kWord,
                     words + (columns[kWord].start + first * columns[kWord].stride) + index, 8),
         ...);
        return constants;
      };
    }(std::make_index_sequence<sizeof(Constants) / 8>());
  }

 private:
  struct Column {
    u64 start;
    u64 stride;  // 0 or 1
  };

  template <class Constants>
  static auto wordsOf(const Constants& constants) {
    static_assert(sizeof constants % 8 == 0);
    std::array<u64, sizeof constants / 8> words;
    std::memcpy(words.data(), &constants, sizeof constants);
    return words;
  }

  std::vector<Column> columns_;
  HostArray<double> words_;
};

}  // namespace ranvier::kernels::cpu
