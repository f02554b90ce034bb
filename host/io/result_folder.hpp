// A folder of results. Files get their real names only when all are complete, so earlier results are safe until then.
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "ranvier/files.hpp"

namespace ranvier {

// The version of the layout of every file that a command writes, and of the model file.
inline constexpr int kFormatVersion = 1;

class ResultFolder {
 public:
  // Only checks: throws InputError if `names`, which are all that the command ever writes, would replace anything.
  // `label` names a new folder.
  ResultFolder(OutputOptions options, std::string label, std::vector<std::string> names,
               const std::vector<std::filesystem::path>& inputs);
  ResultFolder(const ResultFolder&) = delete;
  ResultFolder& operator=(const ResultFolder&) = delete;
  ~ResultFolder();

  // Where to write a file for now.
  std::filesystem::path draft(const std::string& name);

  // Adds summary.json with the common keys and `details`, gives all files their names, and returns the folder.
  std::filesystem::path finish(Device device, std::uint64_t seed, double runSeconds,
                               const nlohmann::ordered_json& details);

 private:
  void create();
  std::filesystem::path draftPath(const std::string& name) const;

  OutputOptions options_;
  std::string label_;
  std::vector<std::string> names_;
  std::vector<std::string> drafts_;
  bool createdFolder_ = false;
};

}  // namespace ranvier
