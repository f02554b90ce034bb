#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "model/portable.hpp"

namespace ranvier::kernels::cpu {

inline constexpr u32 kScatterBlock = 8;
inline constexpr u32 kScatterAhead = 32;

// sums[places[i]] += amounts[i], for a count that is a multiple of kScatterBlock. A block's places are loaded first,
// two to a register, because a load may have to wait until the addresses of all stores before it are known.
// Sums that lie beyond the cache are asked for early.
template <bool kPrefetches = false, class Sum>
void scatterAdd(Sum* sums, const u32* places, const Sum* amounts, u64 count) {
  static_assert(std::endian::native == std::endian::little);
  for (u64 i = 0; kPrefetches && i < std::min<u64>(kScatterAhead, count); ++i) __builtin_prefetch(sums + places[i], 1);
  for (u64 first = 0; first < count; first += kScatterBlock) {
    if (kPrefetches && first + kScatterAhead < count) {
      for (u64 i = 0; i < kScatterBlock; ++i) __builtin_prefetch(sums + places[first + kScatterAhead + i], 1);
    }
    std::array<u64, kScatterBlock / 2> pairs;
    for (u64 i = 0; i < pairs.size(); ++i) std::memcpy(&pairs[i], places + first + 2 * i, sizeof(u64));
    for (u64 i = 0; i < pairs.size(); ++i) {
      sums[static_cast<u32>(pairs[i])] += amounts[first + 2 * i];
      sums[pairs[i] >> 32] += amounts[first + 2 * i + 1];
    }
  }
}

}  // namespace ranvier::kernels::cpu
