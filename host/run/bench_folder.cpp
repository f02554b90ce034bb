// Times networks, and writes the folder of `bench`.
#include <nlohmann/json.hpp>

#include "io/result_folder.hpp"
#include "model_file/model_file.hpp"
#include "ranvier/bench.hpp"
#include "run/summary.hpp"

namespace ranvier {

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
