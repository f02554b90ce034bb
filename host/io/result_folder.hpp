// A folder of results. Files get their real names only when all are complete, so earlier results are safe until then.
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "base/output_file.hpp"
#include "ranvier/files.hpp"

namespace ranvier {

// The version of the layout of every file that a command writes, and of the model file.
inline constexpr int kFormatVersion = 1;

// What is left of the options for all ranks but the first.
OutputOptions outputFor(const OutputOptions& output, const SimulationOptions& simulation);

class ResultFolder {
 public:
  // Only checks: throws InputError if `names`, which are all that the command ever writes, would replace anything.
  // `label` names a new folder. `checkpoints` is for a job that can have them.
  ResultFolder(OutputOptions options, std::string label, std::vector<std::string> names,
               const std::vector<std::filesystem::path>& inputs,
               std::optional<CheckpointOptions> checkpoints = std::nullopt);
  ResultFolder(const ResultFolder&) = delete;
  ResultFolder& operator=(const ResultFolder&) = delete;
  ~ResultFolder();

  bool discards() const { return options_.discard; }

  // Where to write a file for now.
  std::filesystem::path draft(const std::string& name);
  std::filesystem::path draftPath(const std::string& name) const;  // without making it one

  // The options with this folder's file. It makes the folder.
  CheckpointOptions checkpoints();

  // Gives the drafts names by which another process finds them, and keeps any other from the folder meanwhile.
  void makeDraftsLasting();

  // Once a checkpoint names them: the drafts stay if the job fails, and the checkpoint if it finishes.
  void keepForResuming() { keeps_ = true; }

  // Finds files, as drafts or as results, that begin with what the marks say, and makes them drafts that end there.
  // Throws InputError, and then changes nothing.
  std::vector<std::unique_ptr<OutputFile>> reopen(std::span<const std::pair<std::string, OutputFile::Mark>> marks);

  // Adds summary.json with the common keys and `details`, gives all files their names, and returns the folder.
  std::filesystem::path finish(Device device, std::uint64_t seed, double runSeconds,
                               const nlohmann::ordered_json& details);

 private:
  void refuseToReplace(const std::vector<std::filesystem::path>& inputs);
  void create();

  OutputOptions options_;
  std::string label_;
  std::vector<std::string> names_;
  CheckpointOptions checkpoints_;
  std::vector<std::string> drafts_;
  bool exists_ = false;
  bool createdFolder_ = false;
  bool lasting_ = false;
  bool keeps_ = false;
  int lock_ = -1;
};

}  // namespace ranvier
