#include "network/place.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "model/math.hpp"
#include "model/random.hpp"

namespace ranvier {

Place Place::at(std::string_view key) const {
  Place place = *this;
  place.key_ = key;
  return place;
}

Place Place::row(const Origin& table, std::string_view key, std::size_t index) const {
  Place place = at(key);
  place.row_ = index;
  if (!table.file.empty()) place.origin_ = &table;
  return place;
}

std::string Place::describe() const {
  if (origin_->file.empty()) return row_ == kNoRow ? part_ : fmt::format("{}, row {}", part_, row_);
  std::uint64_t line = origin_->line;
  if (const auto key = origin_->keyLines.find(key_); key != origin_->keyLines.end()) line = key->second;
  if (row_ < origin_->rowLines.size()) line = origin_->rowLines[row_];
  return line == 0 ? origin_->file : fmt::format("{}:{}", origin_->file, line);
}

void Place::fail(std::string_view problem) const { throw InputError(describe(), 0, std::string(problem)); }

void Place::require(bool holds, std::string_view requirement, double value) const {
  if (!holds) fail(fmt::format("{} {}, but is {}", key_, requirement, value));
}

double Place::finite(double value) const {
  require(std::isfinite(value), "must be a finite number", value);
  return value;
}

double Place::positive(double value) const {
  require(finite(value) > 0, "must be above zero", value);
  return value;
}

double Place::notNegative(double value) const {
  require(finite(value) >= 0, "must not be negative", value);
  return value;
}

double Place::share(double value) const {
  require(value >= 0 && value <= 1, "must be from 0 to 1", value);
  return value;
}

kernels::Step Place::steps(double ms, double dt) const {
  const double steps = kernels::math::roundToSteps(notNegative(ms), dt);
  require(steps < static_cast<double>(kernels::kMostSteps), "must be below 2^40 steps", ms);
  return static_cast<kernels::Step>(steps);
}

kernels::Step Place::someSteps(double ms, double dt) const {
  const kernels::Step count = steps(ms, dt);
  if (count == 0) fail(fmt::format("{} of {} ms rounds to zero steps at dt = {}; raise it or lower dt", key_, ms, dt));
  return count;
}

kernels::u32 Place::delaySteps(double ms, double dt) const {
  const kernels::Step count = someSteps(ms, dt);
  if (std::cmp_greater(count, kLongestDelay)) {
    fail(fmt::format("{} of {} ms is {} steps, and the most is {}", key_, ms, count, kLongestDelay));
  }
  return static_cast<kernels::u32>(count);
}

}  // namespace ranvier
