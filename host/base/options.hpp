// What the command and the Python package share of their options.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace ranvier {

// The names of an enumeration's values, in their order.
using ChoiceNames = std::span<const char* const>;

inline constexpr std::array kDeviceNames{"auto", "gpu", "cpu", "reference"};
inline constexpr std::array kSimdNames{"auto", "baseline", "avx2", "avx512"};
inline constexpr std::array kFormatNames{"auto", "edges", "matrix"};
inline constexpr std::array kRowsNames{"auto", "sources", "targets"};
inline constexpr std::array kGapJunctionNames{"listed", "mirror", "drop"};
inline constexpr std::array kPresetNames{"auto", "noise", "fly"};
inline constexpr std::array kMethodNames{"gradient", "evolve"};
inline constexpr std::array kReadoutNames{"summed", "integrated"};

template <class Enum>
std::string_view nameOfChoice(Enum choice, ChoiceNames names) {
  return names[static_cast<std::size_t>(choice)];
}

inline constexpr std::uint32_t kMostThreads = 1024;

inline std::uint64_t bytesOfGigabytes(double gigabytes) {
  return static_cast<std::uint64_t>(std::clamp(gigabytes * 1e9, 1.0, 1e18));
}

}  // namespace ranvier
