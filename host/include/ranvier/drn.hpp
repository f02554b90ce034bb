// Delayed Response Networks: classifiers in which only delays are trained. Times are in ticks.
// The same data, settings and seed give the same model on every device and with any number of threads.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ranvier/checkpoint.hpp"
#include "ranvier/simulation.hpp"

namespace ranvier::drn {

struct Data {
  std::vector<std::string> features{};
  std::vector<double> values{};  // by row and feature
  std::vector<std::string> classes{};
  std::vector<std::uint32_t> labels{};  // each row's class; prediction needs none

  std::size_t rows() const { return features.empty() ? 0 : values.size() / features.size(); }
};

enum class Method : std::uint8_t { kGradient, kEvolve };

// Whether a neuron's squared response is summed over whole ticks, or integrated.
enum class Readout : std::uint8_t { kSummed, kIntegrated };

struct Settings {
  Method method = Method::kGradient;
  std::uint32_t neurons = 4;         // for each class
  std::uint32_t links = 4;           // from each input to each neuron
  double width = 1;                  // of the pulse
  std::optional<double> offset{};    // of its lobes; by default the width
  std::optional<double> maxDelay{};  // by default 12 widths

  // Those of these that are left open are chosen on inner folds if `tune` is set, and otherwise follow a recipe.
  std::optional<double> spread{};  // the time over which a feature's values fire
  std::optional<double> sharpness{};
  std::optional<double> dropout{};
  bool tune = true;

  std::optional<std::uint32_t> steps{};  // by default 2,000, and more for many rows
  std::optional<double> rate{};
  std::uint32_t batch = 32;
  std::uint32_t members = 8;  // of the ensemble
  std::uint64_t seed = 1;
};

// Settings with nothing left open.
struct FullSettings {
  Method method;
  std::uint32_t neurons;
  std::uint32_t links;
  double width;
  double offset;
  double maxDelay;
  double spread;
  double sharpness;
  double dropout;
  std::uint32_t steps;
  double rate;
  std::uint32_t batch;
  std::uint32_t members;
  std::uint64_t seed;
};

// One network. Nothing in it is fitted but the delays, and the training range of each feature.
struct Model {
  std::vector<std::string> features{};
  std::vector<double> low{};
  std::vector<double> high{};
  std::vector<std::string> classes{};
  double width = 1;
  double offset = 1;
  double spread = 6;
  double maxDelay = 12;
  std::uint32_t neurons = 1;
  std::uint32_t links = 1;
  std::vector<float> delays{};  // by class, neuron, input and link; the last input is the reference

  bool operator==(const Model&) const = default;
};

// An ensemble names the class with the highest mean probability, and a plain model that of its loudest neuron.
struct Classifier {
  std::vector<Model> members{};
  double sharpness = 4;
  bool plain = false;

  bool operator==(const Classifier&) const = default;
};

// Where a call did its work, and how long that took.
struct Usage {
  Device device = Device::kCpu;
  std::string description;
  double seconds = 0;
  std::uint64_t fits = 0;
};

class Interrupted : public Error {
 public:
  explicit Interrupted(const std::string& more = "") : Error("the training was interrupted" + more) {}
};

struct Options {
  SimulationOptions hardware{};
  // Called often during training, on the caller's thread, with the share that is done. If it returns false, the call
  // throws Interrupted.
  std::function<bool(double)> progress{};
  Usage* usage = nullptr;  // is filled in
  CheckpointOptions checkpoint{};
};

// Settings that were tried, with their results on the inner folds.
struct Candidate {
  FullSettings settings;
  double accuracy = 0;
  double loss = 0;  // Brier's score
};

struct Trained {
  Classifier classifier;
  FullSettings settings{};
  std::vector<Candidate> candidates;  // from the least loss up
};

struct Job {
  Settings settings{};
  std::vector<std::uint32_t> rows{};  // to train on; none stands for all
};

// All of these throw InputError for bad data or settings, and MemoryError.
Trained train(const Data& data, const Settings& settings = {}, const Options& options = {});

// Trains side by side in one batch, and gives what `train` would for each job's rows.
std::vector<Trained> trainEach(const Data& data, std::span<const Job> jobs, const Options& options = {});

struct Prediction {
  std::vector<std::uint32_t> classes;  // of each row, counted as in the classifier
  std::vector<double> probabilities;   // by row and class
};

// The data must have the classifier's features, in its order.
Prediction predict(const Classifier& classifier, const Data& data, Readout readout = Readout::kSummed,
                   const Options& options = {});

// By row, class and neuron.
std::vector<double> energies(const Model& model, const Data& data, Readout readout = Readout::kSummed,
                             const Options& options = {});

// Each neuron's response to one row at the given times, by class, neuron and time.
std::vector<double> responses(const Model& model, std::span<const double> row, std::span<const double> times);

// The k-th row of each class is in fold k mod `folds`.
std::vector<std::uint32_t> stratifiedFolds(std::span<const std::uint32_t> labels, std::uint32_t folds);

struct Validation {
  Prediction prediction;  // of each row, by a classifier that was trained without its fold
  double accuracy = 0;
  std::vector<FullSettings> settings;  // that were chosen in each fold
};

// Cross-validates each of the settings, all in one batch. Tuning sees only the rows that a classifier is trained on.
std::vector<Validation> crossValidate(const Data& data, std::span<const Settings> settings, std::uint32_t folds = 5,
                                      const Options& options = {});

// The cross-validated accuracy when, after training, every delay moves by normal noise: by settings, and then by the
// noise's standard deviation.
std::vector<std::vector<double>> accuracyWithJitter(const Data& data, std::span<const Settings> settings,
                                                    std::span<const double> jitters, std::uint32_t folds = 5,
                                                    const Options& options = {});

}  // namespace ranvier::drn
