// Counts as people read them.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>

namespace ranvier {

// Such as 39,702.
inline std::string withCommas(std::uint64_t number) {
  return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", withCommas(number / 1000), number % 1000);
}

}  // namespace ranvier
