#include <fmt/format.h>

#include <algorithm>

#include "network/cells.hpp"
#include "network/lowering.hpp"

namespace ranvier {

std::span<const std::string_view> readingsOf(const PopulationPlan& population) {
  return withModel(population.model,
                   []<class Model>(Model) { return std::span<const std::string_view>(Model::kReadings); });
}

void lowerRecording(Lowering& lowering) {
  const Network& network = lowering.network;
  const Directory& directory = lowering.blueprint.directory;
  Plan& plan = lowering.plan;
  for (const StateProbe& probe : network.record.probes) {
    const Place place(probe.origin, "the recording of " + inQuotes(probe.population));
    const u32 index = directory.population(probe.population, place);
    const std::span<const std::string_view> readings = readingsOf(plan.populations[index]);
    const auto reading = std::ranges::find(readings, probe.variable);
    if (reading == readings.end()) {
      place.fail(fmt::format("the neurons of {} have no variable {}{}{}", inQuotes(probe.population),
                             inQuotes(probe.variable), readings.empty() ? "" : ", but ", fmt::join(readings, ", ")));
    }
    for (const u32 neuron : chooseNeurons(network, directory, index, probe.neurons, place)) {
      plan.probes.push_back(
          {plan.populations[index].neurons.begin + neuron, static_cast<u32>(reading - readings.begin())});
    }
  }
  std::ranges::sort(plan.probes);
  plan.probes.erase(std::ranges::unique(plan.probes).begin(), plan.probes.end());
  const Place place(network.record.origin, "the recording");
  lowering.blueprint.recordsSpikes = network.record.spikes;
  lowering.blueprint.probeInterval =
      place.at("interval").someSteps(network.record.interval.value_or(network.dt), network.dt);
  if (network.record.weightInterval) place.at("weight_interval").someSteps(*network.record.weightInterval, network.dt);
}

}  // namespace ranvier
