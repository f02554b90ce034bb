// A RandomStream that draws ahead in vectors. It gives the same numbers.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <type_traits>

#include "cpu/byte_flags.hpp"
#include "cpu/random_lanes.hpp"

namespace ranvier::kernels::cpu {

template <InstructionSet kInstructions>
class BulkStream : public StreamDraws<BulkStream<kInstructions>> {
 public:
  static constexpr InstructionSet kSet = kInstructions;
  static constexpr u32 kBatch = 64;

  BulkStream(const RandomKey& key, u32 unit) : key_(key), unit_(unit) {}

  u32 next() { return words_[take()]; }

  void normals(double* values, u32 count) {
    while (count > 0) {
      const u64 first = take();
      if (!hasNormals_) deriveNormals();
      used_ = std::min<u64>(first + count, kWords);
      values = std::copy(normals_.data() + first, normals_.data() + used_, values);
      count -= static_cast<u32>(used_ - first);
    }
  }

  double logUniform() {
    const u64 i = take();
    if (!hasLogs_) deriveLogs();
    return logs_[i];
  }

 private:
  static constexpr u32 kWords = 4 * kLanesAtOnce;
  static_assert(kWords == kFlagsAtOnce);

  u64 take() {
    if (used_ == kWords) [[unlikely]] {
      refill();
    }
    return used_++;
  }

  [[gnu::noinline]] void refill() {
    std::array<u32, kWords> byWord;
    drawBlocks(kInstructions, key_, unit_, position_, Counting::kPositions, kLanesAtOnce, byWord.data(), kLanesAtOnce);
    for (u32 block = 0; block < kLanesAtOnce; ++block) {
      for (u32 word = 0; word < 4; ++word) words_[4 * block + word] = byWord[word * kLanesAtOnce + block];
    }
    position_ += kLanesAtOnce;
    used_ = 0;
    hasNormals_ = hasLogs_ = false;
  }

  // Nearly all lie in the centre, whose formula has no branch.
  [[gnu::noinline]] void deriveNormals() {
    runWith(kInstructions, [&] {
      std::array<u8, kWords> inTail;
      for (u32 i = 0; i < kWords; ++i) {
        const double p = toUniform(words_[i]);
        normals_[i] = math::centralQuantile(p);
        inTail[i] = static_cast<u8>(!math::isCentral(p));
      }
      for (u64 tails = nonzeroBytes(inTail.data()); tails != 0; tails &= tails - 1) {
        normals_[std::countr_zero(tails)] = math::normalQuantile(toUniform(words_[std::countr_zero(tails)]));
      }
    });
    hasNormals_ = true;
  }

  [[gnu::noinline]] void deriveLogs() {
    runWith(kInstructions, [&] {
      for (u32 i = 0; i < kWords; ++i) logs_[i] = math::log(toUniform(words_[i]));
    });
    hasLogs_ = true;
  }

  RandomKey key_;
  u32 unit_;
  u64 position_ = 0;
  u64 used_ = kWords;
  bool hasNormals_ = false;
  bool hasLogs_ = false;
  std::array<u32, kWords> words_;
  std::array<double, kWords> normals_;
  std::array<double, kWords> logs_;
};

// Calls `visit` with the type of stream to use. Wider vectors than AVX2's gain little here.
template <class Visitor>
auto withBulkStream(InstructionSet instructions, const Visitor& visit) {
  if (instructions == InstructionSet::kBaseline) {
    return visit(std::type_identity<BulkStream<InstructionSet::kBaseline>>());
  }
  return visit(std::type_identity<BulkStream<InstructionSet::kAvx2>>());
}

}  // namespace ranvier::kernels::cpu
