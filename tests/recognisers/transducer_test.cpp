#include "ranvier/transducer.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/recognisers.hpp"
#include "transducer/passes.hpp"
#include "transducer/reading.hpp"

namespace ranvier::test {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::ThrowsMessage;
using State = Transducer::State;

// Without the long stream that measures fidelity.
bool isEquivalent(const Recogniser& recogniser) {
  using namespace recognisers;
  const Problem problem(recogniser.pattern, recogniser.conditions);
  Observer observer(problem, problem.lower(recogniser), 1, passesFor(chooseHost({})));
  return Reading(observer, false).equivalent();
}

void expectRightAnswers(const Recogniser& recogniser, const std::string& letters, std::size_t first) {
  const Hearing hearing = recognise(recogniser, letters);
  for (std::size_t i = first; i < letters.size(); ++i) {
    const bool wanted = endsInMatch(letters.substr(0, i + 1), recogniser.pattern);
    ASSERT_EQ(hearing.windows[i].matches, wanted);
    ASSERT_EQ(hearing.windows[i].fired, wanted) << recogniser.pattern << " at letter " << i << " of " << letters;
  }
}

TEST(Transducers, OfAChampionHaveTheFourStatesOfAbc) {
  const Transducer transducer = extractTransducer(championOfAbc());
  EXPECT_TRUE(transducer.equivalent());
  EXPECT_FALSE(transducer.usesLetters);
  ASSERT_THAT(transducer.states, ElementsAre(Field(&State::name, "start"), Field(&State::name, "hA"),
                                             Field(&State::name, "hAB"), Field(&State::name, "hABC")));
  EXPECT_THAT(transducer.states[2].next, ElementsAre(1, 0, 3));
  EXPECT_TRUE(transducer.states[3].spiking);
  EXPECT_EQ(transducer.states[2].markText(), "{}");
  EXPECT_GT(transducer.fidelity, 0.999);
  EXPECT_GT(transducer.stateFidelity, 0.99);
}

TEST(Transducers, ComeFromTheSpikingAndNotFromThePattern) {
  Recogniser mislabelled = championOfAbc();
  mislabelled.pattern = "AB+C";
  const Transducer transducer = extractTransducer(mislabelled);
  EXPECT_FALSE(transducer.equivalent());
  EXPECT_EQ(transducer.states.size(), 4);
  const auto found = transducer.counterexample.value_or(Transducer::Counterexample{});
  EXPECT_EQ(found.word, "ABBC");
  EXPECT_TRUE(found.matches);
  EXPECT_EQ(found.confirmed, found.replays);
}

// The memory is a spike under way, which no interneuron shows.
TEST(Transducers, UseTheLastLettersWhereTheSpikingHidesState) {
  const Recogniser delayLine{
      "AB", {.silence = {40, 40}, .noise = 0}, {"out"}, "out", {{"A", "out", 2.4, 47}, {"B", "out", 2.4, 1}}};
  const Transducer transducer = extractTransducer(delayLine);
  EXPECT_TRUE(transducer.usesLetters);
  EXPECT_TRUE(transducer.equivalent());
}

TEST(Transducers, ReachTransitionsThatAHardStreamMisses) {
  Recogniser compiled = compileExpression("ABCDEFGHABCD");
  EXPECT_EQ(compiled.neurons.size(), 2 * 12 + 2);
  EXPECT_TRUE(isEquivalent(compiled));
  compiled.connections.push_back({"gate7H", "out", 50});
  EXPECT_FALSE(isEquivalent(compiled));
}

TEST(Transducers, StartFromRestWhereTheStartNeverRecurs) {
  EXPECT_TRUE(isEquivalent(compileExpression("(A|B)(A|B)", {.alphabet = "AB"})));
}

TEST(Composing, AnyExpressionGivesTheRightAnswersFromTheFirstLetter) {
  std::mt19937 random(1);
  for (int i = 0; i < 25; ++i) {
    const std::string expression = randomExpression(random);
    expectRightAnswers(compileExpression(expression, {.noise = 0}), randomLetters(random, 60), 0);
  }
}

TEST(Composing, AUnionFiresWhenEitherPartDoes) {
  Recogniser mirrored = championOfAbc();
  mirrored.pattern = "CBA";
  for (auto& connection : mirrored.connections) {
    if (connection.from == "A" || connection.from == "C") connection.from[0] ^= 'A' ^ 'C';
  }
  const Recogniser both = unite(std::vector{championOfAbc(), mirrored});
  EXPECT_EQ(both.pattern, "ABC|CBA");
  std::mt19937 random(1);
  expectRightAnswers(both, randomLetters(random, 400), kSettlingLetters);

  mirrored.conditions.alphabet = "ABCD";
  EXPECT_THAT([&] { unite(std::vector{championOfAbc(), mirrored}); },
              ThrowsMessage<InputError>(HasSubstr("the same letters")));
}

TEST(Scores, CountMatchesAsOftenAsTheStreamsHoldThem) {
  Recogniser deaf = championOfAbc();
  deaf.connections.clear();
  const Score uniform = score(deaf, {.hard = false, .noise = 0, .letters = 27'000});
  EXPECT_NEAR(uniform.matches, 1000, 120);
  EXPECT_EQ(uniform.misses, uniform.matches);
  EXPECT_EQ(uniform.falseAlarms, 0);
  EXPECT_NEAR(score(deaf, {.noise = 0, .letters = 27'000}).matches, 3700, 300);
}

}  // namespace
}  // namespace ranvier::test
