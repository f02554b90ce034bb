// What `ranvier import` does, as functions.
#pragma once

#include "ranvier/output.hpp"
#include "ranvier/simulation.hpp"

namespace ranvier {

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
