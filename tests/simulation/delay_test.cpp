#include "support/devices.hpp"
#include "support/networks.hpp"

namespace ranvier::test {
namespace {

using testing::ElementsAre;

ON_EVERY_DEVICE(Delays);

// One source that fires at `time`, and one target for each delay.
Network fan(double dt, const std::vector<double>& delays, double time) {
  ConnectionTable table{.delay = delays};
  for (std::uint32_t i = 0; i < delays.size(); ++i) {
    table.pre.push_back(0);
    table.post.push_back(i);
  }
  return {.dt = dt,
          .populations = {thresholdCells("in", 1), thresholdCells("out", static_cast<std::uint32_t>(delays.size()))},
          .projections = {{.from = "in", .to = "out", .rule = table}},
          .stimuli = {forcedAt("in", {time})}};
}

TEST_P(Delays, DecimalsLandOnTheRightStep) {
  EXPECT_THAT(spikesOf(fan(0.1, {0.1, 0.3, 0.35, 0.7, 2.3}, 0.3), 5),
              ElementsAre(Spike{0.3, 0, 0}, Spike{0.4, 1, 0}, Spike{0.6, 1, 1}, Spike{0.7, 1, 2}, Spike{1, 1, 3},
                          Spike{2.6, 1, 4}));
}

TEST_P(Delays, LongOnesAreNotClipped) {
  EXPECT_THAT(spikesOf(fan(1, {1, 255, 256, 257, 10000}, 5), 10300),
              ElementsAre(Spike{5, 0, 0}, Spike{6, 1, 0}, Spike{260, 1, 1}, Spike{261, 1, 2}, Spike{262, 1, 3},
                          Spike{10005, 1, 4}));
}

TEST_P(Delays, EveryOneUpToSeveralRingsArrivesOnce) {
  std::vector<double> delays;
  std::vector<Spike> expected{{3, 0, 0}};
  for (std::uint32_t delay = 1; delay <= 600; ++delay) {
    delays.push_back(delay);
    expected.push_back({3.0 + delay, 1, delay - 1});
  }
  EXPECT_EQ(spikesOf(fan(1, delays, 3), 900), expected);
}

TEST_P(Delays, EventsCountWhenTheyArrive) {
  Simulation simulation = start(fan(1, {1, 2, 5}, 0));
  std::vector<std::uint64_t> counts;
  for (int step = 0; step < 7; ++step) {
    simulation.step();
    counts.push_back(simulation.statistics().synapticEvents);
  }
  EXPECT_THAT(counts, ElementsAre(0, 1, 2, 2, 2, 3, 3));
}

TEST_P(Delays, DrawnOnesBelowAStepBecomeOneAndAreCounted) {
  Simulation simulation = start({.populations = {thresholdCells("in", 1), thresholdCells("out", 1000)},
                                 .projections = {{.from = "in", .to = "out", .delay = Uniform{-0.5, 1.5}}},
                                 .stimuli = {forcedAt("in", {0})}});
  simulation.run(2);
  EXPECT_EQ(simulation.statistics().spikes, 1001);
  EXPECT_NEAR(static_cast<double>(simulation.statistics().raisedDelays), 500, 64);
}

TEST_P(Delays, ALongHorizonLearnsALongDelay) {
  Simulation simulation = start({.populations = {thresholdCells("cue", 1), thresholdCells("reply", 1, 0.8)},
                                 .pathways = {{.from = "cue", .to = "reply", .horizon = 300, .rule = InDegree{1}}},
                                 .stimuli = {forcedAt("cue", {0, 1000}), forcedAt("reply", {300})}});
  simulation.run(1400);
  EXPECT_THAT(timesOf(simulation.takeSpikes(), 1), ElementsAre(300, 1300));
  EXPECT_THAT(simulation.connections(0), ElementsAre(DynamicConnection{0, 0, 300, 1}));
}

}  // namespace
}  // namespace ranvier::test
