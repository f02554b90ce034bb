#include "drn/files/results.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "drn/packed_model.hpp"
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

  // A rare class can be missed altogether at a high accuracy.
  std::vector<std::uint64_t> rows(data.classes.size());
  std::vector<std::uint64_t> found(data.classes.size());
  for (std::uint64_t row = 0; row < data.rows(); ++row) {
    ++rows[data.labels[row]];
    found[data.labels[row]] += prediction.classes[row] == data.labels[row] ? 1 : 0;
  }
  std::size_t worst = data.labels[0];
  for (std::size_t c = 0; c < rows.size(); ++c) {
    if (found[c] * rows[worst] < found[worst] * rows[c]) worst = c;
  }
  if (right == data.rows()) return;
  say("worst class", fmt::format("{}, with {} of its {} right", inQuotes(data.classes[worst]), found[worst],
                                 counted(rows[worst], "row")));
}

// A feature is scaled by its range, so far outliers squeeze all other values together.
void Results::describeOutliers(const Data& data) {
  constexpr std::uint64_t kMostSampled = 400;
  const std::uint64_t width = data.features.size();
  const std::uint64_t count = std::min<std::uint64_t>(data.rows(), kMostSampled);
  const Subset all(data, allRows(data));
  std::vector<std::string> squeezed;
  std::vector<double> sample(count);
  for (std::uint64_t feature = 0; feature < width; ++feature) {
    for (std::uint64_t i = 0; i < count; ++i) sample[i] = data.values[i * data.rows() / count * width + feature];
    std::ranges::sort(sample);
    const double bulk = sample[count - 1 - count / 50] - sample[count / 50];
    if (bulk > 0 && 20 * bulk < all.high[feature] - all.low[feature]) squeezed.push_back(data.features[feature]);
  }
  if (squeezed.empty()) return;
  say("outliers",
      fmt::format("they squeeze {}, such as {}, into a twentieth of the range; remove them, or take logarithms",
                  counted(squeezed.size(), "feature"), inQuotes(squeezed[0])));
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
