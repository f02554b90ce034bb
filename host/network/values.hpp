// Checks a Value, and turns it into what the kernels draw from.
#pragma once

#include <vector>

#include "model/distribution.hpp"
#include "network/place.hpp"

namespace ranvier {

// Refuses a list.
kernels::Distribution toDistribution(const Value& value, const Place& place);

// A single number if the value is the same for all, or else one for each of `count` units from `firstUnit` on.
std::vector<double> drawEach(const Value& value, const kernels::RandomKey& key, kernels::u32 firstUnit,
                             std::size_t count, const Place& place);

template <class T>
T valueAt(const std::vector<T>& values, std::size_t index) {
  return values[values.size() == 1 ? 0 : index];
}

}  // namespace ranvier
