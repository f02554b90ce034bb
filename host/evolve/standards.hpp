// The checks that a network must pass, each on a fresh stream.
#pragma once

#include <span>

#include "ranvier/recogniser.hpp"

namespace ranvier::recognisers {

struct Standard {
  bool hard;
  bool noisy;
  std::uint64_t letters;
  double errorsIn100000;  // the most; or
  double leastShare;      // of precision and of recall, where that is above 0

  TestStream stream(double noise) const { return {hard, noisy ? noise : 0, letters}; }

  bool isMetBy(const Score& score) const {
    if (leastShare > 0) return score.precision() >= leastShare && score.recall() >= leastShare;
    return 1e5 * static_cast<double>(score.errors()) <= errorsIn100000 * static_cast<double>(score.stream.letters);
  }
};

// What "perfect" means, beside equivalence.
inline constexpr std::array kPerfection{
    Standard{true, true, 100'000, 0, 0.995},
    Standard{false, true, 100'000, 15, 0},
    Standard{true, false, 100'000, 0, 0},
    Standard{false, false, 100'000, 0, 0},
};

// Trying again and again favours lucky networks, so the search asks for about half the errors. Cheap checks come first.
inline constexpr std::array kCertification{
    Standard{false, true, 32'768, 10, 0},
    Standard{true, true, 49'152, 0, 0.9975},
    Standard{false, true, 98'304, 6.2, 0},
    Standard{true, false, 131'072, 0, 0},
};

// Follows the progress of a polish, and says when certification is worth a try.
inline constexpr Standard kProbe{true, true, 8192, 25, 0};

// Ends a stage of the genetic algorithm.
inline constexpr Standard kGate{true, true, 2048, 0, 0.97};
inline constexpr Standard kLastGate{true, true, 2048, 0, 0.95};
inline constexpr Standard kModuleGate{true, true, 2048, 0, 0.85};

}  // namespace ranvier::recognisers
