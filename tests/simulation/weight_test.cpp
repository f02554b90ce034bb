#include <cmath>
#include <random>

#include "support/devices.hpp"
#include "support/networks.hpp"

namespace ranvier::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

ON_EVERY_DEVICE(Weights);

Network converging(std::uint32_t sources, double weight, double threshold) {
  return {.populations = {thresholdCells("in", sources), thresholdCells("out", 1, threshold)},
          .projections = {{.from = "in", .to = "out", .weight = weight}},
          .stimuli = {forcedAt("in", {0})}};
}

TEST_P(Weights, ThreeDecimalsAddAndCompareExactly) {
  const auto fires = [](const Network& network) { return !timesOf(spikesOf(network, 2), 1).empty(); };
  EXPECT_TRUE(fires(converging(10, 0.1, 1)));
  EXPECT_FALSE(fires(converging(10, 0.1, 1.001)));
  EXPECT_FALSE(fires(converging(1, 0, 1e-9)));
  EXPECT_TRUE(fires(converging(3, 0.807, 2.421)));
  EXPECT_TRUE(fires(converging(1000, 12345.001, 12345001)));  // beyond 32 bits
  EXPECT_FALSE(fires(converging(1000, 12345.001, 12345001.001)));
}

TEST_P(Weights, EachIsStoredWithinAHundredthOfAPerCent) {
  constexpr std::uint32_t kCount = 200;
  std::mt19937_64 random(3);
  for (const double decades : {1, 5, 12}) {
    ConnectionTable table;
    for (std::uint32_t i = 0; i < kCount; ++i) {
      table.pre.push_back(0);
      table.post.push_back(i);
      table.weight.push_back((i % 2 == 0 ? 1 : -1) *
                             std::pow(10, std::uniform_real_distribution(-decades, 0.0)(random)));
      table.delay.push_back(1 + i % 3);
    }
    const Population meters = lifCells("out", kCount, "delta", {{"v_rest", 0}, {"v_threshold", 9}, {"tau_m", 1e15}});
    Simulation simulation = start({.populations = {thresholdCells("in", 1), meters},
                                   .projections = {{.from = "in", .to = "out", .rule = table}},
                                   .stimuli = {forcedAt("in", {0})}});
    simulation.run(4);
    const std::vector<double> stored = simulation.voltages("out");
    for (std::uint32_t i = 0; i < kCount; ++i) EXPECT_NEAR(stored[i] / table.weight[i], 1, 1e-4);
  }
}

TEST_P(Weights, ARangeThatNoSumCanHoldIsRefused) {
  Network network = converging(10, 1e9, 1);
  network.projections.push_back({.from = "in", .to = "out", .weight = 1e-12});
  EXPECT_THAT([&] { start(network); },
              ThrowsMessage<InputError>(HasSubstr("projection 1: this weight is too small beside the others")));
}

}  // namespace
}  // namespace ranvier::test
