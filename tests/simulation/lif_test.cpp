#include <cmath>

#include "support/devices.hpp"
#include "support/networks.hpp"

namespace ranvier::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;
using Trains = std::vector<std::vector<double>>;

ON_EVERY_DEVICE(Lif);

// The expected values come from NEST 3.10 on the same three neurons.
void expectAsNest(Simulation simulation, const Trains& trains, const std::vector<double>& lastVoltages) {
  simulation.run(200);
  const std::vector<Spike> spikes = simulation.takeSpikes();
  EXPECT_EQ((Trains{timesOf(spikes, 0, 0), timesOf(spikes, 0, 1), timesOf(spikes, 0, 2)}), trains);
  EXPECT_THAT(simulation.voltages("cells"), Pointwise(DoubleNear(1e-10), lastVoltages));
}

Network triangle(Population cells, double excite, double inhibit, double strong) {
  cells.parameters.emplace("i_offset", std::vector{376.0, 450.0, 200.0});
  cells.parameters.emplace("refractory", std::vector{2.0, 0.3, 5.0});
  const ConnectionTable table{
      {0, 1, 2, 0, 2}, {1, 2, 0, 2, 1}, {inhibit, excite, excite, strong, inhibit}, {0.3, 2.3, 1, 0.1, 4.7}};
  return {.dt = 0.1,
          .populations = {std::move(cells)},
          .projections = {{.from = "cells", .to = "cells", .rule = table}},
          .stimuli = {{.to = "cells", .source = Current{300}, .neurons = {2}, .start = 100, .stop = 130}}};
}

TEST_P(Lif, DeltaSynapsesGiveNestsSpikeTimes) {
  expectAsNest(start(triangle(lifCells("cells", 3, "delta"), 6.5, -4.25, 15)),
               {{39.6, 82.0, 106.1, 125.0, 162.2},
                {18.0, 36.3, 60.4, 78.7, 102.8, 140.6, 158.9, 183.0},
                {38.6, 81.0, 105.1, 124.0, 161.2}},
               {-55.38346403935181, -55.42250164182743, -60.76558131300433});
}

TEST_P(Lif, CurrentSynapsesGiveNestsSpikeTimes) {
  // The inhibitory time constant equals the membrane's, where the usual formula divides by zero.
  const Population cells = lifCells("cells", 3, "current", {{"tau_exc", 1.5}, {"tau_inh", 10}});
  expectAsNest(start(triangle(cells, 2400.5, -350.25, 3300)),
               {{22.9, 65.6, 107.6, 125.4, 170.1}, {18.0, 61.0, 104.0, 165.5}, {21.7, 64.5, 106.5, 124.1, 169.0}},
               {-55.633830477131795, -57.50959899883196, -62.441041055144254});
}

TEST_P(Lif, EqualTimeConstantsGiveNestsSpikeTimes) {
  expectAsNest(start(triangle(lifCells("cells", 3, ""), 2400.5, -350.25, 3300)),
               {{22.7, 46.3, 70.0, 93.7, 111.2, 127.2, 152.3, 176.1, 199.8},
                {18.0, 41.8, 65.5, 89.2, 125.1, 147.9, 171.6, 195.3},
                {21.5, 45.2, 68.9, 92.6, 110.0, 126.0, 151.2, 175.0, 198.7}},
               {-70.0, -63.70995001889278, -70.0});
}

TEST_P(Lif, AlphaSynapsesGiveNestsSpikeTimes) {
  const Population cells = lifCells("cells", 3, "alpha", {{"tau_exc", 0.15}, {"tau_inh", 10}});
  expectAsNest(start(triangle(cells, 1400.5, -150.25, 1300)),
               {{59.3, 107.8, 150.8}, {18.0, 36.3, 54.6, 96.9, 193.4}, {106.7, 125.6}},
               {-55.095431854839845, -62.12036131205467, -60.444684751370495});
}

TEST_P(Lif, VoltagesFollowTheExactSolutionFromTimeZero) {
  Simulation simulation = start({.dt = 0.5,
                                 .populations = {lifCells("cells", 3, "delta", {{"v_init", -60}, {"i_offset", 100}})},
                                 .record = {.probes = {{"cells", {2}}}, .interval = 1.5}});
  simulation.run(2);
  simulation.run(8);
  const std::vector<Sample> samples = simulation.takeSamples();
  ASSERT_EQ(samples.size(), 7);
  for (double time = 0; const Sample& sample : samples) {
    EXPECT_EQ(sample.time, time);
    EXPECT_EQ(sample.neuron, 2);
    EXPECT_NEAR(sample.value, -66 + 6 * std::exp(-time / 10), 1e-12);
    time += 1.5;
  }
}

TEST_P(Lif, AJumpThatEqualsTheThresholdFiresUnlessRefractory) {
  Stimulus kicks = forcedAt("cells", {0, 2, 3});
  kicks.weight = 15;
  EXPECT_THAT(timesOf(spikesOf({.populations = {lifCells("cells", 1, "delta")}, .stimuli = {kicks}}, 9), 0),
              ElementsAre(0, 3));
}

TEST_P(Lif, AForcedSpikeResets) {
  Simulation simulation =
      start({.populations = {lifCells("cells", 2, "current", {{"v_init", -60}, {"v_reset", -80}})}});
  simulation.fire("cells", 1);
  simulation.step();
  EXPECT_THAT(simulation.voltages("cells"), ElementsAre(-60, -80));
}

}  // namespace
}  // namespace ranvier::test
