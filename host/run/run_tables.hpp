// The tables of a run, which grow as it goes, and which a checkpoint takes back to where they were.
#pragma once

#include <map>

#include "base/archive.hpp"
#include "base/output_file.hpp"
#include "io/result_folder.hpp"

namespace ranvier {

class RunTables {
 public:
  explicit RunTables(ResultFolder& folder) : folder_(folder) {}

  // Writes the header if the table is new.
  OutputFile& open(const std::string& name, std::string_view header);

  // Puts all on the disk, and says how far each has come.
  Bytes save();
  // Before any is opened.
  void restore(Record record);

  void close();

 private:
  ResultFolder& folder_;
  std::map<std::string, std::unique_ptr<OutputFile>> files_;
};

}  // namespace ranvier
