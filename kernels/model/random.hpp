// Counter-based random numbers (Philox4x32-10): a draw depends on what it is for, never on who asks first.
#pragma once

#include "model/math.hpp"

#define R123_CUDA_DEVICE RANVIER_HD
#define R123_USE_SSE 0
#include <Random123/philox.h>

namespace ranvier::kernels {

// These numbers, and the packing in RandomKey::counter, define every user's results.
enum class Purpose : u8 {
  kNeuronParameter = 0,
  kProjectionPairs = 1,
  kPathwayPairs = 2,
  kWeight = 3,
  kDelay = 4,
  kPoisson = 5,
  kStimulusValue = 6,
  kNoise = 7,
  kPick = 8,
  kRecogniser = 9,
  kDrn = 12,
};

inline constexpr u32 kMostParts = 1U << 20;
inline constexpr u32 kMostTrials = 1U << 24;
inline constexpr Step kMostSteps = Step{1} << 40;

struct RandomBlock {
  u32 a, b, c, d;

  RANVIER_HD u32 word(u32 index) const {
    const u32 low = index % 2 == 0 ? a : b;
    const u32 high = index % 2 == 0 ? c : d;
    return index < 2 ? low : high;
  }
};

struct RandomKey {
  u64 seed = 0;
  Purpose purpose = Purpose::kNeuronParameter;
  u32 part = 0;   // which projection, pathway, stimulus or parameter
  u32 trial = 0;  // stays 0 for what all trials share

  bool operator==(const RandomKey&) const = default;

  // `unit` is a neuron or a tile of neurons, `position` a step or a place in a stream, and `page` is below 256.
  RANVIER_HD philox4x32_ctr_t counter(u32 unit, u64 position, u32 page) const {
    return {{unit, static_cast<u32>(position), static_cast<u32>(position >> 32) | trial << 8,
             static_cast<u32>(purpose) << 28 | page << 20 | part}};
  }

  RANVIER_HD RandomBlock block(u32 unit, u64 position, u32 page = 0) const {
    const philox4x32_ctr_t out = philox4x32(counter(unit, position, page),
                                            (philox4x32_key_t{{static_cast<u32>(seed), static_cast<u32>(seed >> 32)}}));
    return {out.v[0], out.v[1], out.v[2], out.v[3]};
  }
};

// Strictly between 0 and 1.
RANVIER_HD inline double toUniform(u32 word) {
  return (static_cast<i32>(word ^ 0x80000000) + (0x1p31 + 0.5)) * 0x1p-32;  // vectors convert only signed numbers
}

// What can be drawn from a stream of words.
template <class Stream>
class StreamDraws {
 public:
  RANVIER_HD double uniform() { return toUniform(static_cast<Stream*>(this)->next()); }
  RANVIER_HD double normal() { return math::normalQuantile(uniform()); }
  RANVIER_HD double logUniform() { return math::log(uniform()); }

  RANVIER_HD void normals(double* values, u32 count) {
    for (u32 i = 0; i < count; ++i) values[i] = normal();
  }

  // From 0 to bound - 1 without bias (Lemire 2019).
  RANVIER_HD u32 below(u32 bound) {
    while (true) {
      const u64 product = u64{static_cast<Stream*>(this)->next()} * bound;
      const auto low = static_cast<u32>(product);
      if (low >= bound || low >= (0 - bound) % bound) return static_cast<u32>(product >> 32);
    }
  }

 private:
  StreamDraws() = default;
  friend Stream;
};

// The successive draws of one unit.
class RandomStream : public StreamDraws<RandomStream> {
 public:
  static constexpr u32 kBatch = 1;  // how many draws are best asked for in a row

  RANVIER_HD RandomStream(const RandomKey& key, u32 unit, u32 page = 0) : key_(key), unit_(unit), page_(page) {}

  RANVIER_HD u32 next() {
    if (used_ % 4 == 0) block_ = key_.block(unit_, used_ / 4, page_);
    ++used_;
    const u32 word = block_.a;
    block_ = {block_.b, block_.c, block_.d, 0};
    return word;
  }

 private:
  RandomKey key_;
  u32 unit_;
  u32 page_;
  u64 used_ = 0;
  RandomBlock block_{};
};

// A random order of 0 to size - 1 that needs no memory: a Feistel network, applied until it lands in range.
class RandomPermutation {
 public:
  RandomPermutation() = default;

  template <class Stream>
  RANVIER_HD RandomPermutation(Stream& stream, u32 size)
      : size_(size), rotation_(stream.below(size)), key_(stream.next()), keyStep_(stream.next() | 1) {
    u32 bits = 6;  // narrower halves mix poorly
    while ((u64{1} << bits) < size) ++bits;
    lowBits_ = bits / 2;
    highBits_ = bits - lowBits_;
  }

  RANVIER_HD u32 operator[](u32 index) const {
    index = scramble(index);
    while (index >= size_) index = scramble(index);
    return index < size_ - rotation_ ? index + rotation_ : index - (size_ - rotation_);
  }

 private:
  RANVIER_HD static u32 hash(u32 x, u32 bits) {
    x *= 0x9E3779B1;
    return ((x ^ x >> 15) * 0x85EBCA6B) >> (32 - bits);
  }

  RANVIER_HD u32 scramble(u32 index) const {
    u32 high = index >> lowBits_;
    u32 low = index - (high << lowBits_);
    for (u32 round = 0; round < 6; round += 2) {
      high ^= hash(low + key_ + round * keyStep_, highBits_);
      low ^= hash(high + key_ + (round + 1) * keyStep_, lowBits_);
    }
    return high << lowBits_ | low;
  }

  u32 size_ = 0;
  u32 rotation_ = 0;  // makes every index exactly as likely as any other
  u32 key_ = 0;
  u32 keyStep_ = 0;
  u32 lowBits_ = 0;
  u32 highBits_ = 0;
};

}  // namespace ranvier::kernels
