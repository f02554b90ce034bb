// Model files, published connectomes and result folders: what the `ranvier` command does, as functions.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "ranvier/simulation.hpp"

namespace ranvier {

// Reads a model file and the tables that it names. Throws InputError.
Network readModel(const std::filesystem::path& file);

struct OutputOptions {
  std::filesystem::path folder{};  // empty: a new one under results/
  bool force = false;              // replace earlier results
};

struct RunOptions {
  SimulationOptions simulation{};
  OutputOptions output{};
  // Called with the share that is done: once when built, and then often. Returning false then interrupts the run.
  std::function<bool(double)> progress{};
};

struct RunReport {
  std::filesystem::path folder;
  std::string device;
  double duration = 0;  // that was reached
  Statistics statistics;
  std::string stopped;  // why the run ended early, if it did; what it recorded is kept
};

// Runs a network for its duration, and writes what it records to a folder as it goes.
RunReport runToFolder(const Network& network, const RunOptions& options = {});

// A column is given by its name, or by its number from 1 in a file without a header. Empty ones are recognised.
struct ImportOptions {
  std::string pre{};
  std::string post{};
  std::string weight{};  // "none" weighs each row 1
  std::uint64_t seed = 1;
  SimulationOptions simulation{};  // for the short runs that find a weight scale
  OutputOptions output{};
};

struct ImportReport {
  std::filesystem::path folder;
  std::uint64_t neurons = 0;
  std::uint64_t rows = 0;
  std::uint64_t pairs = 0;
  double weightSum = 0;
  std::string mostTargets;
  std::vector<std::string> assumptions;
};

// Turns an edge list into a folder with a model.toml that runs as it is.
ImportReport importEdgeList(const std::filesystem::path& file, const ImportOptions& options = {});

}  // namespace ranvier
