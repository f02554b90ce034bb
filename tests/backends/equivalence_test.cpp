// Every back end, in every form, must leave exactly the state and the record that the reference does.
#include <fmt/format.h>

#include <bit>
#include <functional>

#include "cpu/cpu.hpp"
#include "cpu/synapses.hpp"
#include "reference/reference.hpp"
#include "simulation/input_scheduler.hpp"
#include "support/devices.hpp"
#include "support/networks.hpp"

namespace ranvier::test {
namespace {

using namespace kernels;

struct Backend {
  std::string name;
  std::function<std::unique_ptr<Circuit>(const Plan&, MemoryBudget&)> build;
  cpu::InstructionSet needs = cpu::InstructionSet::kBaseline;
};

Backend referenceBackend() { return {"Reference", reference::build}; }

std::vector<Backend> fastBackends() {
  std::vector<Backend> all;
  for (const auto& [name, set] :
       {std::pair("Baseline", cpu::InstructionSet::kBaseline), std::pair("Avx2", cpu::InstructionSet::kAvx2),
        std::pair("Avx512", cpu::InstructionSet::kAvx512)}) {
    for (const u32 threads : {1, 2, 5}) {
      const cpu::Options options{threads, set};
      all.push_back({fmt::format("Cpu{}With{}Threads", name, threads),
                     [options](const Plan& plan, MemoryBudget& budget) { return cpu::build(plan, budget, options); },
                     set});
    }
  }
  using Ring = gpu::Options::Ring;
  for (const auto& form : {std::pair("Gpu", gpu::Options{}), std::pair("GpuSharedRing", gpu::Options{3, Ring::kShared}),
                           std::pair("GpuGlobalRing", gpu::Options{4, Ring::kGlobal})}) {
    all.push_back(
        {form.first, [form](const Plan& plan, MemoryBudget& budget) { return gpu::build(plan, budget, form.second); }});
  }
  return all;
}

struct Result {
  TrialState state;
  std::vector<SpikeEvent> spikes;
  std::vector<u64> voltageBits;
};

// Runs on from a result in batches of the given lengths.
Result runOn(const Circuit& circuit, const Blueprint& blueprint, Result result, const std::vector<Step>& batches) {
  const std::unique_ptr<Trial> trial = circuit.start(result.state);
  InputScheduler inputs(blueprint, result.state.trial);
  for (const Step steps : batches) {
    BatchOutput output;
    EXPECT_EQ(inputs.prepare(trial->step(), steps), steps);
    trial->advance({steps, inputs.events(), true, blueprint.probeInterval}, output);
    EXPECT_FALSE(output.failure);
    result.spikes.insert(result.spikes.end(), output.spikes.begin(), output.spikes.end());
    for (const double voltage : output.readings) result.voltageBits.push_back(std::bit_cast<u64>(voltage));
  }
  result.state = trial->save();
  return result;
}

Result runOn(const Backend& backend, const Blueprint& blueprint, Result from, const std::vector<Step>& batches) {
  MemoryBudget budget(u64{1} << 32);
  return runOn(*backend.build(blueprint.plan, budget), blueprint, std::move(from), batches);
}

Result startOf(const Blueprint& blueprint) { return {blueprint.initial, {}, {}}; }

void expectSame(const Result& got, const Result& want) {
  EXPECT_TRUE(got.spikes == want.spikes) << got.spikes.size() << " spikes against " << want.spikes.size();
  EXPECT_TRUE(got.voltageBits == want.voltageBits);
  EXPECT_EQ(got.state.synapticEvents, want.state.synapticEvents);
  EXPECT_TRUE(got.state.dynamic == want.state.dynamic);
  EXPECT_TRUE(got.state.plastic == want.state.plastic);
  EXPECT_TRUE(got.state == want.state);
}

class Equivalence : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (GetParam().name.starts_with("Gpu")) SKIP_WITHOUT_GPU();
    if (GetParam().needs > cpu::bestInstructionSet()) GTEST_SKIP() << "this processor lacks the instruction set";
  }
};

INSTANTIATE_TEST_SUITE_P(Of, Equivalence, testing::ValuesIn(fastBackends()),
                         [](const auto& info) { return info.param.name; });

TEST_P(Equivalence, AChaoticNetworkThatLearnsGivesTheSameBits) {
  const Blueprint blueprint = makeBlueprint(chaoticNetwork());
  const Result want = runOn(referenceBackend(), blueprint, startOf(blueprint), {2000});
  ASSERT_GT(want.spikes.size(), 2000);
  ASSERT_GT(want.state.dynamic[0].size(), 1000);
  expectSame(runOn(GetParam(), blueprint, startOf(blueprint), {700, 1, 1299}), want);
}

TEST_P(Equivalence, AStaticNetworkWithLongDelaysGivesTheSameBits) {
  Network network = chaoticNetwork();
  network.pathways.clear();
  for (Projection& projection : network.projections) projection.delay = Uniform{0.7, 3};
  const Blueprint blueprint = makeBlueprint(network);
  expectSame(runOn(GetParam(), blueprint, startOf(blueprint), {3, 497}),
             runOn(referenceBackend(), blueprint, startOf(blueprint), {500}));
}

TEST_P(Equivalence, DenseProjectionsWithOneWeightGiveTheSameBits) {
  for (const double finest : {0.5, 1e-9}) {  // the second needs wide sums
    const Blueprint blueprint = makeBlueprint(
        {.populations = {lifCells("a", 300, "current", {{"tau_inh", 5}}), thresholdCells("b", 530, 40, 2),
                         thresholdCells("c", 9)},
         .projections = {{.from = {"c", "b"}, .to = {"b", "a"}, .rule = Probability{0.3}, .weight = 1.5, .delay = 3},
                         {.from = "a", .to = "b", .rule = OutDegree{100}, .weight = -2, .multapses = false},
                         {.from = "b", .to = "a", .weight = -finest, .delay = 2},
                         {.from = "c", .to = "a", .rule = InDegree{3}, .weight = 900, .delay = Uniform{1, 9}}},
         .stimuli = {{.to = {"b", "c"}, .source = Poisson{100}}},
         .record = {.probes = {{"a", {0, 255, 256, 299}}}}});
    const Result half = runOn(GetParam(), blueprint, startOf(blueprint), {20});
    expectSame(runOn(GetParam(), blueprint, half, {20}),
               runOn(referenceBackend(), blueprint, startOf(blueprint), {40}));
  }
}

TEST_P(Equivalence, ManySlicesOfTargetsGiveTheSameBits) {
  // Fine weights and long delays leave few bits for the target.
  const Blueprint blueprint = makeBlueprint({.populations = {lifCells("cells", 600, "delta")},
                                             .projections = {{.from = "cells",
                                                              .to = "cells",
                                                              .rule = InDegree{400},
                                                              .weight = Normal{0.1, 0.5},
                                                              .delay = Uniform{1, 100}}},
                                             .stimuli = {{.to = "cells", .source = Poisson{20}}}});
  ASSERT_GE(cpu::Synapses::chooseLayout(blueprint.plan, {0, 600}).format.sliceCount, 8);
  expectSame(runOn(GetParam(), blueprint, startOf(blueprint), {110}),
             runOn(referenceBackend(), blueprint, startOf(blueprint), {110}));
}

TEST_P(Equivalence, LongRowsWithOneDelayTakeTwoBytesASynapseAndGiveTheSameBits) {
  const Blueprint blueprint = makeBlueprint(
      {.populations = {lifCells("exc", 150, "delta"), lifCells("inh", 50, "delta"), lifCells("many", 1500, "delta")},
       .projections = {{.from = "exc", .to = {"many", "inh"}, .rule = OutDegree{3000}, .weight = 1.5, .delay = 2},
                       {.from = "inh", .to = {"many", "exc"}, .rule = OutDegree{3000}, .weight = -2, .delay = 2}},
       .stimuli = {{.to = "exc", .source = Poisson{50}}}});
  ASSERT_EQ(cpu::Synapses::chooseLayout(blueprint.plan, {0, 1700}).format.wordBytes, 2);
  expectSame(runOn(GetParam(), blueprint, startOf(blueprint), {11, 19}),
             runOn(referenceBackend(), blueprint, startOf(blueprint), {30}));
}

TEST_P(Equivalence, ALargeNetworkThatMostlyRestsGivesTheSameBits) {
  for (const bool allWake : {false, true}) {
    std::vector<double> voltages(11000, -70);
    voltages[7] = voltages[10999] = -56;
    Network network{
        .populations = {thresholdCells("first", 70),
                        lifCells("cells", 11000, "current", {{"freeze_synapses", 1}, {"v_init", voltages}})},
        .projections =
            {{.from = "cells", .to = "cells", .rule = OutDegree{4}, .weight = Normal{0, 2500}, .delay = Uniform{1, 3}}},
        .stimuli = {{.to = "cells", .source = Poisson{300}, .neurons = {1, 5000, 10998}},
                    {.to = "cells", .source = Current{900}, .neurons = {7, 4000}, .start = 9, .stop = 20},
                    {.to = "cells", .source = SpikeTimes{{3, 11}, {6000, 10999}}, .kick = 20}},
        .record = {.probes = {{"cells", {2, 9000}}}, .interval = 5}};
    network.experiment = {.stimulate = {100, 8000}, .rate = 400, .kick = 30};
    if (allWake) {
      network.stimuli.push_back({.to = "cells", .source = SpikeTimes{{18}}, .weight = 1});
    } else {
      network.experiment.refractory = 0;
    }
    const Blueprint blueprint = makeBlueprint(network);
    const Result start = startOf(blueprint);
    const Result want = runOn(referenceBackend(), blueprint, start, {40});
    const auto resting = std::ranges::count(std::span(want.state.neurons.variables).subspan(70, 11000), 0.0);
    ASSERT_GT(want.spikes.size(), 50);
    ASSERT_EQ(resting > 9000, !allWake) << resting;
    expectSame(runOn(GetParam(), blueprint, runOn(GetParam(), blueprint, start, {15}), {25}), want);
  }
}

TEST_P(Equivalence, ManySmallPopulationsAndLargeVariedOnesGiveTheSameBits) {
  Network network{.populations = {lifCells("large", 1100, "current", {{"noise", 2}, {"tau_m", Uniform{5, 20}}})},
                  .stimuli = {{.to = "large", .source = Poisson{Uniform{0, 3000}}, .weight = 60},
                              {.to = "large", .source = Current{Series{{0, 9, 14}, {300, -20, 100}}}},
                              {.to = "large", .source = Current{70}, .neurons = {3, 700, 701}, .start = 11}},
                  .record = {.probes = {{"large", {0, 700, 1099}}}}};
  for (int i = 0; i < 12; ++i) {
    const std::string name = fmt::format("small{}", i);
    const std::string before = network.populations.back().name;
    network.populations.push_back(lifCells(name, 5 + i, "delta", {{"tau_m", i < 6 ? 10 : i}, {"noise", i / 9}}));
    network.projections.push_back({.from = before,
                                   .to = name,
                                   .rule = InDegree{4},
                                   .weight = 6,
                                   .delay = Uniform{1, 1.0 + i},
                                   .stdp = Stdp{.maxWeight = 9}});
    network.stimuli.push_back({.to = name, .source = Poisson{25}});
    network.record.probes.push_back({name, {4}});
  }
  const Blueprint blueprint = makeBlueprint(network);
  const Result want = runOn(referenceBackend(), blueprint, startOf(blueprint), {40});
  ASSERT_GT(want.state.synapticEvents, 200);
  expectSame(runOn(GetParam(), blueprint, runOn(GetParam(), blueprint, startOf(blueprint), {12}), {28}), want);
}

// With --gtest_shuffle, each repetition draws other networks.
void expectSameHoweverHandedOver(const Backend& backend, u64 count, const std::function<Network(u64)>& draw) {
  const u64 first = 100 * static_cast<u64>(testing::UnitTest::GetInstance()->random_seed() * GTEST_FLAG_GET(shuffle));
  for (u64 seed = first; seed < first + count; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    const Blueprint blueprint = makeBlueprint(draw(seed));
    const auto cut = static_cast<Step>(1 + seed % 30);
    Result result = runOn(backend, blueprint, startOf(blueprint), {cut, 1});
    result = runOn(referenceBackend(), blueprint, result, {9});
    result = runOn(backend, blueprint, result, {2, 68 - cut});
    expectSame(result, runOn(referenceBackend(), blueprint, startOf(blueprint), {80}));
  }
}

TEST_P(Equivalence, RandomNetworksGiveTheSameBitsHoweverTheRunIsHandedOver) {
  expectSameHoweverHandedOver(GetParam(), 25, randomNetwork);
}

// These run for several steps between two exchanges of spikes.
TEST_P(Equivalence, RandomNetworksWithoutLearningOrShortDelaysGiveTheSameBits) {
  expectSameHoweverHandedOver(GetParam(), 20, [](u64 seed) {
    Network network = randomNetwork(seed);
    network.pathways.clear();
    if (seed % 3 != 0) network.record.probes.clear();
    network.record.interval = 11 * network.dt;
    double shortest = static_cast<double>(2 + seed * 7 % 40) * network.dt;
    for (Projection& projection : network.projections) {
      projection.stdp.reset();
      projection.shortTerm.reset();
      projection.delay = seed % 2 == 0 ? Value(shortest) : Value(Uniform{shortest, 9 * shortest});
      shortest += 3 * network.dt;
    }
    return network;
  });
}

TEST_P(Equivalence, StepsAndCountsGoOnPast32Bits) {
  const Blueprint blueprint = makeBlueprint(chaoticNetwork());
  Result late = startOf(blueprint);
  late.state.step = (Step{1} << 32) - 150;
  late.state.synapticEvents = (u64{1} << 32) - 5;
  std::ranges::fill(late.state.neurons.spikeCounts, (u64{1} << 32) - 1);
  const Result want = runOn(referenceBackend(), blueprint, late, {300});
  ASSERT_GT(want.spikes.back().step, Step{1} << 32);
  expectSame(runOn(GetParam(), blueprint, late, {300}), want);
}

TEST_P(Equivalence, TrialsShareOneCircuitAndDiffer) {
  const Blueprint first = makeBlueprint(chaoticNetwork());
  const Result other{initialState(first, 17), {}, {}};
  MemoryBudget budget(u64{1} << 32);
  const std::unique_ptr<Circuit> circuit = GetParam().build(first.plan, budget);
  const Result got = runOn(*circuit, first, other, {100});
  expectSame(got, runOn(referenceBackend(), first, other, {100}));
  EXPECT_FALSE(got.spikes == runOn(*circuit, first, startOf(first), {100}).spikes);
}

TEST(Reference, TheChaoticNetworkIsChaotic) {
  const Blueprint blueprint = makeBlueprint(chaoticNetwork());
  Result nudged = startOf(blueprint);
  nudged.state.neurons.variables[0] += 0.5;
  const auto lastSpikes = [&](const Result& from) {
    return runOn(referenceBackend(), blueprint, from, {2000}).state.recentSpikes;
  };
  const std::vector<SpikeEvent> plain = lastSpikes(startOf(blueprint));
  std::vector<SpikeEvent> common;
  std::ranges::set_intersection(plain, lastSpikes(nudged), std::back_inserter(common));
  EXPECT_LT(5 * common.size(), plain.size());
}

// A change here changes what users get from their seeds, and needs an entry in CHANGELOG.md.
TEST(Reference, ASeedGivesWhatItAlwaysGave) {
  const Blueprint blueprint = makeBlueprint(chaoticNetwork());
  const Result result = runOn(referenceBackend(), blueprint, startOf(blueprint), {1000});
  EXPECT_EQ(result.spikes.size(), 1687);
  EXPECT_EQ(result.state.synapticEvents, 130377);
  EXPECT_EQ(result.voltageBits.back(), 13856616443651833999U);
}

}  // namespace
}  // namespace ranvier::test
