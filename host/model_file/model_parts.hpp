// The parts of a model, read from their keys. Those are the tables of a model file, or the keywords of a Python call.
#pragma once

#include "model_file/model_file.hpp"
#include "model_file/model_tables.hpp"
#include "model_file/toml_section.hpp"

namespace ranvier {

// These three leave alone what the section does not name.
void readPopulation(const Section& section, Population& population);
void readExperiment(const Section& section, Experiment& experiment);
void readRecording(const Section& section, Recording& recording);

// Reads the parts that refer to the network's populations.
class PartReader {
 public:
  PartReader(const Network& network, RowsCache& rows) : network_(network), rows_(rows) {}

  Projection projection(const Section& section) const;
  Pathway pathway(const Section& section) const;
  Stimulus stimulus(const Section& section) const;

 private:
  NeuronScope scope(const Section& section, std::string_view key) const;
  const std::vector<std::string>& namesOf(const Section& section, std::string_view key) const;
  Rule packedRows(const Section& section, ConnectionColumns columns) const;
  Rule rule(const Section& section, ConnectionColumns columns) const;

  const Network& network_;
  RowsCache& rows_;
  mutable std::optional<Directory> directory_;  // made when a table needs it, since that takes time for many names
};

}  // namespace ranvier
