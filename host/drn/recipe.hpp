// Fills in what settings leave open.
#pragma once

#include "ranvier/drn.hpp"

namespace ranvier::drn {

// The settings to choose from for so many rows of the data, checked. The first follows the recipe, and is the only one
// if there is nothing to tune.
std::vector<FullSettings> candidatesFor(const Settings& given, const Data& data, std::size_t rows);

}  // namespace ranvier::drn
