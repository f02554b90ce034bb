#include "common/plan.hpp"

#include <tuple>

namespace ranvier::kernels {

bool haveSameConnections(const Plan& a, const Plan& b) {
  const auto ofPlan = [](const Plan& plan) {
    return std::tie(plan.dt, plan.channels, plan.wideSums, plan.delays, plan.projections, plan.groupParts, plan.degrees,
                    plan.listed, plan.rows, plan.silence);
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
