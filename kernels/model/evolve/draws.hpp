// Evolution's random numbers. Philox gives each order a key; the many draws below that key come from cheaper
// generators.
#pragma once

#include "model/evolve/lanes.hpp"
#include "model/random.hpp"

namespace ranvier::kernels::evolve {

// The quantiles of the normal distribution in a random order, and then the first kPack again.
inline constexpr u32 kNormalBits = 12;
using NormalTable = std::array<float, (1U << kNormalBits) + kPack>;

inline const NormalTable& normalTable() {
  static const NormalTable table = [] {
    constexpr u32 kCount = 1U << kNormalBits;
    RandomStream stream({.purpose = Purpose::kRecogniser}, 0, 1);
    const RandomPermutation order(stream, kCount);
    NormalTable values;
    for (u32 i = 0; i < values.size(); ++i) {
      values[i] = static_cast<float>(math::normalQuantile((order[i % kCount] + 0.5) / kCount));
    }
    return values;
  }();
  return table;
}

// SplitMix64 (Steele, Lea and Flood 2014).
class Draws {
 public:
  enum class Use : u8 { kLetters, kMoments, kGenes };

  Draws() = default;
  RANVIER_HD Draws(u64 key, Use use, u32 individual, u32 segment = 0)
      : state_(mix(key + kStride * (u64{segment} << 32 | u64{individual} << 2 | static_cast<u32>(use)))) {}

  RANVIER_HD u64 wide() { return mix(state_ += kStride); }
  RANVIER_HD u32 next() { return static_cast<u32>(wide() >> 32); }
  RANVIER_HD u32 below(u32 bound) { return static_cast<u32>(u64{next()} * bound >> 32); }
  RANVIER_HD bool chance(u32 percent) { return below(100) < percent; }
  RANVIER_HD float normal(const float* table) { return table[next() >> (32 - kNormalBits)]; }

 private:
  static constexpr u64 kStride = 0x9E3779B97F4A7C15;

  RANVIER_HD static u64 mix(u64 x) {
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27) * 0x94D049BB133111EB;
    return x ^ x >> 31;
  }

  u64 state_ = 0;
};

// The membrane noise of one window: a congruential generator picks a place in the table for each neuron and step.
// The networks of a pack all take the value there, or each the value so many places on as its lane.
template <bool kShared>
struct Noise {
  const float* table;
  u32 state;

  RANVIER_HD const float* nextPlace() {
    state = state * 0x915F77F5 + 1;
    return table + (state >> (32 - kNormalBits));
  }

  template <class Lanes>
  RANVIER_HD static typename Lanes::Real at(const Lanes& lanes, const float* place) {
    if constexpr (kShared) return *place;
    return Lanes::load(place + lanes.first);
  }
};

}  // namespace ranvier::kernels::evolve
