#pragma once

#include <fmt/format.h>

#include <string_view>

#include "ranvier/error.hpp"

namespace ranvier {

inline void requireWithin(std::string_view name, double value, double least, double most) {
  if (value >= least && value <= most) return;
  throw InputError(fmt::format("{} must be from {} to {}, but is {}", name, least, most, value));
}

}  // namespace ranvier
