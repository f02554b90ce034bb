#include "network/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ranvier {
namespace {

using kernels::Distribution;

Distribution constant(double number) { return {Distribution::Kind::kConstant, number, 0, number, number}; }

Distribution uniform(Uniform range, const Place& place) {
  if (place.finite(range.low) > place.finite(range.high)) {
    place.fail(fmt::format("a uniform distribution cannot run from {} down to {}", range.low, range.high));
  }
  if (range.low == range.high) return constant(range.low);
  return {Distribution::Kind::kUniform, range.low / 2 + range.high / 2, range.high / 2 - range.low / 2, range.low,
          range.high};
}

Distribution normal(Normal given, const Place& place) {
  constexpr double kLeastShareKept = 1e-3;
  place.finite(given.mean);
  if (place.finite(given.sd) < 0) place.fail(fmt::format("a standard deviation cannot be {}", given.sd));
  const auto shareBelow = [&](double x) { return std::erfc((given.mean - x) / given.sd / std::numbers::sqrt2) / 2; };
  const bool drawable = given.sd == 0 ? given.min <= given.mean && given.mean <= given.max
                                      : shareBelow(given.max) - shareBelow(given.min) >= kLeastShareKept;
  if (!drawable) place.fail("min and max keep less than a thousandth of the normal distribution");
  if (given.sd == 0) return constant(given.mean);
  const double reach = kernels::kNormalReach * given.sd;
  return {Distribution::Kind::kNormal, given.mean, given.sd, place.finite(std::max(given.min, given.mean - reach)),
          place.finite(std::min(given.max, given.mean + reach))};
}

}  // namespace

Distribution toDistribution(const Value& value, const Place& place) {
  if (const auto* number = std::get_if<double>(&value.form)) return constant(place.finite(*number));
  if (const auto* range = std::get_if<Uniform>(&value.form)) return uniform(*range, place);
  if (const auto* given = std::get_if<Normal>(&value.form)) return normal(*given, place);
  if (std::holds_alternative<Spread>(value.form)) {
    place.fail("a spread is for the delays of a rule that draws its pairs");
  }
  if (std::holds_alternative<Series>(value.form)) {
    place.fail("only the rate or current of a stimulus can follow a table");
  }
  place.fail("this takes a number or a distribution, not a list");
}

std::vector<double> drawEach(const Value& value, const kernels::RandomKey& key, kernels::u32 firstUnit,
                             std::size_t count, const Place& place) {
  if (const auto* each = std::get_if<std::vector<double>>(&value.form)) {
    if (each->size() != count) place.fail(fmt::format("the list has {} values, but needs {}", each->size(), count));
    for (const double number : *each) place.finite(number);
    return *each;
  }
  const Distribution distribution = toDistribution(value, place);
  std::vector<double> values(distribution.drawn() ? count : 1);
  for (kernels::u32 i = 0; i < values.size(); ++i) {
    kernels::RandomStream stream(key, firstUnit + i);
    values[i] = distribution.draw(stream);
  }
  return values;
}

}  // namespace ranvier
