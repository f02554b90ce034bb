// Small spiking networks whose output fires when the latest letters of a stream match a pattern.
// docs/recognisers.md explains each field under the same name.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ranvier/simulation.hpp"

namespace ranvier {

// A network starts from rest, so its first answers are never scored.
inline constexpr std::uint32_t kSettlingLetters = 4;

// The `adex` neuron that all of a recogniser's cells are.
struct RecogniserNeuron {
  double capacitance = 200;
  double gLeak = 10;
  double eLeak = -70;
  double vThreshold = -50;
  double slope = 2;
  double vPeak = 0;
  double vReset = -58;
  double a = 2;
  double b = 0;
  double tauW = 30;
  double eExc = 0;
  double eInh = -70;
  double tauExc = 5;
  double tauInh = 5;

  bool operator==(const RecogniserNeuron&) const = default;
};

// All that a network must work under.
struct Conditions {
  std::string alphabet{};  // empty: A, B, C and the pattern's letters
  double dt = 1;
  double signal = 6;
  std::array<double, 2> silence{16, 32};
  double noise = 2;
  RecogniserNeuron neuron{};

  bool operator==(const Conditions&) const = default;
};

struct Recogniser {
  struct Connection {
    std::string from;  // a letter or a neuron
    std::string to;
    double weight;
    double delay = 1;

    bool operator==(const Connection&) const = default;
  };

  std::string pattern{};  // a word or a regular expression
  Conditions conditions{};
  std::vector<std::string> neurons{};
  std::string output{};
  std::vector<Connection> connections{};

  bool operator==(const Recogniser&) const = default;
};

// Throws InputError, as do all that take a recogniser with a fault.
Recogniser readRecogniser(const std::filesystem::path& file);
void writeRecogniser(const Recogniser& recogniser, const std::filesystem::path& file);

// Wires the expression's automaton from locks and gates, with no search.
Recogniser compileExpression(const std::string& expression, const Conditions& conditions = {});

// A network that fires when any of the parts does. They must have the same letters, times and neuron.
Recogniser unite(std::span<const Recogniser> parts);

// A fresh random stream. A hard one is full of matches and near misses.
struct TestStream {
  bool hard = true;
  double noise = 2;
  std::uint64_t letters = 100'000;  // at least

  bool operator==(const TestStream&) const = default;
};

struct Score {
  TestStream stream{};
  std::uint64_t matches = 0;
  std::uint64_t misses = 0;
  std::uint64_t falseAlarms = 0;

  std::uint64_t errors() const { return misses + falseAlarms; }
  double precision() const;  // both are 1 if there is nothing to divide by
  double recall() const;
  bool operator==(const Score&) const = default;
};

Score score(const Recogniser& recogniser, const TestStream& stream, std::uint64_t seed = 1,
            const SimulationOptions& options = {});

// The recogniser and its input for the simulator: the populations `letters` and `neurons`. The seed draws the silences
// and the noise. If the first answers would be wrong from rest, letters that lead to the start state come first.
Network toNetwork(const Recogniser& recogniser, std::string_view letters, std::uint64_t seed = 1);

struct Hearing {
  struct Window {
    char letter;
    double begin;
    double end;
    bool fired;    // the network's answer
    bool matches;  // the right answer
  };

  std::vector<Window> windows;
  std::vector<Spike> spikes;  // of toNetwork's populations
  Device device;
  std::string deviceDescription;
};

// Simulates toNetwork's result.
Hearing recognise(const Recogniser& recogniser, std::string_view letters, std::uint64_t seed = 1,
                  const SimulationOptions& options = {});

}  // namespace ranvier
