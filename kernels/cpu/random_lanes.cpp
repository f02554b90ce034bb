#include "cpu/random_lanes.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <algorithm>
#include <array>
#include <cstring>

#include "cpu/byte_flags.hpp"

namespace ranvier::kernels::cpu {
namespace {

#ifdef __x86_64__

// Each 64-bit lane holds one word in its low half; what lands in the high half is never used.
using FourLanes [[gnu::vector_size(32)]] = u64;
using EightLanes [[gnu::vector_size(64)]] = u64;

// Outside a function with the right target, GCC would fill a vector lane by lane.
[[gnu::target("avx2")]] void fill(FourLanes& lanes, u64 word) { lanes = FourLanes{} + word; }
[[gnu::target("avx512f")]] void fill(EightLanes& lanes, u64 word) { lanes = EightLanes{} + word; }

[[gnu::target("avx2")]] void multiplyWords(FourLanes& lanes, u32 factor) {
  lanes = reinterpret_cast<FourLanes>(_mm256_mul_epu32(reinterpret_cast<__m256i>(lanes), _mm256_set1_epi64x(factor)));
}

// The form with a mask, since GCC 12 warns of the other's own header.
[[gnu::target("avx512f")]] void multiplyWords(EightLanes& lanes, u32 factor) {
  lanes = reinterpret_cast<EightLanes>(
      _mm512_maskz_mul_epu32(0xFF, reinterpret_cast<__m512i>(lanes), _mm512_set1_epi64(factor)));
}

// Philox4x32-10 again, because compilers do not find the instruction for its multiplications. The equivalence tests
// hold it to Random123.
template <class Lanes>
void drawInLanes(philox4x32_ctr_t counter, u64 seed, Counting counting, u32 count, u32* words) {
  constexpr u32 kLanes = sizeof(Lanes) / sizeof(u64);
  struct Blocks {
    Lanes a, b, c, d;
  };
  constexpr std::array<u64, 8> kEvens{0, 2, 4, 6, 8, 10, 12, 14};
  Lanes evens;
  std::memcpy(&evens, kEvens.data(), sizeof evens);
  Blocks start;
  Lanes inUnits, firstKeyLow, firstKeyHigh;
  fill(start.a, counter.v[0]);
  fill(start.b, counter.v[1]);
  fill(start.c, counter.v[2]);
  fill(start.d, counter.v[3]);
  fill(inUnits, counting == Counting::kUnits ? ~u64{0} : 0);
  fill(firstKeyLow, seed);
  fill(firstKeyHigh, seed >> 32);
  for (u32 first = 0; first < count; first += 2 * kLanes, evens += 2 * kLanes) {
    const Lanes odds = evens + 1;
    std::array halves{Blocks{start.a + (evens & inUnits), start.b + (evens & ~inUnits), start.c, start.d},
                      Blocks{start.a + (odds & inUnits), start.b + (odds & ~inUnits), start.c, start.d}};
    Lanes keyLow = firstKeyLow;
    Lanes keyHigh = firstKeyHigh;
#pragma GCC unroll 10
    for (int round = 0; round < 10; ++round) {
      for (Blocks& x : halves) {
        multiplyWords(x.a, PHILOX_M4x32_0);
        multiplyWords(x.c, PHILOX_M4x32_1);
        x = {x.c >> 32 ^ (x.b ^ keyLow), x.c, x.a >> 32 ^ (x.d ^ keyHigh), x.a};
      }
      keyLow += PHILOX_W32_0;
      keyHigh += PHILOX_W32_1;
    }
    const auto store = [&](u64 word, const Lanes& even, const Lanes& odd) {
      const Lanes both = (even & 0xFFFFFFFF) | odd << 32;
      std::memcpy(words + placeOfWord(first, word), &both, sizeof both);
    };
    store(0, halves[0].a, halves[1].a);
    store(1, halves[0].b, halves[1].b);
    store(2, halves[0].c, halves[1].c);
    store(3, halves[0].d, halves[1].d);
  }
}

#endif

}  // namespace

void drawBlocks([[maybe_unused]] InstructionSet instructions, const RandomKey& key, u32 unit, u64 position,
                Counting counting, u32 groups, u32* words) {
  const u32 count = groups * kLanesAtOnce;
#ifdef __x86_64__
  const philox4x32_ctr_t counter = key.counter(unit, position, 0);
  if (instructions == InstructionSet::kAvx512) {
    return runAvx512([&] { drawInLanes<EightLanes>(counter, key.seed, counting, count, words); });
  }
  if (instructions == InstructionSet::kAvx2) {
    return runAvx2([&] { drawInLanes<FourLanes>(counter, key.seed, counting, count, words); });
  }
#endif
  for (u32 i = 0; i < count; ++i) {
    const RandomBlock block =
        counting == Counting::kUnits ? key.block(unit + i, position) : key.block(unit, position + i);
    for (u32 word = 0; word < 4; ++word) words[placeOfWord(i, word)] = block.word(word);
  }
}

void drawWords(InstructionSet instructions, const RandomKey& key, u32 unit, u64 position, Counting counting, u32 groups,
               u32* words) {
  alignas(64) std::array<u32, kMostNormalsAtOnce> byWord;
  drawBlocks(instructions, key, unit, position, counting, groups, byWord.data());
  for (u64 first = 0; first < u64{groups} * kWordsAtOnce; first += kWordsAtOnce) {
    for (u64 block = 0; block < kLanesAtOnce; ++block) {
      for (u64 word = 0; word < 4; ++word)
        words[first + 4 * block + word] = byWord[first + word * kLanesAtOnce + block];
    }
  }
}

// All are first taken for central. The one in twenty that is not is gathered, so that the tails fill vectors too.
void toNormals(InstructionSet instructions, const u32* words, u32 count, double* normals) {
  static_assert(kWordsAtOnce == kFlagsAtOnce);
  runWith(instructions, [=] {
    constexpr u64 kTailsAtOnce = 8;
    std::array<u32, kMostNormalsAtOnce> places;
    std::array<double, kMostNormalsAtOnce + kTailsAtOnce> tails;
    std::array<u8, kMostNormalsAtOnce> inTail;
    for (u64 first = 0; first < count; first += kWordsAtOnce) {
      for (u64 i = 0; i < kWordsAtOnce; ++i) {
        const double p = toUniform(words[first + i]);
        normals[first + i] = math::centralQuantile(p);
        inTail[first + i] = static_cast<u8>(!math::isCentral(p));
      }
    }
    u64 tailCount = 0;
    for (u32 first = 0; first < count; first += kWordsAtOnce) {
      for (u64 bits = nonzeroBytes(&inTail[first]); bits != 0; bits &= bits - 1, ++tailCount) {
        places[tailCount] = first + math::lowestBit(bits);
        tails[tailCount] = toUniform(words[places[tailCount]]);
      }
    }
    std::fill_n(tails.data() + tailCount, kTailsAtOnce, 0.5);
    const u64 padded = divideRoundingUp(tailCount, kTailsAtOnce) * kTailsAtOnce;
    for (u64 i = 0; i < padded; ++i) tails[i] = math::tailQuantile(tails[i]);
    for (u64 i = 0; i < tailCount; ++i) normals[places[i]] = tails[i];
  });
}

}  // namespace ranvier::kernels::cpu
