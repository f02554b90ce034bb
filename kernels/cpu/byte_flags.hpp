// Finds the few set flags among many without a branch for each.
#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "model/portable.hpp"

namespace ranvier::kernels::cpu {

inline constexpr u32 kFlagsAtOnce = 64;

// Bit i says whether bytes[i] is not zero.
inline u64 nonzeroBytes(const u8* bytes) {
  u64 zeros = 0;
#ifdef __SSE2__
  for (u32 i = 0; i < kFlagsAtOnce; i += 16) {
    const __m128i block = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + i));
    zeros |= static_cast<u64>(_mm_movemask_epi8(_mm_cmpeq_epi8(block, _mm_setzero_si128()))) << i;
  }
#else
  for (u32 i = 0; i < kFlagsAtOnce; ++i) zeros |= static_cast<u64>(bytes[i] == 0) << i;
#endif
  return ~zeros;
}

}  // namespace ranvier::kernels::cpu
