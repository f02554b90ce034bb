// Tables, saved models and result folders of Delayed Response Networks: what `ranvier drn` does, as functions.
// All of them throw InputError for bad input.
#pragma once

#include <filesystem>

#include "ranvier/drn.hpp"
#include "ranvier/drn_bits.hpp"
#include "ranvier/output.hpp"

namespace ranvier::drn {

// A table with a header. For training, every column is a feature but the label and those to ignore.
struct DataFile {
  std::filesystem::path path{};
  std::string label{};  // prediction needs none
  std::vector<std::string> ignore{};
};

// Classes are sorted: by value if all are numbers.
Data readData(const DataFile& file);

// Reads the model's features by their names. Labels that the model does not know follow its classes.
Data readData(const DataFile& file, const Model& model);

// A plain model's file holds no sharpness, so it is read with the default.
Classifier readClassifier(const std::filesystem::path& file);
void writeClassifier(const Classifier& classifier, const std::filesystem::path& file);

struct FolderOptions {
  Options options{};
  OutputOptions output{};
  std::uint64_t seed = 1;  // for the summary of work that draws nothing
};

// What a person would want to read first. summary.json in the folder has the figures.
struct Report {
  std::filesystem::path folder;
  std::vector<std::pair<std::string, std::string>> lines;  // each a topic and a text
};

// model.json, and candidates.csv if settings were chosen.
Report trainToFolder(const DataFile& file, const Settings& settings, const FolderOptions& options = {});

// predictions.csv, of each row by the classifier that was trained without its fold.
Report validateToFolder(const DataFile& file, const Settings& settings, std::uint32_t folds,
                        const FolderOptions& options = {});

struct ModelFile {
  std::filesystem::path path{};
  Readout readout = Readout::kSummed;
  std::optional<double> sharpness{};  // instead of the file's
};

// predictions.csv, and energies.csv if asked for.
Report predictToFolder(const ModelFile& model, const DataFile& file, bool withEnergies,
                       const FolderOptions& options = {});

// explanation.svg and responses.csv: each neuron's response to one row. Rows and members count from 1; without a
// member, the one is shown that is surest of the predicted class.
Report explainToFolder(const ModelFile& model, const DataFile& file, std::uint64_t row,
                       std::optional<std::uint32_t> member, const FolderOptions& options = {});

// Each point is the cross-validated accuracy of single models, as a mean over runs with successive seeds.
struct Sweep {
  Settings settings{.tune = false, .members = 1};
  std::vector<double> maxDelays{};  // these and the jitters are in ticks; each list has a default
  std::vector<std::uint32_t> links{};
  std::vector<double> jitters{};
  std::uint32_t folds = 5;
  std::uint32_t runs = 2;
};

// sweep.csv and sweep.svg: accuracy against the maximum delay and the links.
Report sweepToFolder(const DataFile& file, Sweep sweep, const FolderOptions& options = {});

// jitter.csv and jitter.svg: accuracy against the maximum delay and the jitter.
Report jitterToFolder(const DataFile& file, Sweep sweep, const FolderOptions& options = {});

// delays.csv
Report learnBitsToFolder(const std::vector<std::string>& patterns, std::uint32_t maxDelay,
                         const BitOptions& options = {}, const OutputOptions& output = {});

// capacity.csv and capacity.svg
Report capacityToFolder(std::uint32_t maxDelay, const BitOptions& options = {}, const OutputOptions& output = {});

}  // namespace ranvier::drn
