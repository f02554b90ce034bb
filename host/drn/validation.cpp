// Cross-validation, of classifiers as they were trained and with jitter in their delays.
#include <fmt/format.h>

#include <algorithm>

#include "base/require.hpp"
#include "drn/batch.hpp"
#include "drn/checks.hpp"
#include "drn/prediction.hpp"

namespace ranvier::drn {
namespace {

using namespace kernels;

// Trains each of the settings without each fold, and calls `examine(session, splits, trained)`.
template <class Examine>
void onFolds(const Data& data, std::span<const Settings> settings, u32 folds, const Options& options, Examine examine) {
  checkLabelled(data);
  const std::vector<Split> splits = splitsOf(data, allRows(data), folds);
  const auto filled = std::ranges::count_if(splits, [](const Split& split) { return !split.heldOut.empty(); });
  if (filled < folds) {
    throw InputError(fmt::format("{} folds need a class with that many rows, but the largest has {}", folds, filled));
  }
  std::vector<Job> jobs;
  for (const Settings& each : settings) {
    for (const Split& split : splits) jobs.push_back({each, split.training});
  }
  const Batch batch(data, jobs);
  Session::run(data, options, batch.workload(),
               [&](Session& session) { examine(session, splits, batch.train(session)); });
}

// Only differences of delays count, so all first grow by whole ticks, and the noise takes none out of range.
Classifier withJitter(Classifier classifier, double jitter, u64 seed, u32 draw) {
  constexpr double kMostDeviations = 5;
  const double margin = std::ceil(kMostDeviations * jitter);
  RandomStream noise(kernels::drn::keyFor(seed, kernels::drn::Draw::kJitter), draw);
  for (Model& member : classifier.members) {
    member.maxDelay += 2 * margin;
    for (float& delay : member.delays) {
      delay =
          static_cast<float>(delay + margin + jitter * std::clamp(noise.normal(), -kMostDeviations, kMostDeviations));
    }
  }
  return classifier;
}

}  // namespace

std::vector<Validation> crossValidate(const Data& data, std::span<const Settings> settings, u32 folds,
                                      const Options& options) {
  std::vector<Validation> results;
  onFolds(data, settings, folds, options,
          [&](Session& session, std::span<const Split> splits, std::span<const Trained> trained) {
            const u64 classes = data.classes.size();
            results.assign(settings.size(),
                           {{std::vector<u32>(data.rows()), std::vector<double>(data.rows() * classes)}, 0, {}});
            std::vector<Exam> exams;
            for (u64 i = 0; i < trained.size(); ++i) {
              exams.push_back({&trained[i].classifier, splits[i % folds].heldOut});
              results[i / folds].settings.push_back(trained[i].settings);
            }
            predictEach(session, exams, Readout::kSummed, [&](u64 exam, const Prediction& part) {
              Prediction& whole = results[exam / folds].prediction;
              const std::span<const u32> rows = exams[exam].rows;
              for (u64 i = 0; i < rows.size(); ++i) {
                whole.classes[rows[i]] = part.classes[i];
                std::copy_n(&part.probabilities[i * classes], classes, &whole.probabilities[rows[i] * classes]);
              }
            });
          });
  const std::vector<u32> rows = allRows(data);
  for (Validation& result : results) {
    result.accuracy = static_cast<double>(countRight(data, rows, result.prediction)) / static_cast<double>(rows.size());
  }
  return results;
}

std::vector<std::vector<double>> accuracyWithJitter(const Data& data, std::span<const Settings> settings,
                                                    std::span<const double> jitters, u32 folds,
                                                    const Options& options) {
  constexpr u32 kDraws = 4;  // of the noise, for each fold
  for (const double jitter : jitters) {
    for (const Settings& each : settings) requireWithin("jitter", jitter, 0, 20 * std::max(each.width, 1.0));
  }
  std::vector<std::vector<double>> results;
  onFolds(data, settings, folds, options,
          [&](Session& session, std::span<const Split> splits, std::span<const Trained> trained) {
            results.assign(settings.size(), {});
            for (u64 each = 0; each < settings.size(); ++each) {
              for (const double jitter : jitters) {
                std::vector<Classifier> moved(u64{kDraws} * folds);
                std::vector<Exam> exams;
                for (u32 draw = 0; draw < moved.size(); ++draw) {
                  moved[draw] =
                      withJitter(trained[each * folds + draw % folds].classifier, jitter, settings[each].seed, draw);
                  exams.push_back({&moved[draw], splits[draw % folds].heldOut});
                }
                u64 right = 0;
                predictEach(session, exams, Readout::kSummed, [&](u64 exam, const Prediction& prediction) {
                  right += countRight(data, exams[exam].rows, prediction);
                });
                results[each].push_back(static_cast<double>(right) / static_cast<double>(kDraws * data.rows()));
              }
            }
          });
  return results;
}

}  // namespace ranvier::drn
