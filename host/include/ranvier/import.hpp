// What `ranvier import` does, as functions. docs/import.md explains the formats, and each option under the same name.
#pragma once

#include "ranvier/output.hpp"
#include "ranvier/simulation.hpp"

namespace ranvier {

// What is left empty or kAuto is recognised from the file.
struct ImportOptions {
  enum class Format : std::uint8_t { kAuto, kEdges, kMatrix };
  enum class Rows : std::uint8_t { kAuto, kSources, kTargets };
  enum class GapJunctions : std::uint8_t { kListed, kMirror, kDrop };
  enum class Preset : std::uint8_t { kAuto, kNoise, kFly };

  // A column is given by its name, or by its number from 1 in a file without a header.
  std::string pre{};
  std::string post{};
  std::string weight{};  // "none" weighs each row 1
  std::uint64_t seed = 1;
  SimulationOptions simulation{};  // for the short runs that find a weight scale
  OutputOptions output{};

  Format format = Format::kAuto;  // of a table
  Rows rows = Rows::kAuto;        // of a matrix
  GapJunctions gapJunctions = GapJunctions::kListed;
  std::vector<std::filesystem::path> nodes{};  // tables of cells
  std::string nodeId{};                        // their column of names
  std::string transmitter{};                   // a column of either kind of table, or "none"
  std::vector<std::string> inhibitory{};       // transmitters
  std::string delayColumn{};
  std::string lengthColumn{};
  std::optional<double> speed{};  // mm/ms
  std::optional<double> delay{};  // for every connection
  std::optional<double> dt{};
  Preset preset = Preset::kAuto;
  bool csv = false;  // for the connections, however many they are
};

struct ImportReport {
  std::filesystem::path folder;
  std::uint64_t neurons = 0;
  std::uint64_t rows = 0;
  std::uint64_t pairs = 0;
  double weightSum = 0;
  std::string mostTargets;
  std::vector<std::string> assumptions;
  std::string format;
  std::uint64_t raisedDelays = 0;   // that rounded to zero, and became one step
  std::uint64_t skippedInputs = 0;  // spikes of cells that the network lacks
  std::string drive;                // what makes the cells fire; empty if that is left to an experiment
  Device device = Device::kCpu;     // of the runs that found the weight scale
  double runSeconds = 0;
};

struct Connectome {
  Network network;
  ImportReport report;
};

// Makes a network of a published connectome, and writes nothing. Throws InputError.
Connectome readConnectome(const std::filesystem::path& file, const ImportOptions& options = {});

// Writes that network to a folder, as a model.toml that runs as it is and the tables that it names.
ImportReport importConnectome(const std::filesystem::path& file, const ImportOptions& options = {});

inline ImportReport importEdgeList(const std::filesystem::path& file, const ImportOptions& options = {}) {
  return importConnectome(file, options);
}

}  // namespace ranvier
