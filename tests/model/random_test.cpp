#include <gtest/gtest.h>

#include <map>
#include <set>

#include "model/distribution.hpp"
#include "model/poisson.hpp"

namespace ranvier::kernels {
namespace {

double logChoose(double n, double k) { return std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1); }

// Pearson's statistic over the values from 0 to `most` that are expected often enough, in standard deviations.
template <class Draw, class Mass>
double misfit(u32 most, Draw draw, Mass mass) {
  constexpr u32 kDraws = 100000;
  std::map<u64, double> seen;
  for (u32 i = 0; i < kDraws; ++i) ++seen[draw(i)];
  double sum = 0;
  double cells = 0;
  for (u32 k = 0; k <= most; ++k) {
    const double expected = kDraws * mass(k);
    if (!(expected >= 5)) continue;
    sum += (seen[k] - expected) * (seen[k] - expected) / expected;
    ++cells;
  }
  return (sum - cells) / std::sqrt(2 * cells);
}

TEST(Random, GivesPhiloxsPublishedAnswer) {
  const RandomBlock block = RandomKey().block(0, 0);
  EXPECT_EQ((std::array{block.a, block.b, block.c, block.d}),
            (std::array<u32, 4>{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
}

TEST(Random, EveryPartOfTheKeyMatters) {
  const RandomKey plain;
  const std::set words{plain.block(0, 0).a,
                       plain.block(1, 0).a,
                       plain.block(0, 1).a,
                       plain.block(0, u64{1} << 32).a,
                       plain.block(0, 0, 1).a,
                       RandomKey{.seed = 1}.block(0, 0).a,
                       RandomKey{.seed = u64{1} << 32}.block(0, 0).a,
                       RandomKey{.purpose = Purpose::kProjectionPairs}.block(0, 0).a,
                       RandomKey{.part = 1}.block(0, 0).a,
                       RandomKey{.trial = 1}.block(0, 0).a};
  EXPECT_EQ(words.size(), 10);
}

TEST(Random, PermutationsAreCompleteAndTheirPairsEven) {
  for (const u32 size : {1, 2, 5, 64, 65, 1000}) {
    RandomStream stream({}, size);
    const RandomPermutation order(stream, size);
    std::set<u32> values;
    for (u32 i = 0; i < size; ++i) values.insert(order[i]);
    EXPECT_EQ(values.size(), size);
    EXPECT_EQ(*values.rbegin(), size - 1);
  }
  for (const u32 size : {5, 40, 100}) {
    const auto firstPair = [&](u32 i) {
      RandomStream stream({}, i);
      const RandomPermutation order(stream, size);
      return order[0] * size + order[1];
    };
    const auto mass = [&](u32 k) { return k / size == k % size ? 0 : 1.0 / size / (size - 1); };
    EXPECT_LT(misfit(size * size - 1, firstPair, mass), 4) << size;
  }
}

TEST(Random, BinomialAndHypergeometricDrawsFitTheirDistributions) {
  for (const auto& [draws, marked, total] :
       std::vector<std::array<double, 3>>{{1, 1, 2}, {3, 1, 50}, {20, 30, 31}, {100, 10, 1000}, {4e6, 2e4, 4e8}}) {
    const auto from = [=](auto draw) {
      return [=](u32 i) {
        RandomStream stream({}, i);
        return draw(stream, draws, marked, total);
      };
    };
    const auto most = static_cast<u32>(std::min(draws, 400.0));
    const auto binomial = [=](double k) {
      return std::exp(logChoose(draws, k) + k * std::log(marked / total) + (draws - k) * std::log1p(-marked / total));
    };
    const auto hypergeometric = [=](double k) {
      return std::exp(logChoose(marked, k) + logChoose(total - marked, draws - k) - logChoose(total, draws));
    };
    EXPECT_LT(misfit(most, from(drawBinomial), binomial), 4) << draws;
    EXPECT_LT(misfit(most, from(drawHypergeometric), hypergeometric), 4) << draws;
  }
}

TEST(Random, PoissonEventsFitTheirDistribution) {
  for (const double mean : {0.002, kRareEvents, 0.04, 2.0, 37.5, 900.0}) {
    const bool rare = mean <= kRareEvents;
    const PoissonTable table(rare ? mean * kPoissonTile : mean);
    const PoissonSource source{{}, rare, table.least, static_cast<u32>(table.bounds.size()), table.bounds.data()};
    const auto mass = [&](double k) { return std::exp(k * std::log(mean) - mean - std::lgamma(k + 1)); };
    EXPECT_LT(misfit(1200, [&](u32 i) { return source.eventsAt(i % 250, i / 250); }, mass), 4) << mean;
  }
}

}  // namespace
}  // namespace ranvier::kernels
