// Writes the tables of what trials record, as they go.
#pragma once

#include <optional>

#include "base/output_file.hpp"
#include "io/csv.hpp"
#include "io/sonata_spikes.hpp"
#include "run/run_tables.hpp"

namespace ranvier {

// The two cells that name a neuron: its population, and its name or index.
class NeuronCells {
 public:
  explicit NeuronCells(const Population& population);

  void write(OutputFile& file, std::uint32_t neuron, char after) const {
    if (names_.empty()) {
      const fmt::format_int digits(neuron);
      file.write(prefix_, std::string_view(digits.data(), digits.size()), after);
    } else {
      file.write(prefix_, names_[neuron], after);
    }
  }

 private:
  std::string prefix_;
  std::vector<std::string> names_;
};

class Recorder {
 public:
  // With `numbered`, each row begins with its trial.
  Recorder(ResultFolder& folder, RunTables& tables, bool numbered);

  // The network must last until the next call.
  void beginSetting(const Network& network);
  void beginTrial(std::uint64_t number);

  void write(std::span<const Spike> spikes);
  void writeSonata(std::span<const Spike> spikes);  // which that does too
  void write(std::span<const Sample> samples);
  void writeWeights(const Simulation& simulation);
  void writeConnections(const Simulation& simulation);
  void close();

  bool hasSonata() const { return sonata_.has_value(); }
  const std::vector<NeuronCells>& cells() const { return cells_; }

 private:
  OutputFile& open(const std::string& name, std::string_view header);
  const NeuronCells& cellsOf(const std::string& name) const;

  ResultFolder& folder_;
  RunTables& tables_;
  bool numbered_;
  OutputFile& spikes_;
  OutputFile* voltages_ = nullptr;
  OutputFile* states_ = nullptr;
  std::optional<SonataSpikeFile> sonata_;
  std::vector<std::size_t> sonataPopulations_;  // of this trial
  const Network* network_ = nullptr;
  std::vector<NeuronCells> cells_;
  std::string trial_;  // with its comma
  NumberTexts times_;
  NumberTexts values_;
};

}  // namespace ranvier
