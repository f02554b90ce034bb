// The rates are those that other simulators give for the same networks, with room for the spread between seeds.
// They are means over all neurons, Poisson sources included.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "ranvier/bench.hpp"

namespace ranvier {
namespace {

struct Expected {
  std::string workload;
  double duration;
  double lowest;
  double highest;
};

// Of each population, in the `duration` that follows a `pause`.
std::vector<double> ratesAfter(Simulation& simulation, double pause, double duration) {
  const auto runFor = [&](double ms) {
    simulation.run(ms, [&] { return simulation.takeSpikes(), true; });
    std::vector<double> spikes = simulation.statistics().rates;
    for (double& count : spikes) count *= simulation.time();
    return spikes;
  };
  const std::vector<double> before = runFor(pause);
  std::vector<double> rates = runFor(duration);
  for (std::size_t i = 0; i < rates.size(); ++i) rates[i] = (rates[i] - before[i]) / duration;
  return rates;
}

class Workload : public testing::TestWithParam<Expected> {};

INSTANTIATE_TEST_SUITE_P(Standard, Workload,
                         testing::Values(Expected{"cuba", 3000, 5.1, 6.1}, Expected{"coba", 3000, 15, 19.5},
                                         Expected{"brunel", 300, 36, 45}, Expected{"brunel_delays", 300, 36, 45},
                                         Expected{"brunel_sources", 300, 28, 33}, Expected{"brunel_stdp", 300, 36, 45},
                                         Expected{"polychronization", 10000, 3.6, 4.8},
                                         Expected{"microcircuit10", 500, 3.5, 5.3}),
                         [](const auto& info) { return info.param.workload; });

TEST_P(Workload, FiresAtItsKnownRate) {
  Simulation simulation(readWorkload(GetParam().workload), {.device = Device::kCpu});
  simulation.run(GetParam().duration);
  const double rate = Timing{"", "", simulation.time(), simulation.statistics()}.meanRate();
  EXPECT_GT(rate, GetParam().lowest);
  EXPECT_LT(rate, GetParam().highest);
}

// Tests whose names begin with Long are left to .ci/full.
TEST(LongWorkloads, TheFullMicrocircuitsRatesAreWithinATenthOfThePublishedOnes) {
  for (const auto& [workload, rates] :
       {std::pair("microcircuit", std::array{0.90, 2.98, 4.20, 5.71, 8.24, 8.47, 1.13, 7.67}),
        std::pair("microcircuit_poisson", std::array{0.903, 2.965, 4.414, 5.876, 7.569, 8.633, 1.105, 7.829})}) {
    Simulation simulation(readWorkload(workload));
    const std::vector<double> found = ratesAfter(simulation, 500, 3000);
    for (std::size_t i = 0; i < rates.size(); ++i) EXPECT_NEAR(found[i], rates[i], rates[i] / 10) << workload << i;
  }
}

TEST(LongWorkloads, PolychronizationSettlesAsIzhikevichsProgramDoes) {
  Simulation simulation(readWorkload("polychronization"));
  const std::vector<double> early = ratesAfter(simulation, 90'000, 10'000);
  EXPECT_NEAR(early[0], 4.2, 0.6);
  EXPECT_NEAR(early[1], 33.5, 5);
  const std::vector<double> late = ratesAfter(simulation, 800'000, 100'000);
  EXPECT_NEAR(late[0], 3.15, 0.4);
  EXPECT_NEAR(late[1], 24.5, 3.5);
  const std::vector<PlasticSynapse> synapses = simulation.weights(0);
  const auto shareOf = [&](auto holds) {
    return static_cast<double>(std::ranges::count_if(synapses, holds, &PlasticSynapse::weight)) /
           static_cast<double>(synapses.size());
  };
  EXPECT_NEAR(shareOf([](float weight) { return weight > 9; }), 0.485, 0.02);
  EXPECT_NEAR(shareOf([](float weight) { return weight < 1; }), 0.35, 0.03);
}

TEST(Workloads, AllRunAtAnotherSize) {
  for (const std::string& name : workloadNames()) {
    Network network = readWorkload(name);
    if (name == "brunel_large") continue;  // its in-degree needs more neurons
    resize(network, 2400);
    Simulation simulation(network, {.device = Device::kCpu});
    simulation.step(20);
    EXPECT_NEAR(static_cast<double>(simulation.statistics().neurons), 2400, 4) << name;
  }
}

}  // namespace
}  // namespace ranvier
