// What all result folders of this part share.
#pragma once

#include <nlohmann/json.hpp>

#include "io/result_folder.hpp"
#include "model/portable.hpp"
#include "ranvier/drn_files.hpp"

namespace ranvier::drn {

// Collects the report and summary.json side by side.
class Results {
 public:
  enum class Work : std::uint8_t { kBrief, kTraining };

  Results(const FolderOptions& options, const std::string& label, std::vector<std::string> names,
          const std::vector<std::filesystem::path>& inputs, Work work = Work::kBrief);

  // The user's options, set to report to this.
  const Options& options() const { return options_; }
  const Options& forTraining();  // with the folder's checkpoint
  Usage& usage() { return usage_; }

  std::filesystem::path draft(const std::string& name) { return folder_.draft(name); }

  void say(std::string topic, std::string text) { report_.lines.emplace_back(std::move(topic), std::move(text)); }
  nlohmann::ordered_json& operator[](const char* key) { return details_[key]; }

  void describe(const Data& data);
  void describeOutliers(const Data& data);
  void describeAccuracy(const Data& data, const Prediction& prediction);

  Report finish(std::uint64_t seed);

 private:
  ResultFolder folder_;
  Usage usage_;
  Usage* usersUsage_;
  Options options_;
  Report report_;
  nlohmann::ordered_json details_;
};

Classifier readClassifier(const ModelFile& file);

}  // namespace ranvier::drn
