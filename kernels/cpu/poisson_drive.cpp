#include "cpu/poisson_drive.hpp"

#include <algorithm>

#include "cpu/random_lanes.hpp"
#include "cpu/spike_exchange.hpp"

namespace ranvier::kernels::cpu {
namespace {

// Beyond this, a search for each word beats comparing all words with every bound.
constexpr u32 kMostBoundsToScan = 128;
constexpr u32 kTilesAtOnce = 64;
constexpr u32 kFewestTilesForVectors = 6;

template <u32 Count>
std::array<u32, Count> countEvents(const PoissonSource& source, const u32* words) {
  std::array<u32, Count> events;
  if (source.boundCount > kMostBoundsToScan) {
    std::transform(words, words + Count, events.begin(), [&](u32 word) { return source.invert(word); });
    return events;
  }
  // Most bounds lie in the tail, which few words reach.
  u32 highest = 0;
  for (u32 i = 0; i < Count; ++i) highest = std::max(highest, words[i]);
  u32 reached = 0;
  for (u32 bound = 0; bound < source.boundCount; ++bound) reached += static_cast<u32>(source.bounds[bound] <= highest);
  // Vectors compare signed numbers, so both sides are shifted by 2^31.
  std::array<i32, Count> shifted;
  for (u32 i = 0; i < Count; ++i) shifted[i] = static_cast<i32>(words[i] ^ 0x80000000);
  events.fill(source.least + reached);
  for (u32 bound = 0; bound < reached; ++bound) {
    const auto limit = static_cast<i32>(source.bounds[bound] ^ 0x80000000);
    for (u32 i = 0; i < Count; ++i) events[i] -= static_cast<u32>(shifted[i] < limit);
  }
  return events;
}

}  // namespace

PoissonDrive::PoissonDrive(const PlanView& plan, const PoissonPlan& stimulus, u32 trial, Range owned,
                           MemoryBudget& budget)
    : plan_(plan),
      stimulus_(stimulus),
      trial_(trial),
      neurons_(plan.drivenNeurons + stimulus.firstNeuron),
      owned_(owned),
      channels_(plan.populations[stimulus.population].channels),
      firstTarget_(neurons_[0] - owned.begin),
      contiguous_(neurons_[stimulus.neuronCount - 1] - neurons_[0] + 1 == stimulus.neuronCount) {
  const std::span<const u32> own = within({neurons_, stimulus.neuronCount}, owned);
  places_.begin = static_cast<u32>(own.data() - neurons_);
  places_.end = places_.begin + static_cast<u32>(own.size());
  if (stimulus.rateVaries && !empty()) listFirstBounds(budget);
}

u64 PoissonDrive::mostTableBytes(const Plan& plan) {
  u64 neurons = 0;
  for (const PoissonPlan& stimulus : plan.poisson) {
    if (stimulus.rateVaries)
      neurons += within({&plan.drivenNeurons[stimulus.firstNeuron], stimulus.neuronCount}, plan.owned).size();
  }
  return neurons * kFirstBounds * sizeof(u32);
}

// A word that reaches the last of them is inverted by itself, so zeros serve where there is always an event.
void PoissonDrive::listFirstBounds(MemoryBudget& budget) {
  const u32 firstTile = places_.begin / kPoissonTile;
  firstBounds_ = {budget, divideRoundingUp(places_.end, kPoissonTile) - firstTile};
  for (u32 place = places_.begin; place < places_.end; ++place) {
    const PoissonSource source = plan_.sourceOf(stimulus_, trial_, 0, place);
    for (u32 i = 0; source.least == 0 && i < kFirstBounds; ++i) {
      firstBounds_[place / kPoissonTile - firstTile][i][place % kPoissonTile] =
          i < source.boundCount ? source.bounds[i] : ~0U;
    }
  }
}

PoissonDrive::TileCounts PoissonDrive::countOwnEvents(u32 tile, const u32* words) const {
  TileCounts events{};
  for (const TileCounts& bounds : firstBounds_[tile - places_.begin / kPoissonTile]) {
    for (u32 i = 0; i < kPoissonTile; ++i) events[i] += static_cast<u32>(words[i] >= bounds[i]);
  }
  std::array<u8, kPoissonTile> more;
  for (u32 i = 0; i < kPoissonTile; ++i) more[i] = static_cast<u8>(events[i] == kFirstBounds);
  for (u64 bits = nonzeroBytes(more.data()); bits != 0; bits &= bits - 1) {
    const u32 i = math::lowestBit(bits);
    const u32 place = tile * kPoissonTile + i;
    if (places_.contains(place)) events[i] = plan_.sourceOf(stimulus_, trial_, 0, place).invert(words[i]);
  }
  return events;
}

void PoissonDrive::applyRare(InstructionSet instructions, PoissonSource source, Step step, const Inputs& inputs) const {
  const auto giveOne = [&](u32 place) {
    if (places_.contains(place)) give(place, 1, step, inputs);
  };
  const u32 endTile = divideRoundingUp(places_.end, kPoissonTile);
  if (endTile - places_.begin / kPoissonTile < kFewestTilesForVectors) {
    for (u32 tile = places_.begin / kPoissonTile; tile < endTile; ++tile) {
      const RandomBlock words = source.rareWords(tile, step);
      source.dealRareEvents(tile, step, words, source.invert(words.a), giveOne);
    }
    return;
  }
  for (u32 firstTile = places_.begin / kPoissonTile; firstTile < endTile; firstTile += kTilesAtOnce) {
    const u32 tiles = std::min(kTilesAtOnce, endTile - firstTile);
    const u32 groups = divideRoundingUp(tiles, kLanesAtOnce);
    alignas(64) std::array<u32, std::size_t{4} * kTilesAtOnce> words;
    drawBlocks(instructions, source.key, firstTile, step, Counting::kUnits, groups, words.data());
    alignas(64) std::array<u32, kTilesAtOnce> firstWords{};
    for (u64 group = 0; group < groups; ++group) {
      std::copy_n(&words[group * kWordsAtOnce], kLanesAtOnce, &firstWords[group * kLanesAtOnce]);
    }
    const auto totals = countEvents<kTilesAtOnce>(source, firstWords.data());

    // Nearly every tile's events fit in one word. All its bytes are listed, and the next tile overwrites the spare.
    std::array<u32, std::size_t{4} * kTilesAtOnce> places;
    u32* end = places.data();
    for (u32 i = 0; i < tiles; ++i) {
      const auto word = [&](u32 index) { return words[placeOfWord(i, index)]; };
      if (totals[i] > 4) {
        source.dealRareEvents(firstTile + i, step, {word(0), word(1), word(2), word(3)}, totals[i], giveOne);
        continue;
      }
      for (u32 byte = 0; byte < 4; ++byte) end[byte] = PoissonSource::rarePlace(firstTile + i, word(1), byte);
      end += totals[i];
    }
    std::for_each(places.data(), end, giveOne);
  }
}

template <class Sum>
void PoissonDrive::applyFrequent(InstructionSet instructions, PoissonSource source, Step step,
                                 const Inputs& inputs) const {
  static_assert(kPoissonTile == kWordsAtOnce);
  constexpr u32 kTilesAhead = 8;  // whose rounds of Philox overlap
  const Range tiles{places_.begin / kPoissonTile, divideRoundingUp(places_.end, kPoissonTile)};
  alignas(64) std::array<u32, std::size_t{kTilesAhead} * kPoissonTile> drawn;
  for (u32 tile = tiles.begin; tile < tiles.end; ++tile) {
    const u64 turn = (tile - tiles.begin) % kTilesAhead;
    if (turn == 0) {
      drawBlocks(instructions, source.key, tile * kLanesAtOnce, step, Counting::kUnits,
                 std::min(kTilesAhead, tiles.end - tile), drawn.data());
    }
    const u32* const words = &drawn[turn * kPoissonTile];
    const TileCounts events =
        stimulus_.rateVaries ? countOwnEvents(tile, words) : countEvents<kPoissonTile>(source, words);

    const Range places = places_.overlap({tile * kPoissonTile, (tile + 1) * kPoissonTile});
    const u32* const counts = events.data() + places.begin % kPoissonTile;
    const u32 count = places.size();
    if (contiguous_ && stimulus_.effect == Effect::kAddWeight && !stimulus_.weightVaries && !inputs.listsTargets()) {
      const auto weight = static_cast<Sum>(plan_.weightAt(stimulus_, 0));
      Sum* const sums = inputs.sums<Sum>(step, channelOf(weight, channels_)) + targetAt(places.begin);
      for (u32 i = 0; i < count; ++i) sums[i] += static_cast<Sum>(counts[i]) * weight;
    } else {
      std::array<u8, kPoissonTile> any;
      for (u32 i = 0; i < kPoissonTile; ++i) any[i] = static_cast<u8>(events[i] > 0);
      for (u64 bits = nonzeroBytes(any.data()); bits != 0; bits &= bits - 1) {
        const u32 place = tile * kPoissonTile + math::lowestBit(bits);
        if (places.contains(place)) give(place, events[place % kPoissonTile], step, inputs);
      }
    }
  }
}

void PoissonDrive::apply(InstructionSet instructions, Step step, const Inputs& inputs) const {
  if (!stimulus_.schedule.isOn(step)) return;
  const PoissonSource source = plan_.sourceOf(stimulus_, trial_, step, 0);
  if (source.rare) {
    runWith(instructions, [&] { applyRare(instructions, source, step, inputs); });
  } else {
    withSum(inputs.wide(), [&]<class Sum>(Sum) {
      runWith(instructions, [&] { applyFrequent<Sum>(instructions, source, step, inputs); });
    });
  }
}

}  // namespace ranvier::kernels::cpu
