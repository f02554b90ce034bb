#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "drn/examples.hpp"
#include "ranvier/drn_bits.hpp"

namespace ranvier::drn::test {
namespace {

using u32 = std::uint32_t;

u32 linkCount(const std::vector<u32>& layers) {
  u32 count = 0;
  for (std::size_t i = 1; i < layers.size(); ++i) count += layers[i - 1] * layers[i];
  return count;
}

// Every start of a pattern that any choice of delays gives.
std::set<std::string> allStarts(const std::vector<u32>& layers, u32 maxDelay, u32 length) {
  std::set<std::string> whole;
  BitNetwork network{layers, std::vector<u32>(linkCount(layers), 1)};
  for (auto digit = network.delays.begin(); digit != network.delays.end();) {
    whole.insert(patternsOf(network, length)[0]);
    for (digit = network.delays.begin(); digit != network.delays.end() && ++*digit > maxDelay; ++digit) *digit = 1;
  }
  std::set<std::string> starts;
  for (const std::string& pattern : whole) {
    for (u32 bits = 0; bits <= length; ++bits) starts.insert(pattern.substr(0, bits));
  }
  return starts;
}

TEST(BitNetwork, EachPathPutsOnePulseAtTheSumOfItsDelays) {
  EXPECT_THAT(patternsOf({{2, 2, 1}, {1, 3, 2, 2, 1, 5}}, 8), testing::ElementsAre("10100100"));
  EXPECT_EQ(patternsOf({{1, 1, 1, 2}, {64, 60, 1, 3}}, 128)[1].find('1'), 124);
}

TEST(BitNetwork, LearningAndCapacityAgreeWithTryingAllDelays) {
  using Case = std::pair<std::vector<u32>, u32>;
  for (const auto& [layers, maxDelay] :
       {Case{{2, 3, 1}, 3}, {{2, 2, 1}, 5}, {{3, 1, 1}, 5}, {{1, 3, 1}, 4}, {{3, 1}, 6}, {{2, 2, 1}, 1}}) {
    const auto length = static_cast<u32>((layers.size() - 1) * (maxDelay - 1) + 1);
    const std::set<std::string> starts = allStarts(layers, maxDelay, length + 1);
    double sum = 0;
    u32 least = length;
    for (u32 target = 0; target < 2U << length; ++target) {
      std::string pattern;
      for (u32 tick = 0; tick <= length; ++tick) pattern += (target >> tick & 1) != 0 ? '1' : '0';
      u32 best = length + 1;
      while (!starts.contains(pattern.substr(0, best))) --best;
      const LearntBits learnt = learnBits({pattern}, maxDelay, {layers});
      ASSERT_EQ(learnt.bits, best) << pattern;
      ASSERT_EQ(patternsOf(learnt.network, length + 1)[0].substr(0, best), pattern.substr(0, best));
      ASSERT_LE(std::ranges::max(learnt.network.delays), maxDelay);
      sum += std::min(best, length);
      least = std::min(least, best);
    }
    const Capacity found = capacity(maxDelay, {layers}).back();
    EXPECT_DOUBLE_EQ(found.averageBits, sum / (2U << length));
    EXPECT_EQ(found.minimumBits, least);
    EXPECT_EQ(found.patterns, std::to_string(std::ranges::count(starts, length, &std::string::size)));
  }
}

TEST(BitNetwork, SixPathsHoldThirteenBitsOnAverageHoweverLongTheDelays) {
  EXPECT_NEAR(capacity(40).back().averageBits, 13, 1e-6);
}

TEST(BitNetwork, TheSearchFindsWhatAnotherDeepNetworkGivesWithAnyThreads) {
  Random random(1);
  for (const std::vector<u32>& layers : {std::vector<u32>{2, 2, 2, 1}, {1, 3, 3, 1}, {2, 3, 2}}) {
    BitNetwork teacher{layers, std::vector<u32>(linkCount(layers))};
    for (u32& delay : teacher.delays) delay = pick(random, 1, 8);
    const std::vector<std::string> patterns = patternsOf(teacher, 22);
    const LearntBits learnt = learnBits(patterns, 8, {layers, 1, {.threads = 1}});
    EXPECT_EQ(learnt.bits, 22);
    EXPECT_EQ(patternsOf(learnt.network, 22), patterns);
    EXPECT_EQ(learnBits(patterns, 8, {layers, 1, {.threads = 3}}).network.delays, learnt.network.delays);
  }
}

TEST(BitNetwork, BadPatternsAndLayersAreRefused) {
  EXPECT_THROW(learnBits({"012"}, 4), InputError);
  EXPECT_THROW(learnBits({std::string(129, '0')}, 4), InputError);
  EXPECT_THROW(learnBits({"01", "10"}, 4), InputError);
  EXPECT_THROW(learnBits({"01", "1"}, 4, {{2, 2}}), InputError);
  EXPECT_THROW(capacity(4, {{2, 0, 1}}), InputError);
  EXPECT_THROW(capacity(65), InputError);
}

}  // namespace
}  // namespace ranvier::drn::test
