#include "drn/files/results.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "drn/prediction.hpp"

namespace ranvier::drn {

Results::Results(const FolderOptions& options, const std::string& label, std::vector<std::string> names,
                 const std::vector<std::filesystem::path>& inputs, Work work)
    : folder_(outputFor(options.output, options.options.hardware), "drn-" + label, std::move(names), inputs,
              work == Work::kTraining ? std::optional(options.options.checkpoint) : std::nullopt),
      usersUsage_(options.options.usage),
      options_{options.options.hardware, options.options.progress, &usage_} {
  chooseDevice(options_.hardware, {});  // refuses a missing device before a large table is read
}

const Options& Results::forTraining() {
  options_.checkpoint = folder_.checkpoints();
  return options_;
}

void Results::describe(const Data& data) {
  constexpr std::size_t kMostShown = 10;
  std::vector<std::string> shown;
  for (const std::string& name : data.classes) {
    if (shown.size() <= kMostShown) shown.push_back(shown.size() < kMostShown ? inQuotes(name) : "…");
  }
  say("data", fmt::format("{}, {}, {}: {}", counted(data.rows(), "row"), counted(data.features.size(), "feature"),
                          counted(data.classes.size(), "class", "classes"), fmt::join(shown, ", ")));
  details_["rows"] = data.rows();
  details_["features"] = data.features.size();
  details_["classes"] = data.classes;
}

void Results::describeAccuracy(const Data& data, const Prediction& prediction) {
  const std::uint64_t right = countRight(data, allRows(data), prediction);
  const double accuracy = static_cast<double>(right) / static_cast<double>(data.rows());
  say("accuracy", fmt::format("{:.2f}% ({} of {})", 100 * accuracy, right, data.rows()));
  details_["accuracy"] = accuracy;
}

Report Results::finish(std::uint64_t seed) {
  if (usersUsage_ != nullptr) *usersUsage_ = usage_;
  report_.lines.emplace(report_.lines.begin(), "device", usage_.description);
  say("time", fmt::format("{:.3f} s{}", usage_.seconds, usage_.fits > 0 ? " for " + counted(usage_.fits, "fit") : ""));
  details_["device_description"] = usage_.description;
  if (usage_.fits > 0) details_["fits"] = usage_.fits;
  if (isResumable(options_.checkpoint)) folder_.keepForResuming();
  report_.folder = folder_.finish(usage_.device, seed, usage_.seconds, details_);
  return report_;
}

Classifier readClassifier(const ModelFile& file) {
  Classifier classifier = readClassifier(file.path);
  classifier.sharpness = file.sharpness.value_or(classifier.sharpness);
  return classifier;
}

}  // namespace ranvier::drn
