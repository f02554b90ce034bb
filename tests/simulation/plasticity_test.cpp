#include <cmath>
#include <random>
#include <set>

#include "support/devices.hpp"
#include "support/networks.hpp"

namespace ranvier::test {
namespace {

ON_EVERY_DEVICE(Plasticity);

using Steps = std::set<int>;

// Sparse spikes with a burst among them.
Steps randomTrain(unsigned seed, int steps) {
  std::mt19937 random(seed);
  Steps train;
  for (int step = 100; step < 130; ++step) train.insert(step + 200 * static_cast<int>(seed));
  for (int i = 0; i < steps / 30; ++i) train.insert(static_cast<int>(random() % steps));
  return train;
}

// Two sources that fire alike, with delays of 3 and 40, onto a target that fires only when forced.
Network pairOf(const Steps& pre, const Steps& post, double weight, const Stdp& stdp) {
  return {.populations = {thresholdCells("pre", 2), thresholdCells("post", 1, 1000)},
          .projections = {{.from = "pre",
                           .to = "post",
                           .rule = ConnectionTable{{0, 1}, {0, 0}, {}, {3, 40}},
                           .weight = weight,
                           .stdp = stdp}},
          .stimuli = {forcedAt("pre", {pre.begin(), pre.end()}), forcedAt("post", {post.begin(), post.end()})}};
}

TEST_P(Plasticity, StdpSeesASpikeWhenItArrives) {
  constexpr int kSteps = 8500;  // more than an epoch
  const Steps pre = randomTrain(1, kSteps);
  const Steps post = randomTrain(2, kSteps);
  for (const auto& [additive, sign] : {std::pair(false, 1), std::pair(true, 1), std::pair(false, -1)}) {
    const Stdp stdp{additive ? Stdp::Rule::kAdditive : Stdp::Rule::kMultiplicative, sign * 0.3, 0.01, 0.008, 20, 30};
    Simulation simulation = start(pairOf(pre, post, sign * 0.1, stdp));
    simulation.step(kSteps);
    ASSERT_EQ(simulation.weights(0).size(), 2);
    for (const PlasticSynapse& synapse : simulation.weights(0)) {
      double w = 0.1;
      double x = 0;
      double y = 0;
      for (int step = 0; step < kSteps; ++step) {
        x *= std::exp(-1 / 20.0);
        y *= std::exp(-1 / 30.0);
        if (pre.contains(step - static_cast<int>(synapse.delay))) {
          w = std::max(0.0, w - 0.008 * (additive ? 0.3 : w) * y);
          ++x;
        }
        if (post.contains(step)) {
          w = std::min(0.3, w + 0.01 * (additive ? 0.3 : 0.3 - w) * x);
          ++y;
        }
      }
      EXPECT_NEAR(synapse.weight, sign * w, 1e-5);
      EXPECT_GT(std::fabs(w - 0.1), 0.003);
    }
  }
}

// In the order of Izhikevich's program, whose step t fires what our step t - 1 found above the peak.
TEST_P(Plasticity, IzhikevichsRuleChangesWeightsOnceASecond) {
  constexpr int kSteps = 3500;
  const Steps pre = randomTrain(3, kSteps);
  const Steps post = randomTrain(4, kSteps);
  Simulation simulation = start(pairOf(pre, post, 6, {.rule = Stdp::Rule::kIzhikevich, .maxWeight = 10}));
  simulation.step(kSteps);
  for (const PlasticSynapse& synapse : simulation.weights(0)) {
    const auto delay = static_cast<int>(synapse.delay);
    std::vector<double> source(kSteps + 1);
    double target = 0;
    double w = 6;
    double s = 0;
    for (int t = 1; t < kSteps; ++t) {
      if (pre.contains(t - 1)) source[t] = 0.1;
      if (post.contains(t - 1)) target = 0.1;
      if (post.contains(t - 1) && t >= delay) s += source[t - delay];
      if (t % 1000 == 0) {
        w = std::clamp(w + 0.01 + s, 0.0, 10.0);
        s *= 0.9;
      }
      if (pre.contains(t - delay)) s -= 1.2 * target;
      source[t + 1] = 0.95 * source[t];
      target *= 0.95;
    }
    EXPECT_NEAR(synapse.weight, w, 1e-4);
    EXPECT_GT(std::fabs(w - 6), 0.05);
  }
}

// The expected values come from NEST 3.10.
TEST_P(Plasticity, ShortTermWeightsAreThoseOfNestsTsodyks2Synapse) {
  Simulation simulation =
      start({.populations = {thresholdCells("pre", 1), lifCells("post", 1, "delta", {{"tau_m", 1e-3}})},
             .projections = {{.from = "pre", .to = "post", .weight = 2, .shortTerm = ShortTerm{0.2, 100, 50}}},
             .stimuli = {forcedAt("pre", {10, 30, 35, 300})},
             .record = {.probes = {{"post"}}}});
  simulation.step(400);
  std::vector<double> jumps;
  for (const Sample& sample : simulation.takeSamples()) {
    if (sample.value > -70) jumps.push_back(sample.value + 70);
  }
  EXPECT_THAT(jumps,
              testing::Pointwise(testing::DoubleNear(4e-5), std::vector{0.400000, 0.513880, 0.506749, 0.384748}));
}

}  // namespace
}  // namespace ranvier::test
