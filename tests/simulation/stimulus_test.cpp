#include <cmath>
#include <numeric>

#include "support/devices.hpp"
#include "support/networks.hpp"

namespace ranvier::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

ON_EVERY_DEVICE(Stimuli);

Network cellsWith(std::vector<Stimulus> stimuli, std::uint32_t size = 1) {
  return {.populations = {thresholdCells("cells", size)}, .stimuli = std::move(stimuli)};
}

TEST_P(Stimuli, PoissonCountsHaveTheRightMeanAndVariance) {
  constexpr double kNeurons = 1000;
  constexpr double kSteps = 20;
  for (const double perStep : {0.02, 0.5, 7.0, 2000.0}) {
    // These neurons neither leak nor fire, so each voltage counts its events.
    const Population counters =
        lifCells("cells", kNeurons, "delta", {{"tau_m", 1e15}, {"v_threshold", 1e9}, {"v_rest", 0}});
    Simulation simulation = start(
        {.populations = {counters}, .stimuli = {{.to = "cells", .source = Poisson{1000 * perStep}, .weight = 1}}});
    simulation.run(kSteps);
    const double expected = kSteps * perStep;
    double mean = 0;
    double variance = 0;
    for (const double count : simulation.voltages("cells")) {
      mean += count / kNeurons;
      variance += (count - expected) * (count - expected) / kNeurons;
    }
    EXPECT_NEAR(mean, expected, 4 * std::sqrt(expected / kNeurons));
    EXPECT_NEAR(variance, expected, 0.25 * expected);
  }
}

TEST_P(Stimuli, PoissonEventsWithoutAWeightForceSpikes) {
  const auto spikes =
      static_cast<double>(spikesOf(cellsWith({{.to = "cells", .source = Poisson{500}}}, 100), 100).size());
  EXPECT_NEAR(spikes, 10000 * (1 - std::exp(-0.5)), 200);
  EXPECT_THAT(spikesOf(cellsWith({{.to = "cells", .source = Poisson{0}}}, 100), 100), IsEmpty());
}

TEST_P(Stimuli, StartStopAndRepeatGateEveryKind) {
  Stimulus stimulus{.to = "cells", .neurons = {2}, .start = 7, .stop = 9, .repeat = 5, .cycles = 3};
  for (const auto& source : {decltype(stimulus.source)(Poisson{1e5}), {Current{1}}, {SpikeTimes{{6, 7, 8, 9}}}}) {
    stimulus.source = source;
    const std::vector<Spike> spikes = spikesOf(cellsWith({stimulus}, 4), 40);
    EXPECT_THAT(timesOf(spikes, 0, 2), ElementsAre(7, 8, 12, 13, 17, 18));
    EXPECT_EQ(spikes.size(), 6);
  }
}

TEST_P(Stimuli, CurrentsAddUpAndEndWhereverARunIsCut) {
  const Network network = cellsWith({{.to = "cells", .source = Current{0.3}, .start = 2, .stop = 6},
                                     {.to = "cells", .source = Current{0.7}, .repeat = 2, .cycles = 2}});
  Simulation simulation = start(network);
  for (int step = 0; step < 9; ++step) simulation.step();
  EXPECT_THAT(timesOf(simulation.takeSpikes(), 0), ElementsAre(2, 3));
  EXPECT_THAT(timesOf(spikesOf(network, 9), 0), ElementsAre(2, 3));
}

TEST_P(Stimuli, ListedValuesFollowTheOrderOfTheListedNeurons) {
  const Stimulus current{.to = "cells", .source = Current{std::vector{1.0, 0.0}}, .neurons = {3, 1}};
  EXPECT_THAT(spikesOf(cellsWith({current}, 4), 1), ElementsAre(Spike{0, 0, 3}));
}

TEST_P(Stimuli, AFedCurrentOutlastsTheChangesOfAStimulusAroundIt) {
  Simulation simulation =
      start(cellsWith({{.to = "cells", .source = Current{Series{{2, 3, 4}, {0.5, 0, 1}}}, .stop = 5}}, 600));
  for (const std::uint32_t neuron : {0, 256, 257, 599}) simulation.setCurrent("cells", neuron, 0.5);
  simulation.step(8);
  std::vector<std::uint64_t> counts(600, 1);
  counts[0] = counts[256] = counts[257] = counts[599] = 2;
  EXPECT_EQ(simulation.spikeCounts("cells"), counts);
}

TEST_P(Stimuli, ASimulationCanBeFedByNameBetweenSteps) {
  Network network = cellsWith({{.to = "cells", .source = Current{0.5}}}, 2);
  network.populations[0].names = {"left", "right"};
  Simulation simulation = start(network);
  simulation.fire("cells", "right");
  simulation.step(2);
  simulation.setCurrent("cells", "left", 0.5);
  simulation.step(2);
  simulation.setCurrent("cells", 0, 0);
  simulation.step(2);
  EXPECT_EQ(simulation.time(), 6);
  EXPECT_THAT(simulation.takeSpikes(), ElementsAre(Spike{0, 0, 1}, Spike{2, 0, 0}, Spike{3, 0, 0}));
  EXPECT_THAT(simulation.takeSpikes(), IsEmpty());
  EXPECT_THAT(simulation.spikeCounts("cells"), ElementsAre(2, 1));
  EXPECT_THAT([&] { simulation.fire("cells", "lift"); }, ThrowsMessage<InputError>(HasSubstr("nearest is \"left\"")));
  EXPECT_THAT([&] { simulation.fire("cells", 2); }, ThrowsMessage<InputError>(HasSubstr("are 0 to 1")));
  EXPECT_THAT([&] { simulation.run(0.2); }, ThrowsMessage<InputError>(HasSubstr("rounds to zero steps")));
}

TEST_P(Stimuli, MoreEventsThanOneBatchHoldsAllArrive) {
  const Stimulus half{.to = "cells", .source = SpikeTimes{{0}}, .weight = 0.5, .repeat = 1};
  const Stimulus pulses{.to = "cells", .source = Current{0.5}, .stop = 1, .repeat = 2};
  Simulation simulation = start(cellsWith({half, pulses}, 3000));
  simulation.run(200);
  EXPECT_THAT(simulation.spikeCounts("cells"), testing::Each(100));
}

TEST_P(Stimuli, RatesAndCurrentsFollowATable) {
  for (const auto& source : {decltype(Stimulus::source)(Poisson{Series{{2, 4, 5}, {1e5, 0, 1e5}}}),
                             {Current{Series{{2, 4, 5}, {1, 0, 1}}}}}) {
    const Stimulus stimulus{.to = "cells", .source = source, .start = 1, .stop = 6, .repeat = 10};
    EXPECT_THAT(timesOf(spikesOf(cellsWith({stimulus}), 20), 0), ElementsAre(2, 3, 5, 12, 13, 15));
  }
}

TEST_P(Stimuli, EachNeuronCanHaveItsOwnRate) {
  Simulation simulation = start(cellsWith({{.to = "cells", .source = Poisson{std::vector{0.0, 1e5, 20.0}}}}, 3));
  simulation.run(5000);
  EXPECT_THAT(simulation.spikeCounts("cells"), ElementsAre(0, 5000, testing::AllOf(testing::Gt(60), testing::Lt(140))));
}

TEST_P(Stimuli, APickForcesOneNeuronOfAllItsPopulationsInEachStep) {
  Simulation simulation = start({.populations = {thresholdCells("a", 3), thresholdCells("b", 1)},
                                 .stimuli = {{.to = {"a", "b"}, .source = Pick{}}}});
  simulation.run(2000);
  const std::vector<Spike> spikes = simulation.takeSpikes();
  ASSERT_EQ(spikes.size(), 2000);
  for (double time = 0; const Spike& spike : spikes) ASSERT_EQ(spike.time, time++);
  EXPECT_NEAR(static_cast<double>(timesOf(spikes, 1).size()), 500, 80);
}

TEST_P(Stimuli, PickedNeuronsDiffer) {
  EXPECT_EQ(spikesOf(cellsWith({{.to = "cells", .source = Pick{9}}}, 10), 50).size(), 450);
}

TEST_P(Stimuli, PopulationsOfOneStimulusDrawApart) {
  const std::vector<Spike> spikes = spikesOf({.populations = {thresholdCells("a", 1), thresholdCells("b", 1)},
                                              .stimuli = {{.to = {"a", "b"}, .source = Poisson{500}}}},
                                             100);
  EXPECT_GT(timesOf(spikes, 1).size(), 20);
  EXPECT_NE(timesOf(spikes, 0), timesOf(spikes, 1));
}

TEST_P(Stimuli, ForcingIgnoresTheRefractoryTimeAndRestartsIt) {
  const Network network{.populations = {thresholdCells("cells", 1, 0, 3)}, .stimuli = {forcedAt("cells", {1, 1, 2})}};
  EXPECT_THAT(timesOf(spikesOf(network, 11), 0), ElementsAre(0, 1, 2, 6, 10));
}

}  // namespace
}  // namespace ranvier::test
