// What packed rows must be like, and what they can serve.
#pragma once

#include "network/place.hpp"

namespace ranvier {

// Fails unless the arrays fit each other, and so many sources and targets.
void checkRows(const ConnectionRows& rows, kernels::u32 sources, kernels::u32 targets, const Place& place);

bool takesPackedRows(const Projection& projection, const ConnectionRows& rows);

}  // namespace ranvier
