#include "drn/batch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/options.hpp"
#include "base/require.hpp"
#include "drn/checks.hpp"
#include "drn/prediction.hpp"
#include "drn/recipe.hpp"

namespace ranvier::drn {
namespace {

using kernels::u32;
using kernels::u64;

constexpr u32 kInnerFolds = 5;
constexpr u32 kMostInnerSteps = 4000;
constexpr u64 kEnoughHeldOut = 800;  // rows, after which further inner folds are left out

// Brier's score. Unlike the logarithm's, a few confident mistakes do not rule it.
double squaredError(const Data& data, std::span<const u32> rows, const Prediction& prediction) {
  const u64 classes = data.classes.size();
  double sum = 0;
  for (u64 i = 0; i < rows.size(); ++i) {
    for (u64 c = 0; c < classes; ++c) {
      const double error = prediction.probabilities[i * classes + c] - (c == data.labels[rows[i]] ? 1 : 0);
      sum += error * error;
    }
  }
  return sum;
}

void addFacts(Facts& facts, const Job& job, const std::string& suffix) {
  const Settings& given = job.settings;
  const auto add = [&](const char* name, const auto& value) { facts.add(name + suffix, value); };
  add("method", nameOfChoice(given.method, kMethodNames));
  add("neurons", given.neurons);
  add("links", given.links);
  add("width", given.width);
  add("offset", given.offset);
  add("max_delay", given.maxDelay);
  add("spread", given.spread);
  add("sharpness", given.sharpness);
  add("dropout", given.dropout);
  add("tuning", given.tune);
  add("steps", given.steps);
  add("rate", given.rate);
  add("batch", given.batch);
  add("members", given.members);
  add("seed", given.seed);
  facts.addDigest("the choice of rows" + suffix, job.rows);
}

FullSettings onInnerFolds(FullSettings settings) {
  settings.steps = std::min(settings.steps, kMostInnerSteps);
  return settings;
}

// Puts the best first. Where held-out rows cannot be told from the others, as in parity, the inner folds say nothing.
FullSettings winner(const FullSettings& recipe, std::span<Candidate> candidates, u64 classes) {
  std::ranges::sort(candidates, {}, [](const Candidate& each) {
    return std::tuple(each.loss, each.settings.spread, each.settings.sharpness, each.settings.dropout);
  });
  const bool beatsChance = !candidates.empty() && candidates[0].accuracy * static_cast<double>(classes) > 1;
  return beatsChance ? candidates[0].settings : recipe;
}

}  // namespace

std::vector<u32> stratifiedFolds(std::span<const u32> labels, u32 folds) {
  requireWithin("folds", folds, 2, 1000);
  std::map<u32, u32> seen;
  std::vector<u32> result(labels.size());
  std::ranges::transform(labels, result.begin(), [&](u32 label) { return seen[label]++ % folds; });
  return result;
}

std::vector<Split> splitsOf(const Data& data, std::span<const u32> rows, u32 folds) {
  std::vector<u32> labels(rows.size());
  std::ranges::transform(rows, labels.begin(), [&](u32 row) { return data.labels[row]; });
  const std::vector<u32> foldOf = stratifiedFolds(labels, folds);
  std::vector<Split> splits(folds);
  for (u32 fold = 0; fold < folds; ++fold) {
    for (u64 i = 0; i < rows.size(); ++i) {
      (foldOf[i] == fold ? splits[fold].heldOut : splits[fold].training).push_back(rows[i]);
    }
  }
  return splits;
}

Batch::Batch(const Data& data, std::span<const Job> jobs) : data_(data) {
  workload_.facts.addDigest("the data", data.features, data.values, data.classes, data.labels);
  for (const Job& job : jobs) {
    addFacts(workload_.facts, job, jobs.size() > 1 ? fmt::format(" of job {}", plans_.size()) : "");
    Rows& rows = rowsOf(job);
    const Plan& plan = plans_.emplace_back(Plan{&rows, candidatesFor(job.settings, data, rows.all.rows.size())});
    workload_.add(data, {plan.candidates[0], &rows.all, 0}, job.settings.members);
    if (plan.candidates.size() == 1) continue;
    if (rows.folds.empty()) addInnerFolds(rows);
    for (const FullSettings& candidate : plan.candidates) {
      workload_.add(data, {onInnerFolds(candidate), &rows.all, 0}, rows.folds.size());
    }
  }
}

Batch::Rows& Batch::rowsOf(const Job& job) {
  if (const auto known = rows_.find(job.rows); known != rows_.end()) return known->second;
  for (const u32 row : job.rows) requireWithin("a job's row", row, 0, static_cast<double>(data_.rows() - 1));
  return rows_.emplace(job.rows, Rows{Subset(data_, job.rows.empty() ? allRows(data_) : job.rows), {}}).first->second;
}

void Batch::addInnerFolds(Rows& rows) const {
  u64 heldOut = 0;
  for (Split& split : splitsOf(data_, rows.all.rows, kInnerFolds)) {
    if (heldOut >= kEnoughHeldOut || split.training.empty() || split.heldOut.empty()) return;
    heldOut += split.heldOut.size();
    rows.folds.push_back({Subset(data_, std::move(split.training)), std::move(split.heldOut)});
  }
}

std::vector<std::vector<Candidate>> Batch::tryCandidates(Session& session) const {
  struct Trial {
    Candidate* candidate;
    const InnerFold* fold;
    double share;  // of the result that one row has
  };
  std::vector<std::vector<Candidate>> results(plans_.size());
  std::vector<Trial> trials;
  std::vector<FitPlan> fits;
  for (u64 job = 0; job < plans_.size(); ++job) {
    const auto& [rows, candidates] = plans_[job];
    if (candidates.size() == 1 || rows->folds.empty()) continue;
    double heldOut = 0;
    for (const InnerFold& fold : rows->folds) heldOut += static_cast<double>(fold.heldOut.size());
    results[job].reserve(candidates.size());
    for (const FullSettings& settings : candidates) {
      Candidate& candidate = results[job].emplace_back(Candidate{settings});
      for (u32 fold = 0; fold < rows->folds.size(); ++fold) {
        trials.push_back({&candidate, &rows->folds[fold], 1 / heldOut});
        fits.push_back({onInnerFolds(settings), &rows->folds[fold].training, kMostMembers + fold});
      }
    }
  }
  std::vector<Model> models = session.fit(fits);
  std::vector<Classifier> classifiers(models.size());
  std::vector<Exam> exams;
  for (u64 i = 0; i < models.size(); ++i) {
    classifiers[i].members.push_back(std::move(models[i]));
    classifiers[i].sharpness = fits[i].settings.sharpness;
    exams.push_back({&classifiers[i], trials[i].fold->heldOut});
  }
  predictEach(session, exams, Readout::kIntegrated, [&](u64 i, const Prediction& prediction) {
    trials[i].candidate->accuracy +=
        trials[i].share * static_cast<double>(countRight(data_, exams[i].rows, prediction));
    trials[i].candidate->loss += trials[i].share * squaredError(data_, exams[i].rows, prediction);
  });
  return results;
}

std::vector<Trained> Batch::train(Session& session) const {
  std::vector<std::vector<Candidate>> candidates = tryCandidates(session);
  std::vector<Trained> results;
  std::vector<FitPlan> fits;
  for (u64 job = 0; job < plans_.size(); ++job) {
    const FullSettings settings = winner(plans_[job].candidates[0], candidates[job], data_.classes.size());
    // A plain model's file has no place for a sharpness that was tuned.
    const bool plain = settings.members == 1 && settings.sharpness == plans_[job].candidates[0].sharpness;
    results.push_back({{{}, settings.sharpness, plain}, settings, std::move(candidates[job])});
    for (u32 member = 0; member < settings.members; ++member) {
      fits.push_back({settings, &plans_[job].rows->all, member});
    }
  }
  std::vector<Model> models = session.fit(fits);
  auto next = std::make_move_iterator(models.begin());
  for (Trained& result : results) {
    result.classifier.members.assign(next, next + result.settings.members);
    next += result.settings.members;
  }
  return results;
}

std::vector<Trained> trainEach(const Data& data, std::span<const Job> jobs, const Options& options) {
  checkLabelled(data);
  const Batch batch(data, jobs);
  std::vector<Trained> results;
  Session::run(data, options, batch.workload(), [&](Session& session) { results = batch.train(session); });
  return results;
}

Trained train(const Data& data, const Settings& settings, const Options& options) {
  return std::move(trainEach(data, std::array{Job{settings}}, options)[0]);
}

}  // namespace ranvier::drn
