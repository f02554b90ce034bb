// A network hears three spike sequences in noise. Afterwards the first chord of each is enough to play the rest, in
// its own rhythm, because the connections that grew have the right delays.
#include <fmt/format.h>

#include <algorithm>
#include <ranvier/simulation.hpp>
#include <vector>

namespace {

constexpr std::uint32_t kNeurons = 300;
constexpr std::uint32_t kChordSize = 10;
constexpr double kSlot = 50;  // ms for one sequence and the pause after it
constexpr std::uint64_t kHearings = 20;

// Chords of neurons that fire together at the given times.
ranvier::SpikeTimes makeSequence(std::uint32_t firstNeuron, const std::vector<double>& rhythm) {
  ranvier::SpikeTimes sequence;
  for (const double time : rhythm) {
    for (std::uint32_t i = 0; i < kChordSize; ++i) {
      sequence.times.push_back(time);
      sequence.neurons.push_back(firstNeuron++);
    }
  }
  return sequence;
}

// Plays the first chord of each sequence and prints what follows. True if all of each did, and nothing else.
bool recall(ranvier::Simulation& simulation, const std::vector<ranvier::SpikeTimes>& sequences) {
  bool perfect = true;
  for (std::size_t number = 1; const ranvier::SpikeTimes& sequence : sequences) {
    simulation.takeSpikes();
    const double start = simulation.time();
    for (std::uint32_t i = 0; i < kChordSize; ++i) simulation.fire("cells", sequence.neurons[i]);
    simulation.run(kSlot);
    const std::vector<ranvier::Spike> spikes = simulation.takeSpikes();
    std::size_t right = 0;
    for (std::size_t i = kChordSize; i < sequence.times.size(); ++i) {
      right += std::ranges::count(spikes, ranvier::Spike{start + sequence.times[i], 0, sequence.neurons[i]});
    }
    const std::size_t wanted = sequence.times.size() - kChordSize;
    const std::size_t stray = spikes.size() - kChordSize - right;
    fmt::print("  sequence {}: {} of {} spikes on time, {} stray\n", number++, right, wanted, stray);
    perfect = perfect && right == wanted && stray == 0;
  }
  return perfect;
}

}  // namespace

int main() {
  const std::vector sequences{makeSequence(0, {0, 2, 4, 9, 11, 16}), makeSequence(100, {0, 5, 6, 7, 12, 15}),
                              makeSequence(200, {0, 3, 7, 10, 14, 15})};
  const double round = kSlot * static_cast<double>(sequences.size());
  const double training = round * kHearings;

  ranvier::Network network;
  network.populations.push_back(
      {.name = "cells", .size = kNeurons, .model = "threshold", .parameters = {{"threshold", 7}, {"refractory", 3}}});
  network.pathways.push_back({.from = "cells",
                              .to = "cells",
                              .horizon = 5,
                              .initialWeight = 0.1,
                              .strengthen = 0.1,
                              .weaken = 0.05,
                              .maxWeight = 1});
  // The first round is a test, so the lessons start after it.
  network.stimuli.push_back({.to = "cells", .source = ranvier::Poisson{3}, .start = round, .stop = round + training});
  for (double start = round; ranvier::SpikeTimes lesson : sequences) {
    for (double& time : lesson.times) time += start;
    network.stimuli.push_back({.to = "cells", .source = lesson, .start = start, .repeat = round, .cycles = kHearings});
    start += kSlot;
  }

  ranvier::Simulation simulation(network);
  fmt::print("Before learning:\n");
  recall(simulation, sequences);
  simulation.run(training + kSlot);
  fmt::print("After hearing each {} times in noise, with {} connections:\n", kHearings,
             simulation.connections(0).size());
  return recall(simulation, sequences) ? 0 : 1;
}
