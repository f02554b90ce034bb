// What data, settings and models must satisfy. Every check throws InputError.
#pragma once

#include <string_view>

#include "ranvier/drn.hpp"

namespace ranvier::drn {

inline constexpr std::uint32_t kMostClasses = 1000;
inline constexpr std::uint32_t kMostMembers = 4096;
inline constexpr double kLargestValue = 1e300;

void checkValues(const Data& data);
void checkLabelled(const Data& data);

void check(const FullSettings& settings, const Data& data);

void check(const Model& model);
void check(const Classifier& classifier);

}  // namespace ranvier::drn
