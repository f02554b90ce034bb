#include "cpu/poisson_drive.hpp"

#include <algorithm>

#include "cpu/spike_exchange.hpp"

namespace ranvier::kernels::cpu {
namespace {

// Beyond this, a search for each word beats comparing all words with every bound.
constexpr u32 kMostBoundsToScan = 128;

}  // namespace

PoissonDrive::PoissonDrive(const PlanView& plan, const PoissonPlan& stimulus, u32 trial, Range owned)
    : plan_(plan),
      stimulus_(stimulus),
      source_(plan.sourceOf(stimulus, trial)),
      neurons_(plan.drivenNeurons + stimulus.firstNeuron),
      owned_(owned),
      channels_(plan.populations[stimulus.population].channels),
      firstTarget_(neurons_[0] - owned.begin),
      contiguous_(neurons_[stimulus.neuronCount - 1] - neurons_[0] + 1 == stimulus.neuronCount) {
  const std::span<const u32> own = within({neurons_, stimulus.neuronCount}, owned);
  places_.begin = static_cast<u32>(own.data() - neurons_);
  places_.end = places_.begin + static_cast<u32>(own.size());
}

template <class Sum>
void PoissonDrive::give(u32 place, u32 events, Step step, const Inputs& inputs) const {
  if (stimulus_.forces) {
    inputs.firing()[targetAt(place)] |= static_cast<u8>(events > 0);
  } else {
    const i64 weight = plan_.weightAt(stimulus_, place);
    inputs.sums<Sum>(step, channelOf(weight, channels_))[targetAt(place)] += static_cast<Sum>(events * weight);
  }
}

template <class Sum>
void PoissonDrive::applyRare(Step step, const Inputs& inputs) const {
  constexpr u32 kTilesAtOnce = 16;
  const PoissonSource source = source_;
  const u32 endTile = divideRoundingUp(places_.end, kPoissonTile);
  for (u32 firstTile = places_.begin / kPoissonTile; firstTile < endTile; firstTile += kTilesAtOnce) {
    std::array<std::array<u32, kTilesAtOnce>, 4> words;
    const u32 tiles = std::min(kTilesAtOnce, endTile - firstTile);
    for (u32 i = 0; i < tiles; ++i) {
      const RandomBlock block = source.rareWords(firstTile + i, step);
      words[0][i] = block.a;
      words[1][i] = block.b;
      words[2][i] = block.c;
      words[3][i] = block.d;
    }
    std::array<u32, kTilesAtOnce> totals{};
    for (u32 bound = 0; bound < source.boundCount; ++bound) {
      for (u32 i = 0; i < tiles; ++i) totals[i] += static_cast<u32>(words[0][i] >= source.bounds[bound]);
    }
    for (u32 i = 0; i < tiles; ++i) {
      source.dealRareEvents(firstTile + i, step, {words[0][i], words[1][i], words[2][i], words[3][i]}, totals[i],
                            [&](u32 place) {
                              if (places_.contains(place)) give<Sum>(place, 1, step, inputs);
                            });
    }
  }
}

template <class Sum>
void PoissonDrive::applyFrequent(Step step, const Inputs& inputs) const {
  constexpr u32 kColumns = kPoissonTile / 4;
  const PoissonSource source = source_;
  for (u32 tile = places_.begin / kPoissonTile; tile * kPoissonTile < places_.end; ++tile) {
    std::array<u32, kPoissonTile> words;
    for (u32 column = 0; column < kColumns; ++column) {
      const RandomBlock block = source.frequentWords(tile, column, step);
      words[column] = block.a;
      words[column + kColumns] = block.b;
      words[column + 2 * kColumns] = block.c;
      words[column + 3 * kColumns] = block.d;
    }
    std::array<u32, kPoissonTile> events;
    if (source.boundCount <= kMostBoundsToScan) {
      events.fill(source.least);
      for (u32 bound = 0; bound < source.boundCount; ++bound) {
        for (u32 i = 0; i < kPoissonTile; ++i) events[i] += static_cast<u32>(words[i] >= source.bounds[bound]);
      }
    } else {
      std::ranges::transform(words, events.begin(), [&](u32 word) { return source.invert(word); });
    }

    const Range places = places_.overlap({tile * kPoissonTile, (tile + 1) * kPoissonTile});
    const u32* const counts = events.data() + places.begin % kPoissonTile;
    const u32 count = places.size();
    if (contiguous_ && !stimulus_.forces && !stimulus_.weightVaries) {
      const auto weight = static_cast<Sum>(plan_.weightAt(stimulus_, 0));
      Sum* const sums = inputs.sums<Sum>(step, channelOf(weight, channels_)) + targetAt(places.begin);
      for (u32 i = 0; i < count; ++i) sums[i] += static_cast<Sum>(counts[i]) * weight;
    } else {
      for (u32 i = 0; i < count; ++i) give<Sum>(places.begin + i, counts[i], step, inputs);
    }
  }
}

void PoissonDrive::apply(InstructionSet instructions, Step step, const Inputs& inputs) const {
  if (!stimulus_.schedule.isOn(step)) return;
  withSum(inputs.wide(), [&]<class Sum>(Sum) {
    if (stimulus_.rare) {
      runWith(instructions, [&] { applyRare<Sum>(step, inputs); });
    } else {
      runWith(instructions, [&] { applyFrequent<Sum>(step, inputs); });
    }
  });
}

}  // namespace ranvier::kernels::cpu
