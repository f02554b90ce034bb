// Model files and result folders: what `ranvier run` does, as functions.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "ranvier/checkpoint.hpp"
#include "ranvier/import.hpp"
#include "ranvier/output.hpp"
#include "ranvier/simulation.hpp"

namespace ranvier {

// Reads a model file and the tables that it names. Throws InputError.
Network readModel(const std::filesystem::path& file);

// Names or ids: a table with a column of them, or a plain list.
std::vector<Neuron> readCells(const std::filesystem::path& file);

// Networks that differ in a few values.
struct Sweep {
  std::vector<std::string> keys{};
  std::vector<std::vector<std::string>> settings{{}};  // each has a value for each key
  std::function<Network(std::size_t)> network{};       // of one setting
};

// A key is a path into the model file, such as "stimuli.0.rate", or its last part if that is enough.
struct SweptKey {
  std::string key;
  std::vector<std::string> values;
};

// The model with every combination of the values. The last key changes fastest.
Sweep readSweep(const std::filesystem::path& file, const std::vector<SweptKey>& keys);

struct RunOptions {
  SimulationOptions simulation{};
  OutputOptions output{};
  // Called with the share that is done: once when built, and then often. Returning false then interrupts the run.
  std::function<bool(double)> progress{};
  CheckpointOptions checkpoint{};
};

struct CellRate {
  std::string population;
  std::string neuron;
  double mean;  // Hz
  double sd;    // between trials
};

// With several ranks, only the first one's is whole.
struct RunReport {
  std::filesystem::path folder;
  std::string device;
  double duration = 0;  // that was reached, in all trials together
  // Spikes, events and seconds are sums over the trials, and rates are means. The rest is of the last trial.
  Statistics statistics;
  std::string stopped;  // why the run ended early, if it did; what it recorded is kept
  std::uint64_t trials = 0;
  // These three are of the first setting.
  std::vector<std::string> populations{};
  ExperimentCells cells{};
  std::vector<CellRate> mostActive{};  // of the cells that were not stimulated
  double resumedFrom = 0;              // ms, in all trials together
  bool resumable = false;              // it ended early, and the folder has a checkpoint
};

// Runs a network's trials for its duration, and writes what they record to a folder as they go.
RunReport runToFolder(const Network& network, const RunOptions& options = {});

// The same for each setting. Those that differ only in neurons and stimuli share one copy of the connections.
RunReport runToFolder(const Sweep& sweep, const RunOptions& options = {});

}  // namespace ranvier
