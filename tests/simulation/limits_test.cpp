#include <algorithm>

#include "support/devices.hpp"
#include "support/networks.hpp"

namespace ranvier::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

ON_EVERY_DEVICE(Limits);

TEST_P(Limits, NoSpikeIsLostWhenEveryNeuronFiresInEveryStep) {
  constexpr std::uint64_t kNeurons = 3000;
  constexpr std::uint64_t kSteps = 120;
  // Each neuron needs all four of its inputs to go on.
  Simulation simulation = start({.populations = {thresholdCells("cells", kNeurons, 4)},
                                 .projections = {{.from = "cells", .to = "cells", .rule = InDegree{3}, .delay = 1},
                                                 {.from = "cells", .to = "cells", .rule = OneToOne{}, .delay = 50}},
                                 .stimuli = {{.to = "cells", .source = Current{4}, .stop = 50}}});
  simulation.step(kSteps);
  const std::vector<Spike> spikes = simulation.takeSpikes();
  ASSERT_EQ(spikes.size(), kNeurons * kSteps);
  EXPECT_TRUE(
      std::ranges::is_sorted(spikes, {}, [](const Spike& spike) { return std::pair(spike.time, spike.neuron); }));
  EXPECT_THAT(simulation.spikeCounts("cells"), Each(kSteps));
  EXPECT_EQ(simulation.statistics().synapticEvents, kNeurons * (3 * (kSteps - 1) + (kSteps - 50)));
}

TEST_P(Limits, TheRefractoryTimeNeverDrifts) {
  const std::int64_t steps = onInterpreter() ? 24000 : 10'000'000;
  Simulation simulation =
      start({.dt = 0.1,
             .populations = {thresholdCells("a", 1, 0, 2.3),
                             lifCells("b", 1, "delta", {{"refractory", 2.3}, {"i_offset", 1e6}, {"v_init", 0}})}});
  simulation.step(steps);
  const std::vector<Spike> spikes = simulation.takeSpikes();
  ASSERT_EQ(spikes.size(), 2 * ((steps + 23) / 24));
  for (std::size_t i = 0; i < spikes.size(); ++i) {
    const std::size_t step = i / 2 * 24;
    ASSERT_EQ(spikes[i].time, static_cast<double>(step) / 10);
  }
}

TEST_P(Limits, ThousandsOfPopulationsPassASpikeOn) {
  constexpr std::uint32_t kChains = 250;
  constexpr std::uint32_t kPopulations = 3000;
  const auto name = [](std::uint32_t i) { return std::to_string(i); };
  Network network;
  for (std::uint32_t i = 0; i < kPopulations; ++i) {
    network.populations.push_back(i % 2 == 0 ? thresholdCells(name(i), 1 + i % 3) : lifCells(name(i), 2, "delta"));
    if (i < kChains) {
      network.stimuli.push_back(forcedAt(name(i), {0}));
    } else {
      network.projections.push_back({.from = name(i - kChains), .to = name(i), .weight = 20});
      network.pathways.push_back({.from = name(i - kChains), .to = name(i), .horizon = 1});
    }
  }
  Simulation simulation = start(network);
  simulation.run(15);
  const std::vector<Spike> spikes = simulation.takeSpikes();
  EXPECT_EQ(spikes.size(), simulation.statistics().neurons);
  for (const Spike& spike : spikes) ASSERT_EQ(spike.time, spike.population / kChains);
  EXPECT_EQ(simulation.connections(network.pathways.size() - 1).size(), 4);
}

TEST_P(Limits, ARunawayPathwayStopsAtTheMemoryLimitAndKeepsItsRecord) {
  const Network network{
      .populations = {thresholdCells("calm", 2), thresholdCells("wild", 600, 1.5, 2)},
      .pathways = {{.from = "calm", .to = "calm", .horizon = 1}, {.from = "wild", .to = "wild", .horizon = 8}},
      .stimuli = {{.to = "wild", .source = Poisson{10}}}};
  Simulation simulation = start(network, 1'500'000);
  const auto namesTheCause = ThrowsMessage<MemoryError>(
      AllOf(ContainsRegex("at [0-9]+ ms"), HasSubstr(R"(pathway from "wild" to "wild")"), HasSubstr("1.5 MB")));
  EXPECT_THAT([&] { simulation.run(2000); }, namesTheCause);
  EXPECT_THAT([&] { simulation.step(); }, namesTheCause);
  ASSERT_GT(simulation.time(), 10);
  EXPECT_LE(simulation.statistics().peakBytes, 1'500'000);

  Simulation unlimited(network, {.device = Device::kCpu});
  unlimited.run(simulation.time());
  EXPECT_EQ(simulation.takeSpikes(), unlimited.takeSpikes());
}

TEST_P(Limits, ANetworkThatCannotFitIsRefusedBeforeItIsBuilt) {
  const Network network{.populations = {thresholdCells("cells", 1'000'000)},
                        .projections = {{.from = "cells", .to = "cells", .delay = Uniform{1, 5}}}};
  EXPECT_THAT([&] { start(network); }, ThrowsMessage<MemoryError>(ContainsRegex("needs at least [0-9]{4,} GB")));
  EXPECT_THROW(start({.populations = {thresholdCells("cells", 1'000'000'000)}}, 1'000'000'000), MemoryError);
}

TEST_P(Limits, NotANumberStopsTheRunAndNamesTheNeuron) {
  // One current drives the voltage to minus infinity, and the next adds plus infinity.
  Population cells = lifCells("cells", 3, "delta", {{"c_m", 1e-300}, {"refractory", 0}});
  cells.names = {"a", "b", "c"};
  Simulation simulation =
      start({.populations = {cells},
             .stimuli = {{.to = "cells", .source = Current{-1e300}, .neurons = {"b", "c"}, .stop = 4},
                         {.to = "cells", .source = Current{1e300}, .neurons = {"b", "c"}, .start = 4},
                         {.to = "cells", .source = SpikeTimes{{2, 5}, {0, 0}}}}});
  EXPECT_THAT([&] { simulation.run(20); },
              ThrowsMessage<StateError>(HasSubstr("at 5 ms the state of neuron b of population \"cells\" became NaN")));
  EXPECT_THAT(simulation.takeSpikes(), ElementsAre(Spike{2, 0, 0}));
}

}  // namespace
}  // namespace ranvier::test
