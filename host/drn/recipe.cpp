#include "drn/recipe.hpp"

#include <algorithm>
#include <cmath>

#include "drn/checks.hpp"

namespace ranvier::drn {
namespace {

constexpr std::size_t kLeastRowsToTune = 30;

FullSettings byRecipe(const Settings& given, double features, double rows) {
  const double width = given.width;
  const double maxDelay = given.maxDelay.value_or(12 * width);
  const double rate = width * (given.method == Method::kEvolve ? 0.05 : 0.1);
  const auto hundreds = static_cast<std::uint32_t>(20 * std::sqrt(std::max(rows / 1000, 1.0)));
  return {.method = given.method,
          .neurons = given.neurons,
          .links = given.links,
          .width = width,
          .offset = given.offset.value_or(width),
          .maxDelay = maxDelay,
          .spread = given.spread.value_or(width * std::min(6.0, 12 / std::sqrt(features))),
          .sharpness = given.sharpness.value_or(4),
          .dropout = given.dropout.value_or(0),
          .steps = given.steps.value_or(100 * hundreds),
          .rate = given.rate.value_or(std::min(rate, maxDelay / 20)),
          .batch = given.batch,
          .members = given.members,
          .seed = given.seed};
}

}  // namespace

std::vector<FullSettings> candidatesFor(const Settings& given, const Data& data, std::size_t rows) {
  const FullSettings recipe = byRecipe(given, static_cast<double>(data.features.size()), static_cast<double>(rows));
  check(recipe, data);
  std::vector<FullSettings> candidates{recipe};
  if (!given.tune || rows < kLeastRowsToTune) return candidates;

  const auto vary = [&](double FullSettings::* field, std::initializer_list<double> others) {
    const std::vector<FullSettings> before = candidates;
    for (const double value : others) {
      for (const FullSettings& settings : before) candidates.emplace_back(settings).*field = value;
    }
  };
  if (!given.spread) vary(&FullSettings::spread, {recipe.spread * 2, recipe.spread / 2});
  if (!given.sharpness) vary(&FullSettings::sharpness, {16});
  if (!given.dropout) vary(&FullSettings::dropout, {0.1, 0.3});
  return candidates;
}

}  // namespace ranvier::drn
