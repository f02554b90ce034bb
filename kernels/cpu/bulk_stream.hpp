// A RandomStream that draws ahead in vectors. It gives the same numbers.
#pragma once

#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>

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
      if (!std::exchange(hasNormals_, true)) toNormals(kInstructions, words_.data(), kWordsAtOnce, normals_.data());
      used_ = std::min<u64>(first + count, kWordsAtOnce);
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
  u64 take() {
    if (used_ == kWordsAtOnce) [[unlikely]] {
      refill();
    }
    return used_++;
  }

  [[gnu::noinline]] void refill() {
    drawWords(kInstructions, key_, unit_, position_, Counting::kPositions, 1, words_.data());
    position_ += kLanesAtOnce;
    used_ = 0;
    hasNormals_ = hasLogs_ = false;
  }

  [[gnu::noinline]] void deriveLogs() {
    runWith(kInstructions, [&] {
      for (u32 i = 0; i < kWordsAtOnce; ++i) logs_[i] = math::log(toUniform(words_[i]));
    });
    hasLogs_ = true;
  }

  RandomKey key_;
  u32 unit_;
  u64 position_ = 0;
  u64 used_ = kWordsAtOnce;
  bool hasNormals_ = false;
  bool hasLogs_ = false;
  std::array<u32, kWordsAtOnce> words_;
  std::array<double, kWordsAtOnce> normals_;
  std::array<double, kWordsAtOnce> logs_;
};

// Calls `visit` with the type of stream to use.
template <class Visitor>
auto withBulkStream(InstructionSet instructions, const Visitor& visit) {
  switch (instructions) {
    case InstructionSet::kAvx512: return visit(std::type_identity<BulkStream<InstructionSet::kAvx512>>());
    case InstructionSet::kAvx2: return visit(std::type_identity<BulkStream<InstructionSet::kAvx2>>());
    default: return visit(std::type_identity<BulkStream<InstructionSet::kBaseline>>());
  }
}

}  // namespace ranvier::kernels::cpu
