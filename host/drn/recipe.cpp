#include "drn/recipe.hpp"

#include <algorithm>
#include <cmath>

#include "drn/checks.hpp"

namespace ranvier::drn {
namespace {

constexpr std::size_t kLeastRowsToTune = 30;

Settings byRecipe(Settings settings, std::size_t features, std::size_t rows) {
  const double width = settings.width;
  settings.offset = settings.offset.value_or(width);
  settings.maxDelay = settings.maxDelay.value_or(12 * width);
  settings.spread = settings.spread.value_or(width * std::min(6.0, 12 / std::sqrt(static_cast<double>(features))));
  settings.sharpness = settings.sharpness.value_or(4);
  settings.dropout = settings.dropout.value_or(0);
  const double growth = std::sqrt(std::max(static_cast<double>(rows) / 1000, 1.0));
  settings.steps = settings.steps.value_or(100 * static_cast<std::uint32_t>(20 * growth));
  const double rate = settings.method == Method::kEvolve ? 0.05 : 0.1;
  settings.rate = settings.rate.value_or(std::min(rate * width, *settings.maxDelay / 20));
  settings.tune = false;
  return settings;
}

}  // namespace

std::vector<Settings> candidatesFor(const Settings& given, const Data& data, std::size_t rows) {
  std::vector<Settings> candidates{byRecipe(given, data.features.size(), rows)};
  check(candidates[0], data);
  if (!given.tune || rows < kLeastRowsToTune) return candidates;

  const auto vary = [&](std::optional<double> Settings::* field, std::initializer_list<double> others) {
    if (given.*field) return;
    const std::vector<Settings> before = candidates;
    for (const double value : others) {
      for (const Settings& settings : before) candidates.emplace_back(settings).*field = value;
    }
  };
  vary(&Settings::spread, {*candidates[0].spread * 2, *candidates[0].spread / 2});
  vary(&Settings::sharpness, {16});
  vary(&Settings::dropout, {0.1, 0.3});
  return candidates;
}

}  // namespace ranvier::drn
