// When stimuli are on, and how many Poisson events they give. Neurons draw in tiles of 64 places in a stimulus's list.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "model/random.hpp"

namespace ranvier::kernels {

struct Schedule {
  Step start = 0;
  Step length = kMostSteps;
  Step period = kMostSteps;
  Step end = kMostSteps;  // of the last repetition

  // From the start of the current repetition.
  RANVIER_HD Step offsetAt(Step step) const { return step - start < period ? step - start : (step - start) % period; }

  RANVIER_HD bool isOn(Step step) const { return step >= start && step < end && offsetAt(step) < length; }
};

inline constexpr u32 kPoissonTile = 64;

// Up to this many events for each neuron and step, a tile draws its total and deals it out, which is much cheaper.
inline constexpr double kRareEvents = 1. / 32;

// A Poisson distribution for inversion: a draw is `least` plus the number of bounds that a random word reaches.
struct PoissonTable {
  u32 least = 0;
  std::vector<u32> bounds;

  explicit PoissonTable(double mean) : least(static_cast<u32>(mean)) {
    constexpr double kNegligible = 1e-13;
    std::vector<double> mass{1};
    for (; least > 0 && mass.back() > kNegligible; --least) mass.push_back(mass.back() * least / mean);
    std::ranges::reverse(mass);
    while (mass.back() > kNegligible) mass.push_back(mass.back() * mean / static_cast<double>(least + mass.size()));
    std::partial_sum(mass.begin(), mass.end(), mass.begin());
    for (const double below : mass) {
      const auto bound = static_cast<u64>(std::llround(below / mass.back() * 0x1p32));
      if (bound == 0) ++least;
      if (bound > 0 && bound >> 32 == 0) bounds.push_back(static_cast<u32>(bound));
    }
  }
};

struct PoissonSource {
  RandomKey key;
  bool rare = false;  // the table is for a whole tile
  u32 least = 0;
  u32 boundCount = 0;
  const u32* bounds = nullptr;

  RANVIER_HD u32 invert(u32 word) const {
    return least + countLeading(boundCount, [&](u32 i) { return word >= bounds[i]; });
  }

  // For frequent events: the words of the places column, column + 16, column + 32 and column + 48 of a tile.
  RANVIER_HD RandomBlock frequentWords(u32 tile, u32 column, Step step) const {
    return key.block(tile * (kPoissonTile / 4) + column, step);
  }

  // For rare events: the first word gives a tile's total, and each byte after it the place of one event.
  RANVIER_HD RandomBlock rareWords(u32 tile, Step step) const { return key.block(tile, step); }

  // The place of the event that a word's byte stands for.
  RANVIER_HD static u32 rarePlace(u32 tile, u32 word, u32 byte) {
    return tile * kPoissonTile + (word >> byte * 8) % kPoissonTile;
  }

  template <class Visitor>
  RANVIER_HD void dealRareEvents(u32 tile, Step step, RandomBlock words, u32 total, Visitor visit) const {
    for (u32 byte = 4; byte < 4 + total; ++byte) {
      if (byte % 4 == 0) {
        words = byte % 16 == 0 ? key.block(tile, step, byte / 16) : RandomBlock{words.b, words.c, words.d, 0};
      }
      visit(rarePlace(tile, words.a, byte % 4));
    }
  }

  RANVIER_HD u32 eventsAt(u32 place, Step step) const {
    const u32 tile = place / kPoissonTile;
    if (rare) {
      const RandomBlock words = rareWords(tile, step);
      u32 events = 0;
      dealRareEvents(tile, step, words, invert(words.a), [&](u32 hit) { events += hit == place ? 1 : 0; });
      return events;
    }
    return invert(frequentWords(tile, place % 16, step).word(place / 16 % 4));
  }
};

}  // namespace ranvier::kernels
