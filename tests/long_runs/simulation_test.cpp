// Neither ranks nor checkpoints may change anything that can be read of a simulation.
#include <fmt/format.h>

#include <random>

#include "support/devices.hpp"
#include "support/networks.hpp"
#include "support/scratch.hpp"
#include "support/thread_ranks.hpp"

namespace ranvier::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct Reading {
  double time;
  std::vector<Spike> spikes;
  std::vector<Sample> samples;
  std::vector<std::vector<std::uint64_t>> counts;
  std::vector<std::uint64_t> totals{};
  std::vector<std::vector<double>> voltages{};
  std::vector<std::vector<DynamicConnection>> connections{};
  std::vector<std::vector<PlasticSynapse>> weights{};

  bool operator==(const Reading&) const = default;
};

Reading readAll(const Network& network, Simulation& simulation) {
  Reading reading{simulation.time(), simulation.takeSpikes(), simulation.takeSamples(), simulation.spikeCounts()};
  const Statistics totals = simulation.statistics();
  reading.totals = {totals.spikes, totals.synapticEvents, totals.connections, totals.dynamicConnections,
                    totals.raisedDelays};
  for (const Population& population : network.populations) {
    if (population.model != "threshold") reading.voltages.push_back(simulation.voltages(population.name));
  }
  for (std::size_t i = 0; i < network.pathways.size(); ++i) reading.connections.push_back(simulation.connections(i));
  for (std::size_t i = 0; i < network.projections.size(); ++i) reading.weights.push_back(simulation.weights(i));
  return reading;
}

// Something for each leg of a run to do after its steps, which the next must remember.
void meddle(const Network& network, Simulation& simulation, std::size_t leg) {
  simulation.fire(network.populations[0].name, 1);
  simulation.setCurrent(network.populations.back().name, leg % 2, 0.5);
  simulation.setLearning(leg != 0);
}

ON_EVERY_DEVICE(LastingRuns);

// Each leg has other ranks and, on every other one, another device.
TEST_P(LastingRuns, RandomNetworksGoOnAlikeFromAnyRanksAndDevice) {
  const Scratch scratch;
  const auto shuffled = static_cast<std::uint64_t>(testing::UnitTest::GetInstance()->random_seed());
  const std::uint64_t first = GTEST_FLAG_GET(shuffle) ? 1000 * shuffled : 0;
  for (std::uint64_t seed = first; seed < first + (GetParam() == Device::kGpu ? 6 : 25); ++seed) {
    const Network network = randomNetwork(seed);
    std::mt19937 random(seed);
    const std::array legs{1 + random() % 40, random() % 20, 1 + random() % 30};
    Simulation unbroken(network, {.device = Device::kReference});
    for (std::size_t leg = 0; leg < legs.size(); ++leg) {
      unbroken.step(legs[leg]);
      meddle(network, unbroken, leg);
    }
    const Reading wanted = readAll(network, unbroken);

    for (std::size_t leg = 0; leg < legs.size(); ++leg) {
      const SimulationOptions options{leg == 1 ? Device::kCpu : GetParam(),
                                      static_cast<std::uint32_t>(1 + random() % 2)};
      onRanks(1 + random() % 4, [&](const std::shared_ptr<Ranks>& ranks) {
        Simulation simulation(network, {options.device, options.threads, Simd::kAuto, 0, ranks});
        if (leg > 0) simulation.restore(scratch.path("state"));
        simulation.step(legs[leg]);
        meddle(network, simulation, leg);
        simulation.save(scratch.path("state"));
        if (leg + 1 == legs.size()) {
          EXPECT_TRUE(readAll(network, simulation) == wanted) << "seed " << seed;
        }
      });
    }
  }
}

TEST_P(LastingRuns, RanksHoldTheirOwnConnectionsAndRunLongRoundsAlike) {
  Network network = chaoticNetwork();
  network.pathways.clear();
  for (Projection& projection : network.projections) projection.delay = Uniform{0.7, 3};
  Simulation alone = start(network);
  alone.step(150);
  const Reading wanted = readAll(network, alone);
  ASSERT_GT(wanted.spikes.size(), 100);
  onRanks(3, [&](const std::shared_ptr<Ranks>& ranks) {
    Simulation shared(network, {.device = GetParam(), .ranks = ranks});
    shared.step(150);
    EXPECT_TRUE(readAll(network, shared) == wanted);
    EXPECT_THAT(shared.statistics().connectionsByRank,
                AllOf(testing::SizeIs(3), testing::Each(testing::Lt(wanted.totals[2] / 2))));
  });
}

TEST_P(LastingRuns, ANaNOnOneRankStopsAllAtTheSameStep) {
  const Network network{.populations = {thresholdCells("a", 8), lifCells("b", 8, "current", {{"c_m", 1e-300}})},
                        .stimuli = {{.to = "a", .source = Poisson{500}},
                                    {.to = "b", .source = Current{-1e300}, .neurons = {7}, .stop = 6},
                                    {.to = "b", .source = Current{1e300}, .neurons = {7}, .start = 7}}};
  const auto outcome = [&](const std::shared_ptr<Ranks>& ranks) {
    Simulation simulation(network, {.device = GetParam(), .ranks = ranks});
    EXPECT_THAT([&] { simulation.step(30); }, ThrowsMessage<StateError>(HasSubstr("neuron 7 of population \"b\"")));
    return std::pair(simulation.time(), simulation.takeSpikes());
  };
  const auto wanted = outcome(nullptr);
  onRanks(2, [&](const std::shared_ptr<Ranks>& ranks) { EXPECT_TRUE(outcome(ranks) == wanted); });
}

class Checkpoints : public testing::Test, public Scratch {
 protected:
  Checkpoints() {
    simulation.step(60);
    simulation.save(path("state"));
  }

  Network network = chaoticNetwork();
  Simulation simulation{network};
};

TEST_F(Checkpoints, CanBeRestoredTwice) {
  simulation.step(100);
  const Reading wanted = readAll(network, simulation);
  for (int time = 0; time < 2; ++time) {
    simulation.restore(path("state"));
    simulation.step(100);
    EXPECT_TRUE(readAll(network, simulation) == wanted);
  }
}

TEST_P(LastingRuns, ACheckpointUndoesAFailure) {
  const Scratch scratch;
  onRanks(2, [&](const std::shared_ptr<Ranks>& ranks) {
    Simulation simulation({.populations = {lifCells("p", 4, "current", {{"c_m", 1e-300}})}},
                          {.device = GetParam(), .ranks = ranks});
    simulation.step(2);
    simulation.save(scratch.path("state"));
    simulation.setCurrent("p", 3, -1e300);
    simulation.step(1);
    simulation.setCurrent("p", 3, 1e300);
    EXPECT_THROW(simulation.step(5), StateError);
    EXPECT_THROW(simulation.save(scratch.path("state")), StateError);
    simulation.restore(scratch.path("state"));
    simulation.step(9);
    EXPECT_EQ(simulation.time(), 11);
  });
}

TEST_F(Checkpoints, AreRefusedIfCutOrAlteredAnywhereAndChangeNothing) {
  const std::string whole = read("state");
  simulation.step(1);
  std::mt19937 random(1);
  for (std::size_t i = 0; i < 120; ++i) {
    const std::size_t place = i < 40 ? i : i < 60 ? whole.size() - 1 - (i - 40) : random() % whole.size();
    std::string altered = whole;
    altered[place] ^= static_cast<char>(1 << random() % 8);
    for (const std::string& bad : {altered, whole.substr(0, place), whole + altered[place]}) {
      EXPECT_THAT([&] { simulation.restore(write("bad", bad)); },
                  ThrowsMessage<InputError>(testing::ContainsRegex("bad: (is damaged|is no checkpoint|has format)")));
    }
  }
  EXPECT_EQ(simulation.time(), 6.1);
}

TEST_F(Checkpoints, SayHowAnotherModelDiffers) {
  network.seed = 8;
  network.populations[0].parameters.at("tau_inh") = 5;
  network.pathways[1].horizon = 0.7;
  network.duration = 77;
  EXPECT_THAT([&] { Simulation(network).restore(path("state")); },
              ThrowsMessage<InputError>(testing::EndsWith(
                  "a different model: seed was 7 and is 8; tau_inh of population \"exc\" was 4 and is 5; horizon of "
                  "pathway 1 was 0.5 and is 0.7")));
}

TEST(Ranks, AnErrorOnOneReachesAllWithItsKind) {
  onRanks(3, [](const std::shared_ptr<Ranks>& ranks) {
    const SimulationOptions options{.memoryLimit = ranks->seat().rank == 2 ? 100'000U : 0U, .ranks = ranks};
    EXPECT_THAT([&] { Simulation(chaoticNetwork(), options); },
                ThrowsMessage<MemoryError>(AllOf(HasSubstr("needs at least"), testing::EndsWith("(on rank 2)"))));
    EXPECT_EQ(ranks->exchange({}).size(), 3);
  });
}

TEST(Ranks, MayOutnumberTheNeurons) {
  const Network network{.populations = {thresholdCells("p", 2)},
                        .projections = {{.from = "p", .to = "p", .rule = OneToOne{}, .delay = 2}},
                        .stimuli = {forcedAt("p", {0})}};
  onRanks(3, [&](const std::shared_ptr<Ranks>& ranks) {
    Simulation simulation(network, {.ranks = ranks});
    simulation.run(5);
    EXPECT_THAT(timesOf(simulation.takeSpikes(), 0), testing::ElementsAre(0, 2, 4));
    EXPECT_THAT(simulation.statistics().connectionsByRank, testing::ElementsAre(2, 0, 0));
  });
}

TEST(MemoryEstimate, IsCloseToWhatIsBuiltAndIsNamedByARefusal) {
  Network network{
      .dt = 0.1,
      .populations = {lifCells("p", 2000, "current")},
      .projections = {{.from = "p", .to = "p", .rule = InDegree{500}, .weight = Normal{9, 1}, .delay = Uniform{1, 2}}}};
  const SimulationOptions options{.device = Device::kCpu, .threads = 2};
  const double estimate = estimateMemory(network, options).total();
  EXPECT_NEAR(static_cast<double>(Simulation(network, options).statistics().peakBytes), estimate, estimate / 10);

  network.projections[0].rule = InDegree{500'000'000};
  EXPECT_GT(estimateMemory(network, options).connections, 4e12 * 0.99);
  network.projections[0].stdp = {.maxWeight = 20};
  EXPECT_THAT([&] { Simulation(network, options); }, ThrowsMessage<MemoryError>(HasSubstr("needs at least 44000 GB")));
}

}  // namespace
}  // namespace ranvier::test
