// The standard workloads, and timing a network.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model_file/model_file.hpp"
#include "network/directory.hpp"
#include "ranvier/bench.hpp"
#include "run/workload_texts.hpp"

namespace ranvier {
namespace {

void scaleRule(Rule& rule, double factor, const Place& place) {
  if (auto* count = std::get_if<Count>(&rule)) {
    count->value = static_cast<std::uint64_t>(std::round(static_cast<double>(count->value) * factor));
  }
  if (auto* probability = std::get_if<Probability>(&rule)) {
    probability->value /= factor;
    if (probability->value > 1) place.fail("at this size there are too few neurons for the same in-degree");
  }
  if (std::holds_alternative<ConnectionTable>(rule) ||
      std::holds_alternative<std::shared_ptr<const ConnectionRows>>(rule))
    place.fail("connections from a table cannot change their size");
}

}  // namespace

std::vector<std::string> workloadNames() {
  std::vector<std::string> names;
  for (const WorkloadText& workload : workloadTexts()) names.emplace_back(workload.name);
  return names;
}

Network readWorkload(const std::string& name) {
  const auto found = std::ranges::find(workloadTexts(), name, &WorkloadText::name);
  if (found != workloadTexts().end()) return parseModel(found->text, name);
  std::error_code absent;
  if (std::filesystem::exists(name, absent) || name.ends_with(".toml")) return readModel(name);
  throw InputError(unknownName("workload", name, workloadNames()));
}

void resize(Network& network, std::uint32_t neurons) {
  const double before = Directory(network.populations).neuronCount();
  const double factor = neurons / before;
  for (Population& population : network.populations) {
    if (!population.names.empty()) placeOf(population).fail("a population with names cannot change its size");
    population.size = static_cast<std::uint32_t>(std::max(1.0, std::round(population.size * factor)));
  }
  for (Projection& projection : network.projections) {
    scaleRule(projection.rule, factor, {projection.origin, "a projection"});
  }
  for (Stimulus& stimulus : network.stimuli) {
    if (auto* pick = std::get_if<Pick>(&stimulus.source)) {
      pick->count = static_cast<std::uint32_t>(std::max(1.0, std::round(pick->count * factor)));
    }
  }
  for (Pathway& pathway : network.pathways) scaleRule(pathway.rule, factor, {pathway.origin, "a pathway"});
}

}  // namespace ranvier
