#include <fmt/format.h>

#include <algorithm>

#include "network/lowering.hpp"
#include "network/network_facts.hpp"

namespace ranvier {
namespace {

void mergeDelays(Plan& plan) {
  std::ranges::sort(plan.delays, {}, &Range::begin);
  std::vector<Range> merged;
  for (const Range range : plan.delays) {
    if (merged.empty() || range.begin > merged.back().end) merged.push_back(range);
    merged.back().end = std::max(merged.back().end, range.end);
    plan.history = std::max(plan.history, range.end - 1);
  }
  plan.delays = std::move(merged);
}

}  // namespace

Blueprint makeBlueprint(const Network& network, u64 memoryLimit, Portion portion) {
  const Place place(network.origin, "the network");
  place.at("dt").require(network.dt >= 1e-6 && network.dt <= 1e6, "must be from 0.000001 to 1000000", network.dt);
  if (network.duration) place.at("duration").someSteps(*network.duration, network.dt);
  if (network.populations.empty()) place.fail("there is no population");
  if (std::max({network.populations.size(), network.projections.size(), network.pathways.size(),
                network.stimuli.size() + (network.experiment.stimulate.empty() ? 0 : network.populations.size())}) >
      kMostParts) {
    place.fail(
        fmt::format("a network has at most {} each of populations, projections, pathways and stimuli", kMostParts));
  }

  Blueprint blueprint{Directory(network.populations)};
  Plan& plan = blueprint.plan;
  plan.dt = network.dt;
  plan.seed = network.seed;
  plan.neuronCount = blueprint.directory.neuronCount();
  if (plan.neuronCount < portion.ranks) portion = {.sketch = portion.sketch};
  MemoryBudget budget(memoryLimit);

  Lowering lowering{network,
                    portion,
                    blueprint,
                    plan,
                    WeightScales(network.populations.size()),
                    Lease(budget, kBytesForEachNeuron * plan.neuronCount)};
  std::vector<Completion> completions;
  const auto lowerAll = [&](std::size_t count, auto lower) {
    for (u32 index = 0; index < count; ++index) completions.push_back(lower(lowering, index));
  };
  lowerExperiment(lowering);
  lowerAll(network.populations.size(), lowerPopulation);
  lowerAll(network.projections.size(), lowerProjection);
  lowerAll(network.pathways.size(), lowerPathway);
  lowerAll(lowering.stimulusCount(), lowerStimulus);
  lowerRecording(lowering);
  lowering.scales.settle(plan);
  plan.owned = {0, plan.neuronCount};
  if (portion.ranks > 1) plan.owned = splitByWork(plan, plan.populations, plan.owned, portion.ranks)[portion.rank];

  HostNeurons& neurons = blueprint.initial.neurons;
  neurons.variables.resize(u64{plan.neuronCount} * plan.variables);
  neurons.wait.resize(plan.neuronCount);
  neurons.current.resize(plan.neuronCount);
  neurons.spikeCounts.resize(plan.neuronCount);
  for (const Completion& complete : completions) complete();

  mergeDelays(plan);
  for (PopulationPlan& population : plan.populations) {
    population.weightStep = std::max<i64>(population.weightStep, 1);
    population.weightDivisor = ExactDivisor(population.weightStep);
    plan.largestWeightCode = std::max<u64>(plan.largestWeightCode, population.heaviest / population.weightStep);
  }
  if (!portion.sketch) blueprint.facts = factsOf(network);
  return blueprint;
}

TrialState initialState(const Blueprint& blueprint, u32 trial) {
  TrialState state = blueprint.initial;
  state.trial = trial;
  for (const auto& draw : blueprint.initialDraws) draw(trial, state.neurons.view());
  return state;
}

}  // namespace ranvier
