// The results of training, cross-validation and prediction.
#include <fmt/compile.h>

#include "base/options.hpp"
#include "base/output_file.hpp"
#include "base/text.hpp"
#include "drn/files/results.hpp"
#include "io/csv.hpp"

namespace ranvier::drn {
namespace {

using kernels::u32;
using kernels::u64;

std::string_view nameOf(Method method) { return nameOfChoice(method, kMethodNames); }

nlohmann::ordered_json toJson(const FullSettings& settings) {
  return {{"method", nameOf(settings.method)},
          {"members", settings.members},
          {"neurons", settings.neurons},
          {"links", settings.links},
          {"max_delay", settings.maxDelay},
          {"spread", settings.spread},
          {"sharpness", settings.sharpness},
          {"dropout", settings.dropout},
          {"width", settings.width},
          {"offset", settings.offset},
          {"steps", settings.steps},
          {"rate", settings.rate},
          {"batch", settings.batch}};
}

void writeCandidates(const std::filesystem::path& path, std::span<const Candidate> candidates) {
  OutputFile file(path);
  file.write("spread,sharpness,dropout,accuracy,loss\n");
  for (const auto& [settings, accuracy, loss] : candidates) {
    file.write(
        fmt::format("{},{},{},{:.6f},{:.6f}\n", settings.spread, settings.sharpness, settings.dropout, accuracy, loss));
  }
  file.close();
}

// Six decimals, which integers give several times as fast as a general conversion.
void writeProbability(OutputFile& file, double probability) {
  const fmt::format_int digits(static_cast<u32>(std::lrint(probability * 1e6)) + 10'000'000);
  file.write(',', digits.data()[1], '.', std::string_view(digits.data() + 2, 6));
}

void writePredictions(const std::filesystem::path& path, std::span<const std::string> classes,
                      const Prediction& prediction, std::span<const u32> folds = {}) {
  OutputFile file(path);
  std::vector<std::string> cells;
  file.write("prediction");
  for (const std::string& name : classes) {
    cells.push_back(csvCell(name));
    file.write(',', csvCell("p_" + name));
  }
  file.write(folds.empty() ? "\n" : ",fold\n");
  for (u64 row = 0; row < prediction.classes.size(); ++row) {
    file.write(cells[prediction.classes[row]]);
    for (u64 c = 0; c < classes.size(); ++c) writeProbability(file, prediction.probabilities[row * classes.size() + c]);
    if (!folds.empty()) file.write(',', fmt::to_string(folds[row]));
    file.write('\n');
  }
  file.close();
}

void writeEnergies(const std::filesystem::path& path, const Classifier& classifier, const Data& data, Readout readout,
                   const SimulationOptions& hardware) {
  OutputFile file(path);
  file.write("member,row,class,neuron,energy\n");
  for (u64 member = 0; member < classifier.members.size(); ++member) {
    const Model& model = classifier.members[member];
    const std::vector<double> values = energies(model, data, readout, {hardware});
    for (u64 i = 0; i < values.size(); ++i) {
      const u64 group = i / model.neurons;
      file.write(fmt::format(FMT_COMPILE("{},{},{},{},{}\n"), member + 1, group / model.classes.size() + 1,
                             csvCell(model.classes[group % model.classes.size()]), i % model.neurons + 1,
                             static_cast<float>(values[i])));
    }
  }
  file.close();
}

}  // namespace

Report trainToFolder(const DataFile& file, const Settings& settings, const FolderOptions& options) {
  Results results(options, "train", {"model.json", "candidates.csv"}, {file.path}, Results::Work::kTraining);
  const Data data = readData(file);
  const std::filesystem::path modelPath = results.draft("model.json");  // a bad folder shows before the training
  const auto [classifier, chosen, candidates] = train(data, settings, results.forTraining());
  writeClassifier(classifier, modelPath);
  results.describe(data);
  results.describeOutliers(data);
  results.say(
      "model",
      fmt::format("{} of {} delays, by {}", classifier.plain ? "one network" : counted(chosen.members, "network"),
                  classifier.members[0].delays.size(), chosen.method == Method::kEvolve ? "evolution" : "gradient"));
  results.say("settings", fmt::format("spread {:.4g}, sharpness {:g}, dropout {:g}, {}", chosen.spread,
                                      chosen.sharpness, chosen.dropout, counted(chosen.steps, "step")));
  results["settings"] = toJson(chosen);
  if (!candidates.empty()) {
    writeCandidates(results.draft("candidates.csv"), candidates);
    results.say("tuning", fmt::format("{} tried on inner folds", counted(candidates.size(), "candidate")));
  }
  return results.finish(settings.seed);
}

Report validateToFolder(const DataFile& file, const Settings& settings, u32 folds, const FolderOptions& options) {
  Results results(options, "validate", {"predictions.csv"}, {file.path}, Results::Work::kTraining);
  const Data data = readData(file);
  const std::filesystem::path path = results.draft("predictions.csv");
  const Validation validation = crossValidate(data, std::array{settings}, folds, results.forTraining())[0];
  const std::vector<u32> foldOf = stratifiedFolds(data.labels, folds);
  writePredictions(path, data.classes, validation.prediction, foldOf);
  results.describe(data);
  results.describeOutliers(data);
  results.describeAccuracy(data, validation.prediction);

  std::vector<double> rows(folds);
  std::vector<double> right(folds);
  for (u64 row = 0; row < data.rows(); ++row) {
    ++rows[foldOf[row]];
    right[foldOf[row]] += validation.prediction.classes[row] == data.labels[row] ? 1 : 0;
  }
  std::vector<double> percents(folds);
  for (u32 fold = 0; fold < folds; ++fold) {
    percents[fold] = 100 * right[fold] / rows[fold];
    results["folds"].push_back(
        {{"accuracy", right[fold] / rows[fold]}, {"settings", toJson(validation.settings[fold])}});
  }
  results.say("folds", fmt::format("{:.1f}%", fmt::join(percents, "%, ")));
  return results.finish(settings.seed);
}

Report predictToFolder(const ModelFile& model, const DataFile& file, bool withEnergies, const FolderOptions& options) {
  Results results(options, "predict", {"predictions.csv", "energies.csv"}, {model.path, file.path});
  const Classifier classifier = readClassifier(model);
  const std::vector<std::string>& classes = classifier.members[0].classes;
  const Data data = readData(file, classifier.members[0]);
  const Prediction prediction = predict(classifier, data, model.readout, results.options());
  writePredictions(results.draft("predictions.csv"), classes, prediction);
  if (withEnergies) {
    writeEnergies(results.draft("energies.csv"), classifier, data, model.readout, results.options().hardware);
  }
  results.describe(data);
  if (!data.labels.empty()) results.describeAccuracy(data, prediction);
  if (data.classes.size() > classes.size()) {
    results.say("unknown", fmt::format("the model lacks {} of the table, such as {}",
                                       counted(data.classes.size() - classes.size(), "class", "classes"),
                                       inQuotes(data.classes[classes.size()])));
  }
  return results.finish(options.seed);
}

}  // namespace ranvier::drn
