#include "network/place.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>
#include <utility>

#include "model/math.hpp"
#include "model/random.hpp"

namespace ranvier {
namespace {

constexpr std::size_t kLongestQuote = 60;

// Levenshtein's, blind to letter case.
std::size_t editDistance(std::string_view a, std::string_view b) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (lower(letter) == lower(b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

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

std::string inQuotes(std::string_view text) {
  std::size_t length = std::min(text.size(), kLongestQuote);
  while (length < text.size() && length > 0 && (text[length] & 0xC0) == 0x80) --length;  // not within a character
  std::string shown(text.substr(0, length));
  std::ranges::replace_if(shown, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  return fmt::format("\"{}{}\"", shown, length < text.size() ? "..." : "");
}

std::string unknownName(std::string_view kind, std::string_view name, std::span<const std::string> known) {
  const std::string* nearest = nullptr;
  std::size_t least = 0;
  for (const std::string& candidate : known) {
    const std::size_t distance = editDistance(name.substr(0, kLongestQuote), candidate.substr(0, kLongestQuote));
    if (nearest != nullptr && distance >= least) continue;
    nearest = &candidate;
    least = distance;
  }
  const std::string message = fmt::format("unknown {} {}", kind, inQuotes(name));
  return nearest == nullptr ? message : fmt::format("{}; the nearest is {}", message, inQuotes(*nearest));
}

}  // namespace ranvier
