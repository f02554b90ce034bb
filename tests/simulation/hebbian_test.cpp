#include "support/devices.hpp"
#include "support/networks.hpp"

namespace ranvier::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Weights = std::vector<double>;

ON_EVERY_DEVICE(Hebbian);

struct TrialRow {
  std::vector<std::string> stimulated;
  std::size_t spikes;
  Weights fromB;
  Weights fromB1;
};

Network conditioning(double horizon) {
  return {
      .populations = {thresholdCells("A", 1), thresholdCells("B", 1), thresholdCells("B1", 1), thresholdCells("C", 1)},
      .projections = {{.from = "A", .to = "C"}},
      .pathways = {{.from = "B", .to = "C", .horizon = horizon}, {.from = "B1", .to = "C", .horizon = horizon}}};
}

Weights weightsOf(const Simulation& simulation, std::size_t pathway) {
  Weights weights;
  for (const DynamicConnection& connection : simulation.connections(pathway)) weights.push_back(connection.weight);
  return weights;
}

void expectTable(Simulation simulation, const std::vector<TrialRow>& table) {
  for (const TrialRow& row : table) {
    SCOPED_TRACE(testing::Message() << "trial " << &row - table.data());
    for (int step = 0; step < 10; ++step) {
      for (const std::string& name : row.stimulated) simulation.fire(name, 0);
      simulation.step();
    }
    simulation.step(10);
    EXPECT_EQ(timesOf(simulation.takeSpikes(), 3).size(), row.spikes);
    EXPECT_EQ(weightsOf(simulation, 0), row.fromB);
    EXPECT_EQ(weightsOf(simulation, 1), row.fromB1);
  }
}

TEST_P(Hebbian, ConditioningWithAHorizonOfOne) {
  const std::vector<TrialRow> table{
      {{"B"}, 0, {}, {}},     {{"A", "B"}, 10, {2.6}, {}}, {{"A", "B"}, 10, {3.0}, {}}, {{"B"}, 10, {3.0}, {}},
      {{"A"}, 10, {2.0}, {}}, {{"A"}, 10, {1.0}, {}},      {{"A"}, 10, {}, {}},         {{"B"}, 0, {}, {}},
  };
  expectTable(start(conditioning(1)), table);
}

TEST_P(Hebbian, ConditioningWithAHorizonOfTwo) {
  const std::vector<TrialRow> table{
      {{"A", "B", "B1"}, 11, {2.5, 2.6}, {2.5, 2.6}},
      {{"A", "B", "B1"}, 11, {2.9, 3.0}, {2.9, 3.0}},
      {{"B"}, 11, {2.9, 3.0}, {1.8, 1.9}},
      {{"B"}, 11, {2.9, 3.0}, {0.7, 0.8}},
      {{"B"}, 11, {2.9, 3.0}, {}},
      {{"A"}, 10, {1.9, 2.0}, {}},
      {{"A"}, 10, {0.9, 1.0}, {}},
      {{"A"}, 10, {}, {}},
      {{"B"}, 0, {}, {}},
  };
  expectTable(start(conditioning(2)), table);
}

TEST_P(Hebbian, EightWeakeningsRemoveANewConnection) {
  Network network = conditioning(1);
  network.stimuli = {forcedAt("B", {0}), forcedAt("C", {1, 3, 4, 5, 6, 7, 8, 9, 10})};
  Simulation simulation = start(network);
  simulation.run(10);
  EXPECT_THAT(weightsOf(simulation, 0), ElementsAre(0.1));
  simulation.step();
  EXPECT_THAT(weightsOf(simulation, 0), IsEmpty());
}

TEST_P(Hebbian, ANeuronIsNotItsOwnCauseUnlessListed) {
  Simulation simulation =
      start({.populations = {thresholdCells("p", 2, 100)},
             .pathways = {{.from = "p", .to = "p", .horizon = 1},
                          {.from = "p", .to = "p", .horizon = 1, .rule = InDegree{1}},
                          {.from = "p", .to = "p", .horizon = 1, .rule = ConnectionTable{{1, 1}, {1, 1}}}},
             .stimuli = {forcedAt("p", {0, 1})}});
  simulation.run(2);
  const auto mutual = ElementsAre(DynamicConnection{0, 1, 1, 0.8}, DynamicConnection{1, 0, 1, 0.8});
  EXPECT_THAT(simulation.connections(0), mutual);
  EXPECT_THAT(simulation.connections(1), mutual);
  EXPECT_THAT(simulation.connections(2), ElementsAre(DynamicConnection{1, 1, 1, 0.8}));
}

TEST_P(Hebbian, APreloadedConnectionActsAndFadesOutsideThePermittedPairs) {
  Simulation simulation = start({.populations = {thresholdCells("in", 2), thresholdCells("out", 1)},
                                 .pathways = {{.from = "in",
                                               .to = "out",
                                               .horizon = 3,
                                               .rule = ConnectionTable{{0}, {0}},
                                               .connections = {{0, 1}, {0, 0}, {1.125, 2}, {3, 3}}}},
                                 .stimuli = {forcedAt("in", {0})}});
  simulation.run(5);
  EXPECT_THAT(timesOf(simulation.takeSpikes(), 1), ElementsAre(3));
  EXPECT_THAT(weightsOf(simulation, 0), ElementsAre(1.325, 1.9));
}

TEST_P(Hebbian, AnInhibitoryPathwayLearnsToSuppress) {
  Simulation simulation = start({.populations = {thresholdCells("cue", 1), thresholdCells("out", 1)},
                                 .projections = {{.from = "cue", .to = "out", .weight = 1.9}},
                                 .pathways = {{.from = "cue", .to = "out", .horizon = 1, .inhibitory = true}},
                                 .stimuli = {forcedAt("cue", {0, 2, 4, 6})}});
  simulation.run(9);
  EXPECT_THAT(timesOf(simulation.takeSpikes(), 1), ElementsAre(1, 3));
  EXPECT_THAT(weightsOf(simulation, 0), ElementsAre(-1));
}

// The stored form of a weight wraps after some thousand weakenings.
TEST_P(Hebbian, ARemovedConnectionNeverReturns) {
  Network network{
      .populations = {thresholdCells("in", 1), thresholdCells("out", 1, 0)},
      .pathways = {{.from = "in", .to = "out", .horizon = 1, .weaken = 3.2, .connections = {{0}, {0}, {2.9}, {1}}}}};
  for (const int steps : {1024, 2048, 2049, 4096}) {
    Simulation simulation = start(network);
    simulation.step(steps);
    EXPECT_EQ(simulation.statistics().spikes, steps);
    EXPECT_EQ(simulation.statistics().dynamicConnections, 0);
  }
}

TEST_P(Hebbian, LongRowsOfPermittedPairsLearnOncePerCause) {
  Simulation simulation = start({.populations = {thresholdCells("in", 2), thresholdCells("out", 1000, 100)},
                                 .pathways = {{.from = "in", .to = "out", .horizon = 1, .rule = InDegree{2}}},
                                 .stimuli = {forcedAt("in", {0, 1, 2}), forcedAt("out", {1, 2, 3, 5})}});
  simulation.run(6);
  EXPECT_EQ(weightsOf(simulation, 0), Weights(2000, 1.1));
}

}  // namespace
}  // namespace ranvier::test
