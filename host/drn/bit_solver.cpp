#include "drn/bit_solver.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <optional>

#include "model/drn/bits.hpp"

namespace ranvier::drn {
namespace {

using kernels::u32;
using kernels::u64;
using Count = kernels::drn::PulseTrain;

// How far the dealing has come. Without a hidden layer, the output stands in for the one hidden unit.
struct Deal {
  u32 units = 0;  // that have a pulse
  u32 room = 0;   // for further pulses in the last of them
  u32 end = 0;    // of its window

  auto operator<=>(const Deal&) const = default;
};

struct Dealer {
  Dealer(std::span<const u32> layers, u32 maxDelay)
      : inputs(layers[0]), units(layers[1]), window(maxDelay), ticks((layers.size() - 1) * (maxDelay - 1) + 1) {}

  std::optional<Deal> after(Deal deal, u32 tick, bool pulse) const {
    if (pulse && (tick >= ticks || (deal.room == 0 && deal.units == units))) return std::nullopt;
    if (pulse && deal.room == 0) deal = {deal.units + 1, std::min(inputs, window), tick + window};
    if (pulse) --deal.room;
    if (deal.units == 0 && tick + 1 == ticks) return std::nullopt;  // no network is silent for ever
    deal.room = deal.room == 0 ? 0 : std::min(deal.room, deal.end - tick - 1);
    return deal.room == 0 ? Deal{deal.units} : deal;
  }

  u32 inputs;
  u32 units;
  u32 window;
  u32 ticks;  // at which the output can fire
};

}  // namespace

std::vector<u32> solveBits(std::span<const u32> layers, std::string_view pattern, u32 maxDelay) {
  const Dealer dealer(layers, maxDelay);
  std::vector<std::vector<u32>> pulses;  // of each unit
  std::optional<Deal> deal = Deal{};
  for (u32 tick = 0; tick < pattern.size() && (deal = dealer.after(*deal, tick, pattern[tick] == '1')); ++tick) {
    pulses.resize(deal->units);
    if (pattern[tick] == '1') pulses.back().push_back(tick);
  }
  // What is left over repeats a pulse.
  if (pulses.empty()) pulses.push_back({dealer.ticks - 1});
  pulses.resize(dealer.units, std::vector(pulses.back()));
  std::vector<u32> delays;
  std::vector<u32> onward;
  for (std::vector<u32>& ticks : pulses) {
    ticks.resize(dealer.inputs, u32{ticks.back()});
    const u32 wait = std::max(ticks.back() + 1, maxDelay) - maxDelay;
    for (const u32 tick : ticks) delays.push_back(tick - wait + 1);
    onward.push_back(wait + 1);
  }
  if (layers.size() > 2) delays.insert(delays.end(), onward.begin(), onward.end());
  return delays;
}

Capacity exactCapacity(std::span<const u32> layers, u32 maxDelay) {
  const Dealer dealer(layers, maxDelay);
  Capacity capacity{maxDelay, "", 0, 0, dealer.ticks};
  std::map<Deal, Count> starts{{Deal{}, 1}};  // of patterns, by where they leave the dealing
  Count total = 0;
  for (u32 tick = 0; tick < dealer.ticks; ++tick) {
    std::map<Deal, Count> longer;
    total = 0;
    for (const auto& [deal, count] : starts) {
      for (const bool pulse : {false, true}) {
        const std::optional<Deal> next = dealer.after(deal, tick, pulse);
        if (!next) continue;
        longer[*next] += count;
        total += count;
      }
    }
    starts = std::move(longer);
    capacity.minimumBits += total == Count{2} << tick ? 1 : 0;
    capacity.averageBits += std::ldexp(static_cast<double>(total), -static_cast<int>(tick + 1));
  }
  capacity.patterns = fmt::to_string(total);
  return capacity;
}

}  // namespace ranvier::drn
