// What `ranvier bench` does, as functions.
#pragma once

#include "ranvier/files.hpp"

namespace ranvier {

// The standard workloads, which are the model files of bench/models.
std::vector<std::string> workloadNames();

// A standard workload, or else a model file.
Network readWorkload(const std::string& name);

struct Benchmark {
  Network network;
  std::string drive{};  // that an import gave it, in words
};

// Either of those, or any file that can be imported.
Benchmark readBenchmark(const std::string& name, const ImportOptions& options = {});

// Scales every population so that there are about so many neurons in all, each with as many connections as before
// (unless it has all possible ones).
void resize(Network& network, std::uint32_t neurons);

struct Timing {
  std::string name;
  std::string device;
  double duration = 0;
  Statistics statistics;

  double realtimeFactor() const;
  double eventsInSecond() const;
  double bytesForSynapse() const;
  double meanRate() const;
};

struct BenchOptions {
  SimulationOptions simulation{};
  OutputOptions output{};
  std::function<void(const Timing&)> report{};  // called as each network is done
};

// Runs each network for its duration without recording, writes summary.json, and returns its folder.
std::filesystem::path benchmarkToFolder(std::vector<Benchmark> benchmarks, const BenchOptions& options = {});
std::filesystem::path benchmarkToFolder(std::vector<Network> networks, const BenchOptions& options = {});

}  // namespace ranvier
