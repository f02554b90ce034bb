#include "transducer/expression.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/recognisers.hpp"

namespace ranvier::test {
namespace {

using namespace recognisers;
using testing::HasSubstr;
using testing::ThrowsMessage;

Automaton automatonOf(const std::string& expression) {
  return idealAutomaton(expression, parseExpression(expression, "ABC"), 3);
}

TEST(Expressions, AcceptWhereverTheCLibraryEndsAMatch) {
  std::mt19937 random(1);
  for (int i = 0; i < 100; ++i) {
    const std::string expression = randomExpression(random);
    const Automaton automaton = automatonOf(expression);
    for (std::size_t length = 1; length <= 20; ++length) {
      const std::string text = randomLetters(random, length);
      ASSERT_EQ(automaton.accepts[automaton.after(toWord(text, "ABC"))], endsInMatch(text, expression))
          << expression << " on " << text;
    }
  }
}

TEST(Expressions, HaveTheLeastNumberOfStates) {
  EXPECT_EQ(automatonOf("ABC").size(), 4);
  EXPECT_EQ(automatonOf("ABC|A(B)C|BABC").size(), 4);
  EXPECT_EQ(automatonOf("A(B|C)*C").size(), 3);
  EXPECT_EQ(automatonOf(std::string(kMostPatternLetters, 'A')).size(), kMostPatternLetters + 1);
}

TEST(Expressions, DifferFirstAtAShortestWord) {
  EXPECT_EQ(shortestDifference(automatonOf("AB+C"), automatonOf("ABB*C")), std::nullopt);
  EXPECT_EQ(shortestDifference(automatonOf("AB+C"), automatonOf("ABB?C")), toWord("ABBBC", "ABC"));
}

TEST(Expressions, WithAFaultAreRefusedByItsCause) {
  std::string exploding = "A";
  for (int i = 0; i < 40; ++i) exploding += "(A|B|C)";
  const std::vector<std::pair<std::string, std::string>> faults{
      {"", "is empty"},
      {"AB(C", "\"(\" at position 3, which is never closed"},
      {"AB)C", "\")\" at position 3, which closes no group"},
      {"*A", "position 1, which has no letter or group before it"},
      {"A**", "position 3, which has no letter or group before it"},
      {"A.C", "\".\" at position 2, which is not a letter"},
      {"AÄ", "\"Ä\" at position 2"},
      {"ABD", "\"D\" at position 3, which is not in the alphabet ABC"},
      {"A*", "matches the empty word"},
      {"AB|", "matches the empty word"},
      {std::string(kMostPatternLetters + 1, 'A'), "more than 256 letters"},
      {std::string(1000, '('), "nested more than 64 deep"},
      {std::string(1'000'000, '|'), "more than 4096 characters"},
      {exploding, "has more than 4096 states"},
  };
  for (const auto& fault : faults) {
    EXPECT_THAT([&] { automatonOf(fault.first); }, ThrowsMessage<InputError>(HasSubstr(fault.second)));
  }
}

TEST(Alphabets, AreABCAndThePatternsLettersUnlessGiven) {
  EXPECT_EQ(alphabetFor("", "AA"), "ABC");
  EXPECT_EQ(alphabetFor("", "Z(E|A)*"), "ABCEZ");
  EXPECT_EQ(alphabetFor("01", "101"), "01");
  EXPECT_THAT([] { alphabetFor("ABA", "A"); }, ThrowsMessage<InputError>(HasSubstr("\"A\" twice")));
  EXPECT_THAT([] { alphabetFor("A,B", "A"); }, ThrowsMessage<InputError>(HasSubstr("\",\", which is not a letter")));
}

}  // namespace
}  // namespace ranvier::test
