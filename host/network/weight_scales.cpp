#include "network/weight_scales.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace ranvier {
namespace {

constexpr int kMostDecimals = 100;
constexpr int kExactDecimals = 3;
constexpr double kNarrowSum = 0x1p31 / 1.01;  // with room for each weight's rounding
constexpr double kWideSum = 0x1p63 / 1.01;
constexpr double kWholeDoubles = 0x1p52;

constexpr auto kPowersOfTen = [] {
  std::array<double, kMostDecimals + 1> powers{1};
  for (int i = 1; i <= kMostDecimals; ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

bool isWithin(double tolerance, double weight, int decimals) {
  const double scaled = std::fabs(weight) * kPowersOfTen[decimals];
  return !(std::fabs(scaled - std::rint(scaled)) > tolerance * scaled);
}

bool isExact(double weight, int decimals) { return isWithin(1e-14, weight, decimals); }

}  // namespace

bool WeightScales::admit(kernels::u32 population, double weight) {
  Needs& needs = needs_[population];
  const int before = needs.decimals;
  const bool mustBeExact = needs.decimals < kExactDecimals && isExact(weight, kExactDecimals);
  while (needs.decimals < kMostDecimals &&
         !(mustBeExact ? isExact(weight, needs.decimals) : isWithin(kWeightTolerance, weight, needs.decimals))) {
    ++needs.decimals;
  }
  while (needs.exactDecimals < kMostDecimals && !isExact(weight, needs.exactDecimals)) ++needs.exactDecimals;
  return needs.decimals > before;
}

bool WeightScales::admitDrawn(kernels::u32 population, double tolerance) {
  int& decimals = needs_[population].decimals;
  const int before = decimals;
  while (decimals < kMostDecimals && tolerance * kPowersOfTen[decimals] < 0.5) ++decimals;
  return decimals > before;
}

void WeightScales::addLoad(kernels::u32 population, double load, const Place& place) {
  Needs& needs = needs_[population];
  needs.load += load;
  if (load <= needs.largestLoad) return;
  needs.largestLoad = load;
  needs.heaviest = place;
}

void WeightScales::settle(kernels::Plan& plan) const {
  for (std::size_t population = 0; population < needs_.size(); ++population) {
    const Needs& needs = needs_[population];
    const auto sumAt = [&](int decimals) { return needs.load * kPowersOfTen[decimals]; };
    if (needs.finest && needs.decimals == kMostDecimals) needs.finest->fail("this weight is too small to store");
    if (needs.heaviest && !(sumAt(needs.decimals) < kWideSum)) {
      const std::string problem =
          fmt::format("one neuron's input can reach {:.3g}, which no 64-bit sum holds", needs.load);
      if (!needs.finest || !(needs.load < kWideSum)) needs.heaviest->fail(problem);
      needs.finest->fail(
          fmt::format("this weight is too small beside the others: it needs steps of 1e-{}, and {} in those",
                      needs.decimals, problem));
    }

    // Further digits are kept as long as they cost no wider sums.
    const bool wide = sumAt(needs.decimals) >= kNarrowSum;
    int decimals = needs.decimals;
    while (decimals < needs.exactDecimals && sumAt(decimals + 1) < (wide ? kWholeDoubles : kNarrowSum)) ++decimals;
    plan.populations[population].scale = kPowersOfTen[decimals];
    plan.wideSums = plan.wideSums || wide;
  }
}

}  // namespace ranvier
