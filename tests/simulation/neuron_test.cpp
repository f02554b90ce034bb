// The neurons that take Euler steps, against their equations written out plainly; and what all neurons share.
#include <cmath>

#include "support/devices.hpp"
#include "support/networks.hpp"

namespace ranvier::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

ON_EVERY_DEVICE(Neurons);

constexpr int kSteps = 300;

// The cell gets `excite` in every third step, and `inhibit` in every seventh.
Network driven(Population cell, double excite, double inhibit, const std::string& variable) {
  const auto every = [](double period, double weight) {
    return Stimulus{.to = "cell", .source = SpikeTimes{{0}}, .weight = weight, .repeat = period};
  };
  return {.populations = {std::move(cell)},
          .stimuli = {every(3, excite), every(7, inhibit)},
          .record = {.probes = {{"cell", {}, variable}}}};
}

void expectCourse(Simulation simulation, const std::vector<double>& values, const std::vector<double>& spikes) {
  simulation.step(kSteps);
  std::vector<double> recorded;
  for (const Sample& sample : simulation.takeSamples()) recorded.push_back(sample.value);
  ASSERT_GT(spikes.size(), 3);
  EXPECT_EQ(timesOf(simulation.takeSpikes(), 0), spikes);
  EXPECT_THAT(recorded, Pointwise(DoubleNear(1e-5), values));
}

TEST_P(Neurons, GifAdaptsByItsThresholdAndItsCurrents) {
  std::vector<double> thresholds;
  std::vector<double> spikes;
  double v = -70;
  double theta = -50;
  double fast = 0;
  double slow = 0;
  const auto relaxed = [](double value, double goal, double tau) { return goal + (value - goal) * std::exp(-1 / tau); };
  for (int step = 0; step < kSteps; ++step) {
    if (step > 0) {
      theta = relaxed(theta, -50 + 100 * 0.005 * (v + 70), 100);
      v = relaxed(v, -70 + (fast + slow + 100) * 20 / 250, 20);
      fast = relaxed(fast, 0, 5);
      slow = relaxed(slow, 0, 50);
    }
    v += (step % 3 == 0 ? 6 : 0) - (step % 7 == 0 ? 2 : 0);
    if (v >= theta) {
      v = -70;
      fast = 500;
      slow -= 60;
      spikes.push_back(step);
    }
    thresholds.push_back(theta);
  }
  const Population cell{
      "cell", 1, "gif", "", {{"a", 0.005}, {"fast_jump", 500}, {"slow_jump", -60}, {"i_offset", 100}}};
  expectCourse(start(driven(cell, 6, -2, "theta")), thresholds, spikes);
}

TEST_P(Neurons, AdexFollowsItsStableStep) {
  std::vector<double> adaptation;
  std::vector<double> spikes;
  double v = -70.6;
  double w = 0;
  double excitation = 0;
  double inhibition = 0;
  for (int step = 0; step < kSteps; ++step) {
    excitation += step % 3 == 0 ? 40 : 0;
    inhibition += step % 7 == 0 ? 300 : 0;  // which a plain Euler step would overshoot
    const double flow = 30 * (-70.6 - v + 2 * std::exp((v + 50.4) / 2)) - excitation * v + inhibition * (-85 - v) - w;
    w += (4 * (v + 70.6) - w) / 144;
    v += flow / std::max(281.0, 30 + excitation + inhibition);
    excitation *= 0.8;
    inhibition *= 0.5;
    if (v >= 0) {
      v = -60;
      w += 80.5;
      spikes.push_back(step);
    }
    adaptation.push_back(w);
  }
  expectCourse(start(driven({"cell", 1, "adex", "", {{"tau_exc", 5}}}, 40, -300, "w")), adaptation, spikes);
}

TEST_P(Neurons, ConductancesMoveTheVoltageInTheNextStep) {
  std::vector<double> voltages;
  std::vector<double> spikes;
  double v = -70;
  double excitation = 0;
  double inhibition = 0;
  for (int step = 0; step < kSteps; ++step) {
    const bool refractory = !spikes.empty() && step <= spikes.back() + 2;
    if (!refractory) v += (250.0 / 15 * (-70 - v) - excitation * v + inhibition * (-85 - v)) / 250;
    excitation = 0.8 * excitation + (step % 3 == 0 ? 9 : 0);
    inhibition = 0.5 * inhibition + (step % 7 == 0 ? 20 : 0);
    if (v >= -55) {
      v = -60;
      spikes.push_back(step);
    }
    voltages.push_back(v);
  }
  expectCourse(start(driven(lifCells("cell", 1, "conductance", {{"tau_exc", 5}}), 9, -20, "v")), voltages, spikes);
}

TEST_P(Neurons, AConductanceBrieferThanAStepKeepsItsEffect) {
  const auto voltageAt = [](double dt) {
    Simulation simulation = start({.dt = dt,
                                   .populations = {lifCells("cell", 1, "conductance")},
                                   .stimuli = {{.to = "cell", .source = SpikeTimes{{1}}, .weight = 10}}});
    simulation.run(5 + dt);
    return simulation.voltages("cell")[0] + 70;
  };
  EXPECT_NEAR(voltageAt(1) / voltageAt(0.02), 1, 0.06);
}

TEST_P(Neurons, IzhikevichTakesTwoHalfSteps) {
  std::vector<double> recovery;
  std::vector<double> spikes;
  double v = -65;
  double u = -13;
  for (int step = 0; step < kSteps; ++step) {
    const double input = (step % 3 == 0 ? 25 : 0) - (step % 7 == 0 ? 5 : 0);
    for (int half = 0; half < 2; ++half) v += 0.5 * (0.04 * v * v + 5 * v + 140 - u + input);
    u += 0.02 * (0.2 * v - u);
    if (v >= 30) {
      v = -65;
      u += 8;
      spikes.push_back(step);
    }
    recovery.push_back(u);
  }
  expectCourse(start(driven({"cell", 1, "izhikevich"}, 25, -5, "u")), recovery, spikes);
}

TEST_P(Neurons, NoInhibitionMakesAnIzhikevichNeuronFire) {
  std::vector<double> weights;
  for (int weight = -10; weight >= -400; weight -= 10) weights.push_back(weight);
  Simulation simulation = start({.populations = {{"cells", static_cast<std::uint32_t>(weights.size()), "izhikevich"}},
                                 .stimuli = {{.to = "cells", .source = SpikeTimes{{20}}, .weight = weights}}});
  simulation.run(100);
  EXPECT_EQ(simulation.statistics().spikes, 0);
}

TEST_P(Neurons, RecordingTheCurrentsChangesNoVoltage) {
  Network network{.dt = 0.1,
                  .populations = {lifCells("cells", 40, "current")},
                  .stimuli = {{.to = "cells", .source = Poisson{9000}, .weight = 47.3},
                              {.to = "cells", .source = Poisson{3000}, .weight = -61.7}}};
  Simulation unseen = start(network);
  network.record.probes = {{"cells", {3}, "i_exc"}, {"cells", {3}, "i_inh"}};
  Simulation seen = start(network);
  unseen.run(30);
  seen.run(30);
  EXPECT_EQ(seen.voltages("cells"), unseen.voltages("cells"));
  const std::vector<Sample> samples = seen.takeSamples();
  EXPECT_GT(samples[samples.size() - 2].value, 0);
  EXPECT_LT(samples.back().value, 0);
}

TEST_P(Neurons, NoiseGrowsWithTheRootOfTime) {
  constexpr std::uint32_t kCells = 2000;
  Simulation simulation =
      start({.dt = 0.25, .populations = {lifCells("cells", kCells, "delta", {{"noise", 0.5}, {"tau_m", 1e15}})}});
  simulation.run(4.25);
  double variance = 0;
  for (const double v : simulation.voltages("cells")) variance += (v + 70) * (v + 70) / kCells;
  EXPECT_NEAR(variance, 1, 0.12);
}

TEST_P(Neurons, SynapsesCanResetAndFreezeWhileAKickGoesStraightToTheVoltage) {
  const auto currents = [](bool resets, bool freezes) {
    const Population cell = lifCells(
        "cell", 1, "current", {{"tau_exc", 1 / std::log(2)}, {"reset_synapses", resets}, {"freeze_synapses", freezes}});
    Simulation simulation = start({.populations = {cell},
                                   .stimuli = {{.to = "cell", .source = SpikeTimes{{0, 2}}, .weight = 64},
                                               {.to = "cell", .source = SpikeTimes{{1, 2}}, .kick = 15}},
                                   .record = {.probes = {{"cell", {}, "i_exc"}}}});
    simulation.step(5);
    EXPECT_THAT(timesOf(simulation.takeSpikes(), 0), ElementsAre(1));
    std::vector<double> values;
    for (const Sample& sample : simulation.takeSamples()) values.push_back(std::round(sample.value));
    return values;
  };
  EXPECT_THAT(currents(false, false), ElementsAre(64, 32, 80, 40, 20));
  EXPECT_THAT(currents(true, false), ElementsAre(64, 0, 64, 32, 16));
  EXPECT_THAT(currents(false, true), ElementsAre(64, 32, 32, 32, 16));
}

}  // namespace
}  // namespace ranvier::test
