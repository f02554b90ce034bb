#include "ranvier/evolve.hpp"

#include <algorithm>

#include "ranvier/transducer.hpp"
#include "support/devices.hpp"
#include "support/recognisers.hpp"

namespace ranvier::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Outcome = EvolvedRun::Outcome;

// A few generations.
EvolveOptions brief(std::vector<std::string> patterns, std::uint32_t runs) {
  return {.patterns = std::move(patterns),
          .runs = runs,
          .mostSteps = 5e5,
          .simulation = {.device = Device::kCpu, .threads = 1}};
}

ON_EVERY_DEVICE(Evolving);

TEST_P(Evolving, GivesTheSameRunsWithAnyThreads) {
  EvolveOptions options = brief({"AB", "B"}, 1);
  const Evolution wanted = evolve(options);
  options.simulation = {.device = GetParam(), .threads = 3};
  const Evolution evolution = evolve(options);
  EXPECT_EQ(evolution.device, GetParam());
  EXPECT_GT(wanted.runs[0][0].history.size(), 1);
  EXPECT_TRUE(evolution.runs == wanted.runs);
}

TEST(Evolution, KeepsTheCutsThatDidNoHarmWhenOneDid) {
  const EvolvedRun run = evolve({.patterns = {"A(B|C)*D"}, .seed = 2}).runs[0][0];
  ASSERT_EQ(run.outcome, Outcome::kPerfect);
  EXPECT_LT(run.best.connections.size(), 20);
}

TEST(Evolution, AChampionIsRightFromTheFirstLetter) {
  const Recogniser champion = evolve({.patterns = {"ABC"}}).runs[0][0].best;
  for (const std::string letters : {"C", "CABC", "BCABC", "ABCC"}) {
    const Hearing hearing = recognise(champion, letters);
    ASSERT_EQ(hearing.windows.size(), letters.size());
    for (const Hearing::Window& window : hearing.windows) EXPECT_EQ(window.fired, window.matches) << letters;
  }
}

TEST(Evolution, FindsAPrunedRecogniserThatTheSimulatorConfirms) {
  const EvolvedRun run = evolve({.patterns = {"AB"}}).runs[0][0];
  ASSERT_EQ(run.outcome, Outcome::kPerfect);
  EXPECT_EQ(run.scores.size(), 4);
  EXPECT_LT(run.best.connections.size(), run.history.front().connections);
  EXPECT_TRUE(extractTransducer(run.best, 7).equivalent());

  std::mt19937 random(1);
  const std::string letters = randomLetters(random, 300);
  const Hearing hearing = recognise(run.best, letters);
  for (std::size_t i = 1; i < letters.size(); ++i) {
    ASSERT_EQ(hearing.windows[i].fired, letters.substr(i - 1, 2) == "AB") << i;
  }
}

TEST(Evolution, OfOneRunDoesNotDependOnTheRestOfItsBatch) {
  const Evolution many = evolve(brief({"BA", "AB"}, 2));
  EXPECT_TRUE(many.runs[1][0] == evolve(brief({"AB"}, 1)).runs[0][0]);
  EXPECT_FALSE(many.runs[1][0] == many.runs[1][1]);
}

TEST(Evolution, ThatRunsOutOfStepsFailsAndKeepsItsBest) {
  const EvolvedRun run = evolve(brief({"ABCAB"}, 1)).runs[0][0];
  EXPECT_EQ(run.outcome, Outcome::kFailed);
  EXPECT_EQ(run.best.pattern, "ABCAB");
  EXPECT_GT(run.scores.at(0).errors(), 0);
  EXPECT_GT(score(run.best, {.letters = 1000}).errors(), 0);
}

TEST(Evolution, KeepsTheBestSoFarWhenInterrupted) {
  EvolveOptions options = brief({"ABC"}, 5);
  options.mostSteps = 1e10;
  int calls = 0;
  options.progress = [&](const EvolveProgress& progress) { return progress.runs == 5 && ++calls < 3; };
  const Evolution evolution = evolve(options);
  EXPECT_TRUE(evolution.interrupted);
  ASSERT_EQ(evolution.runs[0].size(), 1);
  EXPECT_EQ(evolution.runs[0][0].outcome, Outcome::kInterrupted);
  EXPECT_EQ(evolution.runs[0][0].history.size(), 3);
}

TEST(Evolution, OfDelaysUsesTheirWholeRange) {
  EvolveOptions options = brief({"ABC"}, 1);
  options.longestDelay = 4;
  std::vector<double> delays;
  const Evolution evolution = evolve(options);
  for (const auto& connection : evolution.runs[0][0].best.connections) delays.push_back(connection.delay);
  EXPECT_EQ(std::ranges::min(delays), 1);
  EXPECT_GT(std::ranges::max(delays), 1);
  EXPECT_LE(std::ranges::max(delays), 4);
}

TEST(Evolution, OfAModuleLeavesTheFrozenNetworkAsItIs) {
  EvolveOptions options = brief({"ABCD"}, 1);
  const Recogniser frozen = options.extend.emplace(championOfAbc());
  const Recogniser grown = evolve(options).runs[0][0].best;
  EXPECT_EQ(grown.conditions.alphabet, "ABCD");
  EXPECT_THAT(grown.neurons, ElementsAre("n1", "n2", "n3", "out1", "n4", "n5", "n6", "out"));
  for (std::size_t i = 0; i < grown.connections.size(); ++i) {
    if (i < frozen.connections.size()) {
      Recogniser::Connection wanted = frozen.connections[i];
      if (wanted.to == "out") wanted.to = "out1";
      EXPECT_EQ(grown.connections[i], wanted);
    } else {
      EXPECT_THAT(grown.connections[i].to, testing::AnyOf("n4", "n5", "n6", "out"));
    }
  }
}

TEST(Evolution, RefusesWhatItCannotDo) {
  const auto expectRefused = [](const EvolveOptions& options, const std::string& cause) {
    EXPECT_THAT([&] { evolve(options); }, ThrowsMessage<Error>(HasSubstr(cause)));
  };
  expectRefused({}, "a pattern is needed");
  expectRefused({.patterns = {"ABCABCABCABCABCABC"}}, "18 states to remember");
  expectRefused({.patterns = {"AB"}, .conditions = {.silence = {9, 8}}}, "the shortest silence, 9 ms, is longer");
  expectRefused({.patterns = {"AB"}, .longestDelay = 33}, "from 1 to 32 steps");
  expectRefused({.patterns = {"AB"}, .conditions = {.signal = 4}, .extend = championOfAbc()}, "must agree in signal");
  expectRefused({.patterns = {"AB"}, .simulation = {.memoryLimit = 1000}}, "but the memory limit is");
}

}  // namespace
}  // namespace ranvier::test
