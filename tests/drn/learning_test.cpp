#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include "drn/examples.hpp"

namespace ranvier::drn::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

int runsThatLearn(const Data& data, Settings settings, int runs) {
  std::vector<Job> jobs;
  settings.tune = false;
  settings.members = 1;
  for (; std::ssize(jobs) < runs; ++settings.seed) jobs.push_back({settings});
  return static_cast<int>(std::ranges::count_if(trainEach(data, jobs), [&](const Trained& run) {
    return predict(run.classifier, data).classes == data.labels &&
           predict(run.classifier, data, Readout::kIntegrated).classes == data.labels;
  }));
}

TEST(DrnLearning, OneNeuronForEachClassLearnsXorInEveryRun) {
  EXPECT_EQ(runsThatLearn(parity(2), {.neurons = 1, .steps = 300}, 20), 20);
  EXPECT_EQ(runsThatLearn(parity(2), {.method = Method::kEvolve, .neurons = 1, .steps = 300}, 5), 5);
}

TEST(DrnLearning, ParityOfThreeBitsNeedsMoreNeurons) {
  EXPECT_EQ(runsThatLearn(parity(3), {.neurons = 1, .steps = 300}, 2), 0);
  EXPECT_EQ(runsThatLearn(parity(3), {.neurons = 4, .steps = 300}, 2), 2);
}

TEST(DrnLearning, WithoutDelaysAllClassesAreEquallyLikely) {
  const Data data = parity(2);
  const Prediction prediction = predict(train(data, {.maxDelay = 0, .steps = 5, .members = 1}).classifier, data);
  EXPECT_THAT(prediction.probabilities, testing::Each(0.5));
  EXPECT_THAT(prediction.classes, testing::Each(0));
}

TEST(DrnPrediction, APlainModelGoesByItsLoudestNeuronAndAnEnsembleByProbability) {
  // One neuron of the first class is the loudest, but both of the second are nearly as loud.
  const Model model{{"x"}, {0}, {0}, {"a", "b"}, 1, 1, 6, 12, 2, 1, {0, 0, 0, 3, 0, 0.2F, 0, 0.2F}};
  const Data row{{"x"}, {7}};
  EXPECT_THAT(predict({{model}, 4, true}, row).classes, testing::ElementsAre(0));
  const Prediction together = predict({{model, model}, 4}, row);
  EXPECT_THAT(together.classes, testing::ElementsAre(1));
  EXPECT_NEAR(together.probabilities[0] + together.probabilities[1], 1, 1e-12);
  EXPECT_NEAR(energies(model, row, Readout::kIntegrated)[0], 4 * 2 * std::sqrt(std::numbers::pi) * (1 - std::exp(-1)),
              1e-4);
}

TEST(DrnTuning, TriesOnlyWhatIsLeftOpenAndTrainsTheBest) {
  Random random(1);
  const Data data = clouds(random, 40, 2, 2);
  const Trained trained = train(data, {.neurons = 1, .links = 2, .sharpness = 3, .dropout = 0, .steps = 60});
  ASSERT_GT(trained.candidates.size(), 1);
  for (const Candidate& candidate : trained.candidates) {
    EXPECT_EQ(candidate.settings.sharpness, 3);
    EXPECT_GE(candidate.loss, trained.candidates[0].loss);
  }
  EXPECT_EQ(std::ranges::count(trained.classifier.members, trained.settings.spread, &Model::spread), 8);
  EXPECT_EQ(trained.settings.spread, trained.candidates[0].settings.spread);
  EXPECT_FALSE(trained.classifier.plain);
  EXPECT_NE(trained.classifier.members[0].delays, trained.classifier.members[7].delays);
}

TEST(DrnValidation, FoldsDealEachClassInTurn) {
  EXPECT_THAT(stratifiedFolds(std::vector<std::uint32_t>{7, 7, 1, 7, 1, 7}, 3), testing::ElementsAre(0, 1, 0, 2, 1, 0));
}

TEST(DrnValidation, EachRowIsPredictedByWhatTheOtherFoldsAloneGive) {
  Random random(2);
  const Data data = clouds(random, 60, 2, 3);
  const Settings settings{.neurons = 1, .links = 2, .sharpness = 4, .dropout = 0, .steps = 20, .members = 2};
  const Validation validation = crossValidate(data, std::array{settings}, 3)[0];
  const std::vector<std::uint32_t> folds = stratifiedFolds(data.labels, 3);
  int right = 0;
  for (std::uint32_t fold = 0; fold < 3; ++fold) {
    Data others{.features = data.features, .classes = data.classes};
    for (std::size_t row = 0; row < data.rows(); ++row) {
      if (folds[row] == fold) continue;
      others.values.insert(others.values.end(), {data.values[2 * row], data.values[2 * row + 1]});
      others.labels.push_back(data.labels[row]);
    }
    const Prediction alone = predict(train(others, settings).classifier, data);
    for (std::size_t row = 0; row < data.rows(); ++row) {
      if (folds[row] != fold) continue;
      EXPECT_EQ(validation.prediction.probabilities[3 * row], alone.probabilities[3 * row]);
      right += alone.classes[row] == data.labels[row] ? 1 : 0;
    }
  }
  EXPECT_EQ(validation.accuracy, right / 60.0);
}

TEST(DrnValidation, LargeJitterUndoesTheLearning) {
  Random random(3);
  const Data data = clouds(random, 90, 3, 3);
  const std::array settings{Settings{.neurons = 1, .tune = false, .steps = 150, .members = 1}};
  const std::vector<double> accuracy = accuracyWithJitter(data, settings, std::array{0.0, 0.01, 5.0}, 3)[0];
  EXPECT_EQ(accuracy[0], crossValidate(data, settings, 3)[0].accuracy);
  EXPECT_GT(accuracy[1], 0.9);
  EXPECT_LT(accuracy[2], 0.55);
}

TEST(DrnTraining, StopsWhenTheCallbackSaysSoOrThrows) {
  const Settings endless{.steps = 1'000'000'000};
  double seen = 0;
  const auto untilUnderWay = [&](double share) { return (seen = share) == 0; };
  EXPECT_THROW(train(parity(2), endless, {{Device::kCpu}, untilUnderWay}), Interrupted);
  EXPECT_THAT(seen, testing::AllOf(testing::Gt(0), testing::Lt(1)));
  EXPECT_THROW(train(parity(2), endless, {{Device::kCpu}, [](double) -> bool { throw std::domain_error(""); }}),
               std::domain_error);
}

TEST(DrnTraining, KeepsToTheMemoryLimit) {
  EXPECT_THAT([] { train(parity(2), {.members = 1000}, {{.memoryLimit = 1'000'000}}); },
              ThrowsMessage<MemoryError>(HasSubstr("memory limit")));
}

TEST(DrnTraining, BadDataOrSettingsAreRefusedByName) {
  const auto refusal = [](const std::function<void(Data&, Settings&)>& spoil) -> std::string {
    Data data = parity(2);
    Settings settings;
    spoil(data, settings);
    try {
      crossValidate(data, std::array{settings}, 2);
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  };
  EXPECT_THAT(refusal([](Data& data, auto&) { data.values[5] = NAN; }), HasSubstr("row 3, column \"bit1\""));
  EXPECT_THAT(refusal([](Data& data, auto&) { data.values.pop_back(); }), HasSubstr("7 values"));
  EXPECT_THAT(refusal([](Data& data, auto&) { data.labels = {1, 1, 1, 1}; }), HasSubstr("all of class \"odd\""));
  EXPECT_THAT(refusal([](Data& data, auto&) { data.labels[3] = 2; }), HasSubstr("row 4 has label 2"));
  EXPECT_THAT(refusal([](Data& data, auto&) { data.features[1] = "bit0"; }), HasSubstr("two features"));
  EXPECT_THAT(refusal([](auto&, Settings& settings) { settings.width = 0.5; }), HasSubstr("width"));
  EXPECT_THAT(refusal([](auto&, Settings& settings) { settings.maxDelay = NAN; }), HasSubstr("maximum delay"));
  EXPECT_THAT(refusal([](auto&, Settings& settings) { settings.batch = 40; }), HasSubstr("multiple of 32"));
  EXPECT_THAT([] { crossValidate(parity(2), std::array{Settings{}}); },
              ThrowsMessage<InputError>(HasSubstr("5 folds")));
}

}  // namespace
}  // namespace ranvier::drn::test
