// Writes an imported network as a model file and its tables.
#pragma once

#include "io/result_folder.hpp"
#include "ranvier/import.hpp"

namespace ranvier::import {

class ModelWriter {
 public:
  ModelWriter(const Connectome& connectome, bool alwaysCsv);

  // Those that it writes, and those that an earlier import may have left in their place.
  std::vector<std::string> fileNames() const;

  void write(ResultFolder& folder) const;

 private:
  bool isPacked(std::size_t projection) const;
  std::string edgeFile(std::size_t projection) const;
  std::string modelText() const;

  const Network& network_;
  const ImportReport& report_;
  bool alwaysCsv_;
  // Without their endings.
  std::vector<std::string> neuronFiles_;
  std::vector<std::string> edgeFiles_;
  std::vector<std::string> spikeFiles_;  // empty for a stimulus without a table
};

}  // namespace ranvier::import
