// The bit network: a Delayed Response Network in whole ticks, which learns to answer one pulse with a pattern of bits.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ranvier/simulation.hpp"

namespace ranvier::drn {

inline constexpr std::uint32_t kLongestBitDelay = 64;
inline constexpr std::uint32_t kMostBits = 128;

// Each unit has a link from every unit of the layer before, and fires whenever a pulse arrives. All inputs pulse at
// tick 0. A pattern is a text of 0 and 1 that begins at the first tick at which an output can fire.
struct BitNetwork {
  std::vector<std::uint32_t> layers{2, 3, 1};
  std::vector<std::uint32_t> delays{};  // from 1; by layer, receiving unit and sending unit
};

// The first `length` bits of each output.
std::vector<std::string> patternsOf(const BitNetwork& network, std::uint32_t length);

struct BitOptions {
  std::vector<std::uint32_t> layers{2, 3, 1};
  std::uint64_t seed = 1;
  SimulationOptions hardware{};  // of which only the threads count
};

// With one output and at most one hidden layer, the best delays follow from the pattern. Other networks need a search.
bool isSolvedExactly(const std::vector<std::uint32_t>& layers);

struct LearntBits {
  BitNetwork network;
  std::uint32_t bits = 0;  // how many, from the start, are right in all outputs
};

// Takes a pattern for each output, all of one length. All of these throw InputError.
LearntBits learnBits(const std::vector<std::string>& patterns, std::uint32_t maxDelay, const BitOptions& options = {});

// The bits that can be learnt, over all patterns that last as long as the output can fire.
struct Capacity {
  std::uint32_t maxDelay = 0;
  std::string patterns;  // how many the network can give, in decimal digits; empty for a search
  std::uint32_t minimumBits = 0;
  double averageBits = 0;
  std::uint32_t maximumBits = 0;
};

// For each maximum delay from 1 on, of a network with one output. A search learns random patterns, so its average is an
// estimate from below, and its minimum is the least that it met.
std::vector<Capacity> capacity(std::uint32_t maxDelay, const BitOptions& options = {});

}  // namespace ranvier::drn
