// Says where in a description a fault lies: by file and line if it was read, and by name if it was made in code.
#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"
#include "model/portable.hpp"
#include "ranvier/error.hpp"
#include "ranvier/network.hpp"

namespace ranvier {

inline constexpr kernels::u32 kLongestDelay = 1'000'000;  // steps

class Place {
 public:
  // `part` is such as "projection 2".
  Place(const Origin& origin, std::string part) : origin_(&origin), part_(std::move(part)) {}

  Place at(std::string_view key) const;

  // A row of a table that this part holds. `key` names the table.
  Place row(const Origin& table, std::string_view key, std::size_t index) const;

  std::string describe() const;
  [[noreturn]] void fail(std::string_view problem) const;

  // Each of these fails with a message that begins with the key.
  void require(bool holds, std::string_view requirement, double value) const;
  double finite(double value) const;
  double positive(double value) const;
  double notNegative(double value) const;
  double share(double value) const;
  kernels::Step steps(double ms, double dt) const;
  kernels::Step someSteps(double ms, double dt) const;  // at least one
  kernels::u32 delaySteps(double ms, double dt) const;

 private:
  static constexpr std::size_t kNoRow = ~std::size_t{0};

  const Origin* origin_;
  std::string part_;
  std::string key_;
  std::size_t row_ = kNoRow;
};

}  // namespace ranvier
