// The standard workloads, and timing a network.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "io/model_file.hpp"
#include "io/result_folder.hpp"
#include "io/summary.hpp"
#include "io/workload_texts.hpp"
#include "network/directory.hpp"
#include "ranvier/bench.hpp"

namespace ranvier {
namespace {

void scaleRule(Rule& rule, double factor, const Place& place) {
  if (auto* count = std::get_if<Count>(&rule)) {
    count->value = static_cast<std::uint64_t>(std::round(static_cast<double>(count->value) * factor));
  }
  if (auto* probability = std::get_if<Probability>(&rule)) {
    probability->value /= factor;
    if (probability->value > 1) place.fail("at this size there are too few neurons for the same in-degree");
  }
  if (std::holds_alternative<ConnectionTable>(rule) ||
      std::holds_alternative<std::shared_ptr<const ConnectionRows>>(rule))
    place.fail("connections from a table cannot change their size");
}

}  // namespace

std::vector<std::string> workloadNames() {
  std::vector<std::string> names;
  for (const WorkloadText& workload : workloadTexts()) names.emplace_back(workload.name);
  return names;
}

Network readWorkload(const std::string& name) {
  const auto found = std::ranges::find(workloadTexts(), name, &WorkloadText::name);
  if (found != workloadTexts().end()) return parseModel(found->text, name);
  std::error_code absent;
  if (std::filesystem::exists(name, absent) || name.ends_with(".toml")) return readModel(name);
  throw InputError(unknownName("workload", name, workloadNames()));
}

void resize(Network& network, std::uint32_t neurons) {
  const double before = Directory(network.populations).neuronCount();
  const double factor = neurons / before;
  for (Population& population : network.populations) {
    if (!population.names.empty()) placeOf(population).fail("a population with names cannot change its size");
    population.size = static_cast<std::uint32_t>(std::max(1.0, std::round(population.size * factor)));
  }
  for (Projection& projection : network.projections) {
    scaleRule(projection.rule, factor, {projection.origin, "a projection"});
  }
  for (Stimulus& stimulus : network.stimuli) {
    if (auto* pick = std::get_if<Pick>(&stimulus.source)) {
      pick->count = static_cast<std::uint32_t>(std::max(1.0, std::round(pick->count * factor)));
    }
  }
  for (Pathway& pathway : network.pathways) scaleRule(pathway.rule, factor, {pathway.origin, "a pathway"});
}

double Timing::realtimeFactor() const { return 1000 * statistics.runSeconds / duration; }

double Timing::eventsInSecond() const { return static_cast<double>(statistics.synapticEvents) / statistics.runSeconds; }

double Timing::bytesForSynapse() const {
  const std::uint64_t synapses = statistics.connections + statistics.dynamicConnections;
  return synapses == 0 ? 0 : static_cast<double>(statistics.peakBytes) / static_cast<double>(synapses);
}

double Timing::meanRate() const {
  return 1000 * static_cast<double>(statistics.spikes) / (static_cast<double>(statistics.neurons) * duration);
}

std::filesystem::path benchmarkToFolder(std::vector<Network> networks, const BenchOptions& options) {
  std::vector<Benchmark> benchmarks;
  benchmarks.reserve(networks.size());
  for (Network& network : networks) benchmarks.push_back({std::move(network)});
  return benchmarkToFolder(std::move(benchmarks), options);
}

std::filesystem::path benchmarkToFolder(std::vector<Benchmark> benchmarks, const BenchOptions& options) {
  std::vector<std::filesystem::path> inputs;
  for (const auto& [network, drive] : benchmarks) {
    durationOf(network);
    inputs.insert(inputs.end(), network.files.begin(), network.files.end());
  }
  if (benchmarks.empty()) throw InputError("there is nothing to time");
  ResultFolder folder(outputFor(options.output, options.simulation), "bench", {}, inputs);
  nlohmann::ordered_json rows;
  double seconds = 0;
  Device device = Device::kCpu;
  for (auto& [network, drive] : benchmarks) {
    network.record = {.spikes = false};
    Simulation simulation(network, options.simulation);
    simulation.run(durationOf(network));
    const Timing timing{std::filesystem::path(network.origin.file).stem().string(), simulation.deviceDescription(),
                        simulation.time(), simulation.statistics()};
    if (options.report) options.report(timing);
    nlohmann::ordered_json& row = rows.emplace_back(nlohmann::ordered_json{{"workload", timing.name}});
    row.update(summarise(network, timing.device, timing.duration, timing.statistics));
    row.update({{"run_seconds", timing.statistics.runSeconds},
                {"events_per_second", timing.eventsInSecond()},
                {"bytes_per_synapse", timing.bytesForSynapse()}});
    if (!drive.empty()) row["drive"] = drive;
    seconds += timing.statistics.runSeconds;
    device = simulation.device();
  }
  return folder.finish(device, benchmarks.front().network.seed, seconds, {{"workloads", rows}});
}

}  // namespace ranvier
