// Turns an experiment into stimuli, and into the cells whose connections are left out.
#include <fmt/format.h>

#include "network/cells.hpp"
#include "network/lowering.hpp"

namespace ranvier {
namespace {

void checkAnnotations(const Population& population, u32 size) {
  for (const Annotation& annotation : population.annotations) {
    if (annotation.values.size() == size) continue;
    placeOf(population)
        .fail(fmt::format("the annotation {} has {} values for {} neurons", inQuotes(annotation.name),
                          annotation.values.size(), size));
  }
}

Stimulus stimulusOn(const Population& population, std::span<const u32> neurons, const Experiment& experiment) {
  Stimulus stimulus{.to = population.name,
                    .source = Poisson{experiment.rate},
                    .weight = experiment.weight,
                    .kick = experiment.kick,
                    .start = experiment.start,
                    .stop = experiment.stop,
                    .origin = experiment.origin};
  for (const u32 neuron : neurons) {
    stimulus.neurons.push_back(population.names.empty() ? Neuron(neuron) : Neuron(population.names[neuron]));
  }
  return stimulus;
}

}  // namespace

void lowerExperiment(Lowering& lowering) {
  const Network& network = lowering.network;
  const Experiment& experiment = network.experiment;
  const Directory& directory = lowering.blueprint.directory;
  const Place place(experiment.origin, "the experiment");
  place.at("trials").positive(experiment.trials.value_or(1));
  if (u64{experiment.firstTrial} + experiment.trials.value_or(1) > kMostTrials) {
    place.at("trials").fail(fmt::format("trials are numbered from 0 to {}", kMostTrials - 1));
  }
  for (u32 index = 0; index < network.populations.size(); ++index) {
    checkAnnotations(network.populations[index], directory.neuronsOf(index).size());
  }

  // Notes the cells of one key in `list`, and cuts them off as `silence` says.
  const auto choose = [&](std::string_view key, const std::vector<Neuron>& terms, std::vector<Cell>& list, u8 silence) {
    const Origin noFile;
    const bool inFile = experiment.origin.keyLines.contains(key);
    std::vector<std::vector<u32>> cells = chooseCells(
        network, directory, terms, inFile ? place.at(key) : Place(noFile, fmt::format("the cells to {}", key)));
    for (u32 population = 0; population < cells.size(); ++population) {
      for (const u32 neuron : cells[population]) {
        list.push_back({population, neuron});
        if (silence == 0) continue;
        lowering.plan.silence.resize(directory.neuronCount());
        lowering.plan.silence[directory.neuronsOf(population).begin + neuron] |= silence;
      }
    }
    return cells;
  };
  ExperimentCells& cells = lowering.blueprint.cells;
  choose("silence", experiment.silence, cells.silenced, kNoOutput);
  choose("remove", experiment.remove, cells.removed, kNoOutput | kNoInput);
  lowering.stimulated = choose("stimulate", experiment.stimulate, cells.stimulated, 0);
  for (u32 index = 0; index < network.populations.size(); ++index) {
    if (lowering.stimulated[index].empty()) continue;
    lowering.ownStimuli.push_back(stimulusOn(network.populations[index], lowering.stimulated[index], experiment));
  }
}

}  // namespace ranvier
