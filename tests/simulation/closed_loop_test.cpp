#include "support/devices.hpp"
#include "support/networks.hpp"

namespace ranvier::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

ON_EVERY_DEVICE(ClosedLoop);

const Network kPair{.populations = {thresholdCells("cue", 2), thresholdCells("out", 1, 2)},
                    .pathways = {{.from = "cue", .to = "out", .horizon = 3, .rule = ConnectionTable{{0}, {0}}}}};

// The first cue, and the output two steps later.
void pair(Simulation& simulation) {
  simulation.fire("cue", 0);
  simulation.step(2);
  simulation.fire("out", 0);
  simulation.step(8);
}

TEST_P(ClosedLoop, APathwayChangesOnlyWhileLearningIsOn) {
  Simulation simulation = start(kPair);
  simulation.setLearning(false);
  pair(simulation);
  EXPECT_THAT(simulation.connections(0), IsEmpty());
  simulation.setLearning(true);
  pair(simulation);
  simulation.setLearning(false);
  pair(simulation);
  simulation.fire("out", 0);
  simulation.step(5);
  EXPECT_THAT(simulation.connections(0), ElementsAre(DynamicConnection{0, 0, 2, 0.8}));
  EXPECT_EQ(simulation.statistics().synapticEvents, 1);
  simulation.setLearning(true);
  pair(simulation);
  EXPECT_THAT(simulation.connections(0), ElementsAre(DynamicConnection{0, 0, 2, 1}));
}

TEST_P(ClosedLoop, SetConnectionsDeliverEvenASpikeThatIsOnItsWay) {
  Simulation simulation = start(kPair);
  simulation.fire("cue", 0);
  simulation.step();
  simulation.setConnections(0, std::array{DynamicConnection{0, 0, 3, 2.5}});
  EXPECT_TRUE(simulation.runUntil(20, [&] { return simulation.spikeCounts("out")[0] > 0; }));
  EXPECT_EQ(simulation.time(), 4);
  EXPECT_THAT(simulation.connections(0), ElementsAre(DynamicConnection{0, 0, 3, 2.7}));
  EXPECT_FALSE(simulation.runUntil(5, [] { return false; }, 2));
  EXPECT_EQ(simulation.time(), 9);
}

TEST(ClosedLoop, ConnectionsThatCouldNotHaveBeenLearntAreRefused) {
  Simulation simulation(kPair);
  pair(simulation);
  for (const auto& [given, cause] : std::initializer_list<std::pair<std::vector<DynamicConnection>, const char*>>{
           {{{1, 0, 1, 1}}, "from 1 to 0 is no pair that the pathway permits"},
           {{{2, 0, 1, 1}}, "outside the 2 sources"},
           {{{0, 0, 4, 1}}, "horizon"},
           {{{0, 0, 1, 0.25}}, "a multiple of 0.1"},
           {{{0, 0, 1, -1}}, "above zero"},
           {{{0, 0, 1, 3.1}}, "at most 3"},
           {{{0, 0, 1, 1}, {0, 0, 1, 2}}, "twice"}}) {
    const std::span connections(given);
    EXPECT_THAT([&] { simulation.setConnections(0, connections); }, ThrowsMessage<InputError>(HasSubstr(cause)));
  }
  EXPECT_THAT(simulation.connections(0), ElementsAre(DynamicConnection{0, 0, 2, 0.8}));
}

TEST_P(ClosedLoop, StdpWeightsCanBeSetAndHeldUnderEveryRule) {
  for (const Stdp::Rule rule : {Stdp::Rule::kMultiplicative, Stdp::Rule::kAdditive, Stdp::Rule::kIzhikevich}) {
    Simulation simulation = start(
        {.populations = kPair.populations,
         .projections = {{.from = "cue", .to = "out", .weight = 0.5, .stdp = Stdp{rule, 4, {}, {}, {}, {}, 10}}}});
    simulation.setWeights(0, std::array{1.0F, 3.0F});
    simulation.setLearning(false);
    pair(simulation);
    simulation.fire("cue", 1);
    simulation.step(10);
    EXPECT_THAT(timesOf(simulation.takeSpikes(), 1), ElementsAre(2, 11));
    EXPECT_THAT(simulation.weights(0), ElementsAre(PlasticSynapse{0, 0, 1, 0, 1, 1}, PlasticSynapse{0, 1, 1, 0, 1, 3}));
    simulation.setLearning(true);
    simulation.step(500);
    pair(simulation);
    EXPECT_GT(simulation.weights(0)[0].weight, 1);

    EXPECT_THAT([&] { simulation.setWeights(0, std::array{1.0F}); },
                ThrowsMessage<InputError>(HasSubstr("2 synapses")));
    const std::array tooHeavy{1.0F, 5.0F};
    EXPECT_THAT([&] { simulation.setWeights(0, tooHeavy); }, ThrowsMessage<InputError>(HasSubstr("max_weight")));
    EXPECT_THAT([&] { simulation.setWeights(1, {}); }, ThrowsMessage<InputError>(HasSubstr("with STDP")));
  }
}

}  // namespace
}  // namespace ranvier::test
