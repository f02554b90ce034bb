#include "cpu/random_lanes.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <array>

namespace ranvier::kernels::cpu {
namespace {

#ifdef __x86_64__

// Philox4x32-10 again, because compilers do not find the instruction for its multiplications. Each 64-bit lane holds
// one word in its low half; what lands in the high half is never used. The equivalence tests hold it to Random123.
struct FourBlocks {
  __m256i a, b, c, d;
};

[[gnu::target("avx2")]] __m256i all(u32 word) { return _mm256_set1_epi64x(word); }

[[gnu::target("avx2")]] void storeEight(u32* to, __m256i even, __m256i odd) {
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), _mm256_blend_epi32(even, _mm256_slli_epi64(odd, 32), 0xAA));
}

[[gnu::target("avx2")]] void drawWithAvx2(philox4x32_ctr_t counter, u64 seed, Counting counting, u32 count, u32* words,
                                          u64 stride) {
  const __m256i evens = _mm256_setr_epi64x(0, 2, 4, 6);
  for (u32 first = 0; first < count; first += 8) {
    std::array<FourBlocks, 2> halves;
    for (u32 odd = 0; odd < 2; ++odd) {
      const __m256i offsets = _mm256_add_epi64(evens, all(first + odd));
      halves[odd] = {all(counter.v[0]), all(counter.v[1]), all(counter.v[2]), all(counter.v[3])};
      __m256i& counted = counting == Counting::kUnits ? halves[odd].a : halves[odd].b;
      counted = _mm256_add_epi64(counted, offsets);
    }
    __m256i keyLow = all(static_cast<u32>(seed));
    __m256i keyHigh = all(static_cast<u32>(seed >> 32));
#pragma GCC unroll 10
    for (int round = 0; round < 10; ++round) {
      for (FourBlocks& x : halves) {
        const __m256i left = _mm256_mul_epu32(x.a, all(PHILOX_M4x32_0));
        const __m256i right = _mm256_mul_epu32(x.c, all(PHILOX_M4x32_1));
        x = {_mm256_shuffle_epi32(right, 0xF5) ^ (x.b ^ keyLow), right,
             _mm256_shuffle_epi32(left, 0xF5) ^ (x.d ^ keyHigh), left};
      }
      keyLow = _mm256_add_epi64(keyLow, all(PHILOX_W32_0));
      keyHigh = _mm256_add_epi64(keyHigh, all(PHILOX_W32_1));
    }
    storeEight(words + first, halves[0].a, halves[1].a);
    storeEight(words + first + stride, halves[0].b, halves[1].b);
    storeEight(words + first + 2 * stride, halves[0].c, halves[1].c);
    storeEight(words + first + 3 * stride, halves[0].d, halves[1].d);
  }
}

#endif

}  // namespace

void drawBlocks([[maybe_unused]] InstructionSet instructions, const RandomKey& key, u32 unit, u64 position,
                Counting counting, u32 count, u32* words, u32 stride) {
#ifdef __x86_64__
  if (instructions != InstructionSet::kBaseline) {
    drawWithAvx2(key.counter(unit, position, 0), key.seed, counting, count, words, stride);
    return;
  }
#endif
  for (u32 i = 0; i < count; ++i) {
    const RandomBlock block =
        counting == Counting::kUnits ? key.block(unit + i, position) : key.block(unit, position + i);
    for (u32 word = 0; word < 4; ++word) words[word * stride + i] = block.word(word);
  }
}

}  // namespace ranvier::kernels::cpu
