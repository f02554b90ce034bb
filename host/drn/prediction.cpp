#include "drn/prediction.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "drn/checks.hpp"
#include "ranvier/error.hpp"

namespace ranvier::drn {
namespace {

using namespace kernels;

// Adds one member's share of the probabilities of one row.
void addProbabilities(const Classifier& classifier, std::span<const float> loudness, std::span<double> probabilities,
                      std::vector<double>& odds) {
  const double loudest = std::ranges::max(loudness);
  odds.resize(loudness.size());
  for (u64 n = 0; n < odds.size(); ++n) odds[n] = math::exp(classifier.sharpness * (loudness[n] - loudest));
  double total = 0;
  for (const double term : odds) total += term;
  const double scale = 1 / (total * static_cast<double>(classifier.members.size()));
  const u64 size = odds.size() / probabilities.size();
  for (u64 c = 0; c < probabilities.size(); ++c) {
    for (u64 n = c * size; n < (c + 1) * size; ++n) probabilities[c] += odds[n] * scale;
  }
}

u32 firstLargest(const auto& values) { return static_cast<u32>(std::ranges::max_element(values) - values.begin()); }

void checkFeatures(const Model& model, const Data& data) {
  checkValues(data);
  const auto [wanted, given] = std::ranges::mismatch(model.features, data.features);
  if (wanted != model.features.end()) {
    throw InputError(fmt::format("column {} must be the model's feature {}", wanted - model.features.begin() + 1,
                                 inQuotes(*wanted)));
  }
  if (given != data.features.end()) throw InputError(fmt::format("the model has no feature {}", inQuotes(*given)));
}

}  // namespace

void predictEach(Session& session, std::span<const Exam> exams, Readout readout,
                 const std::function<void(std::size_t, Prediction&)>& take) {
  std::vector<Question> questions;
  std::vector<u64> examOf;
  for (u64 exam = 0; exam < exams.size(); ++exam) {
    for (const Model& member : exams[exam].classifier->members) questions.push_back({&member, exams[exam].rows});
    examOf.resize(questions.size(), exam);
  }
  Prediction prediction;
  std::vector<double> odds;
  session.ask(questions, readout, [&](u64 question, u64 row, std::span<const float> loudness) {
    const auto& [classifier, rows] = exams[examOf[question]];
    const Model& member = *questions[question].model;
    const u64 classes = member.classes.size();
    if (row == 0 && &member == &classifier->members.front()) {
      prediction = {std::vector<u32>(rows.size()), std::vector<double>(rows.size() * classes)};
    }
    for (; !loudness.empty(); loudness = loudness.subspan(classes * member.neurons), ++row) {
      const std::span<const float> ofRow = loudness.first(classes * member.neurons);
      const std::span<double> probabilities(&prediction.probabilities[row * classes], classes);
      addProbabilities(*classifier, ofRow, probabilities, odds);
      prediction.classes[row] = classifier->plain ? firstLargest(ofRow) / member.neurons : firstLargest(probabilities);
    }
    if (row == rows.size() && &member == &classifier->members.back()) take(examOf[question], prediction);
  });
}

u64 countRight(const Data& data, std::span<const u32> rows, const Prediction& prediction) {
  u64 right = 0;
  for (u64 i = 0; i < rows.size(); ++i) right += prediction.classes[i] == data.labels[rows[i]] ? 1 : 0;
  return right;
}

Prediction predict(const Classifier& classifier, const Data& data, Readout readout, const Options& options) {
  check(classifier);
  checkFeatures(classifier.members[0], data);
  Workload workload;
  for (const Model& member : classifier.members) workload.add(member, data.rows());
  const std::vector<u32> rows = allRows(data);
  Prediction result;
  Session::run(data, options, workload, [&](Session& session) {
    predictEach(session, std::array{Exam{&classifier, rows}}, readout,
                [&](u64 /*exam*/, Prediction& prediction) { result = std::move(prediction); });
  });
  return result;
}

std::vector<double> energies(const Model& model, const Data& data, Readout readout, const Options& options) {
  check(model);
  checkFeatures(model, data);
  Workload workload;
  workload.add(model, data.rows());
  const std::vector<u32> rows = allRows(data);
  const u64 neurons = model.classes.size() * model.neurons;
  const double unit = energyUnit(model);
  std::vector<double> result(rows.size() * neurons);
  Session::run(data, options, workload, [&](Session& session) {
    session.ask(std::array{Question{&model, rows}}, readout,
                [&](u64 /*question*/, u64 row, std::span<const float> loudness) {
                  std::ranges::transform(loudness, &result[row * neurons], [&](float value) { return value * unit; });
                });
  });
  return result;
}

std::vector<double> responses(const Model& model, std::span<const double> row, std::span<const double> times) {
  check(model);
  checkValues({model.features, {row.begin(), row.end()}});
  if (row.size() != model.features.size()) throw InputError("a row needs one value for each of the model's features");
  std::vector<double> onsets;  // for each link of a neuron
  for (u64 i = 0; i <= row.size(); ++i) {
    const double place = i < row.size() ? kernels::drn::placeInRange(row[i], model.low[i], model.high[i]) : 0.5;
    onsets.insert(onsets.end(), model.links, model.spread * place);
  }
  const kernels::drn::Pulse pulse{model.width, model.offset};
  std::vector<double> result;
  std::vector<double> arrivals(onsets.size());
  for (u64 first = 0; first < model.delays.size(); first += onsets.size()) {
    for (u64 link = 0; link < onsets.size(); ++link) arrivals[link] = onsets[link] + model.delays[first + link];
    for (const double time : times) result.push_back(pulse.response(arrivals, time));
  }
  return result;
}

}  // namespace ranvier::drn
