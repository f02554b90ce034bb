// Networks with one output and at most one hidden layer, solved exactly.
//
// A hidden unit adds to the output as many pulses as there are inputs, anywhere within a window of D ticks. So a
// pattern can be learnt if its ones can be dealt to the hidden units, and dealing them in order, to each unit as many
// as it can take, needs the fewest.
#pragma once

#include <span>
#include <string_view>

#include "ranvier/drn_bits.hpp"

namespace ranvier::drn {

// The delays that give the longest possible start of the pattern.
std::vector<std::uint32_t> solveBits(std::span<const std::uint32_t> layers, std::string_view pattern,
                                     std::uint32_t maxDelay);

Capacity exactCapacity(std::span<const std::uint32_t> layers, std::uint32_t maxDelay);

}  // namespace ranvier::drn
