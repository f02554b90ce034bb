// Classical conditioning. A makes C fire from birth. B and B1 learn to, by firing with A, and forget when they do not.
#include <fmt/format.h>

#include <ranvier/simulation.hpp>
#include <string>
#include <vector>

namespace {

using Names = std::vector<std::string>;

std::string weightsOf(const ranvier::Simulation& simulation, std::size_t pathway) {
  std::vector<std::string> weights;
  for (const auto& connection : simulation.connections(pathway)) {
    weights.push_back(fmt::format("{:.1f}", connection.weight));
  }
  return weights.empty() ? "none" : fmt::to_string(fmt::join(weights, ", "));
}

void runExperiment(double horizon, const Names& cues, const std::vector<Names>& trials) {
  ranvier::Network network;
  for (const char* name : {"A", "B", "B1", "C"}) {
    network.populations.push_back({.name = name, .size = 1, .model = "threshold"});
  }
  network.projections.push_back({.from = "A", .to = "C", .weight = 1, .delay = 1});
  for (const std::string& cue : cues) network.pathways.push_back({.from = cue, .to = "C", .horizon = horizon});
  ranvier::Simulation simulation(network);

  fmt::print("{:<14}{:>10}", fmt::format("Horizon {}", horizon), "C's spikes");
  for (const std::string& cue : cues) fmt::print("{:>12}", cue + " -> C");
  fmt::print("\n");
  for (const Names& stimulated : trials) {
    const auto before = simulation.spikeCounts("C")[0];
    for (int step = 0; step < 10; ++step) {
      for (const std::string& name : stimulated) simulation.fire(name, 0);
      simulation.step();
    }
    simulation.step(10);
    fmt::print("{:<14}{:>10}", fmt::to_string(fmt::join(stimulated, ", ")), simulation.spikeCounts("C")[0] - before);
    for (std::size_t pathway = 0; pathway < cues.size(); ++pathway) {
      fmt::print("{:>12}", weightsOf(simulation, pathway));
    }
    fmt::print("\n");
  }
}

}  // namespace

int main() {
  const Names a{"A"};
  const Names b{"B"};
  const Names both{"A", "B"};
  const Names all{"A", "B", "B1"};
  runExperiment(1, b, {b, both, both, b, a, a, a, b});
  fmt::print("\n");
  runExperiment(2, {"B", "B1"}, {all, all, b, b, b, a, a, a, b});
}
