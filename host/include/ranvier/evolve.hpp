// Evolves recognisers: many independent runs in one batch. A run's result depends on the options, its pattern, the seed
// and its number among that pattern's runs, and not on the device or on what else is in the batch.
#pragma once

#include <functional>
#include <optional>

#include "ranvier/checkpoint.hpp"
#include "ranvier/recogniser.hpp"

namespace ranvier {

inline constexpr std::uint32_t kMostRuns = 20'000;  // in a batch
inline constexpr std::uint32_t kMostInterneurons = 16;

struct EvolveProgress {
  std::uint32_t runs = 0;
  std::uint32_t finished = 0;
  std::uint32_t perfect = 0;
  std::uint64_t networkSteps = 0;
  std::string activity;  // of one run that is under way
};

struct EvolveOptions {
  std::vector<std::string> patterns{};
  std::uint32_t runs = 1;  // for each pattern
  Conditions conditions{};
  std::uint32_t interneurons = 0;        // 0: one for each letter of the pattern, and one more after repeated failure
  std::optional<double> longestDelay{};  // with this, delays evolve too
  std::optional<Recogniser> extend{};    // a frozen network to grow a module onto, with the same times and neuron
  bool prune = true;
  double mostSteps = 2e10;  // network-steps after which a run gives up
  std::uint64_t seed = 1;
  SimulationOptions simulation{};
  // Called often, by one thread at a time. Returning false ends every run with its best so far.
  std::function<bool(const EvolveProgress&)> progress{};
  CheckpointOptions checkpoint{};
};

struct Generation {
  enum class Phase : std::uint8_t { kExplore, kPolish, kPrune };

  Phase phase;
  std::uint32_t attempt;
  std::uint32_t interneurons;  // that evolve
  std::uint32_t connections;
  std::uint32_t letters;  // in this generation's stream
  std::uint32_t errors;   // of its best network
  float cost;             // of its best eighth
  std::uint64_t networkSteps;

  bool operator==(const Generation&) const = default;
};

struct EvolvedRun {
  enum class Outcome : std::uint8_t { kPerfect, kFailed, kInterrupted };

  Outcome outcome = Outcome::kFailed;
  Recogniser best{};
  std::vector<Score> scores{};  // of `best`, on streams that the search never saw; the first is hard and noisy
  std::uint64_t networkSteps = 0;
  std::vector<Generation> history{};

  bool operator==(const EvolvedRun&) const = default;
};

struct Evolution {
  // By pattern. After an interruption, those that had not begun are missing.
  std::vector<std::vector<EvolvedRun>> runs;
  bool interrupted = false;
  Device device = Device::kCpu;
  std::string deviceDescription;
  double seconds = 0;
};

// Throws InputError if `evolve` would.
void check(const EvolveOptions& options);

Evolution evolve(const EvolveOptions& options);

// Of perfect runs the one with the fewest connections, or else the one with the fewest errors.
const EvolvedRun& championOf(std::span<const EvolvedRun> runs);

std::string_view toString(EvolvedRun::Outcome outcome);
std::string_view toString(Generation::Phase phase);

}  // namespace ranvier
