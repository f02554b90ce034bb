#include "common/plan.hpp"

#include <tuple>

namespace ranvier::kernels {

Step Plan::stepsApart() const {
  if (!pathways.empty()) return 1;
  Step steps = delays.empty() ? kMostStepsApart : std::min<Step>(delays.front().begin, kMostStepsApart);
  for (const PlasticPlan& own : plastic) steps = std::min<Step>(steps, own.delays.begin);
  return steps;
}

std::vector<Range> splitByWork(const Plan& plan, std::span<const PopulationPlan> populations, Range neurons,
                               u32 count) {
  count = std::min(count, neurons.size());
  std::vector<double> work;
  work.reserve(populations.size());
  double share = 0;
  for (const PopulationPlan& population : populations) {
    share += work.emplace_back(plan.workOf(population)) * population.neurons.overlap(neurons).size() / count;
  }
  std::vector<Range> ranges{{neurons.begin, neurons.begin}};
  double done = 0;
  for (u32 neuron = neurons.begin; neuron < neurons.end; ++neuron) {
    // Large ranges begin on a cache line of their own.
    const bool aligned = neuron % 64 == 0 || neurons.size() / 1024 < count;
    const bool due = aligned && done >= share * static_cast<double>(ranges.size());
    if (ranges.size() < count && (due || neurons.end - neuron == count - ranges.size())) {
      ranges.push_back({neuron, neuron});
    }
    ++ranges.back().end;
    done += work[plan.populationIndex[neuron]];
  }
  return ranges;
}

bool haveSameConnections(const Plan& a, const Plan& b) {
  const auto ofPlan = [](const Plan& plan) {
    return std::tie(plan.dt, plan.owned, plan.channels, plan.wideSums, plan.delays, plan.projections, plan.groupParts,
                    plan.degrees, plan.listed, plan.rows, plan.silence);
  };
  const auto ofPopulation = [](const PopulationPlan& population) {
    return std::tie(population.neurons, population.channels, population.scale, population.weightStep);
  };
  const auto ofPathway = [](const PathwayPlan& pathway) { return std::tie(pathway.pairs, pathway.from, pathway.to); };
  return ofPlan(a) == ofPlan(b) && a.learns() == b.learns() &&
         std::ranges::equal(a.populations, b.populations, {}, ofPopulation, ofPopulation) &&
         std::ranges::equal(a.pathways, b.pathways, {}, ofPathway, ofPathway);
}

}  // namespace ranvier::kernels
