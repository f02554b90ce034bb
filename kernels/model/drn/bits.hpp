// The bit network. A unit's whole output is one word, a delay is a shift, and a unit is an OR.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "model/math.hpp"

namespace ranvier::kernels::drn {

// Bit t is the t-th tick at which the unit could fire.
__extension__ using PulseTrain = unsigned __int128;

inline u32 silentTicks(PulseTrain train) {
  const auto low = static_cast<u64>(train);
  const auto high = static_cast<u64>(train >> 64);
  return low != 0 ? math::lowestBit(low) : high != 0 ? 64 + math::lowestBit(high) : 128;
}

// Returns the outputs' trains, which lie in `units`.
inline std::span<const PulseTrain> propagate(std::span<const u32> layers, const u32* delays,
                                             std::vector<PulseTrain>& units) {
  units.assign(layers[0], 1);
  for (u64 layer = 1; layer < layers.size(); ++layer) {
    const u64 end = units.size();
    for (u32 unit = 0; unit < layers[layer]; ++unit) {
      PulseTrain train = 0;
      for (u64 sender = end - layers[layer - 1]; sender < end; ++sender) train |= units[sender] << (*delays++ - 1);
      units.push_back(train);
    }
  }
  return std::span(units).last(layers.back());
}

}  // namespace ranvier::kernels::drn
