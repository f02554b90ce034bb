// Builds a network part by part. A part that is refused leaves the network as it was.
#include "python/network.hpp"

#include <fmt/format.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "base/text.hpp"
#include "model_file/model_parts.hpp"
#include "python/arrays.hpp"
#include "python/keywords.hpp"
#include "python/neurons.hpp"
#include "python/watch.hpp"

namespace ranvier::python {
namespace {

using namespace nb::literals;
using kernels::u32;
using Texts = std::vector<std::string>;

// A part loses its origin, so that messages name it and the rows of its arrays. Its files stay safe from results.
template <class Part>
std::size_t append(SharedNetwork& self, std::vector<Part> Network::* list, Part part, const Keywords& keywords) {
  Network& network = self.edit();
  part.origin = {};
  (network.*list).push_back(std::move(part));
  network.files.insert(network.files.end(), keywords.paths().begin(), keywords.paths().end());
  return (network.*list).size() - 1;
}

// It may have to read a large file.
template <class Part>
Part readPart(const SharedNetwork& self, const Keywords& keywords, Part (PartReader::*read)(const Section&) const) {
  const std::shared_ptr<const Network> network = self.snapshot();
  RowsCache rows;
  return unlocked([&] { return (PartReader(*network, rows).*read)(*keywords); });
}

std::vector<u32> indicesIn(const Directory& directory, const Texts& populations, nb::handle given,
                           const std::string& part, const char* column) {
  const Origin nowhere;
  NeuronScope scope{directory, {}};
  for (const std::string& name : populations) scope.populations.push_back(directory.population(name, {nowhere, part}));
  return indicesOf(scope, given, fmt::format("{}: {}", part, column));
}

std::vector<double> numbersIn(const nb::dict& columns, const char* key) {
  return columns.contains(key) ? copyOf(nb::cast<Input<double>>(columns[key])) : std::vector<double>();
}

ConnectionTable tableOf(const SharedNetwork& self, const Populations& from, const Populations& to,
                        const nb::dict& columns, const std::string& part) {
  const Directory directory(self->populations);
  const auto neuronsIn = [&](const char* key, const Populations& group) {
    if (columns.contains("by_place")) return copyOf(nb::cast<Input<u32>>(columns[key]));
    return indicesIn(directory, group.names, columns[key], part, key);
  };
  return {neuronsIn("pre", from), neuronsIn("post", to), numbersIn(columns, "weight"), numbersIn(columns, "delay")};
}

void configure(SharedNetwork& self, const nb::dict& given) {
  const Keywords keywords(given, "the network");
  Network values{self->dt, self->duration, self->seed};
  keywords->read("dt", values.dt, &Section::number);
  keywords->read("duration", values.duration, &Section::number);
  keywords.readSeed(values.seed);
  Network& network = self.edit();
  std::tie(network.dt, network.duration, network.seed) = std::tie(values.dt, values.duration, values.seed);
  for (const std::string& key : keywords->keys()) network.origin.keyLines.erase(key);
}

void addPopulation(SharedNetwork& self, const std::string& name, const nb::dict& given, const nb::dict& annotations) {
  const Keywords keywords(given, "population " + inQuotes(name));
  Population population{.name = name};
  readPopulation(*keywords, population);
  population.origin = {};
  const u32 size = Directory(std::span(&population, 1)).neuronCount();
  for (const auto& [heading, values] : annotations) {
    const Annotation& added =
        population.annotations.emplace_back(Annotation{nb::cast<std::string>(heading), nb::cast<Texts>(values)});
    if (added.values.size() == size) continue;
    keywords->fail("", fmt::format("the annotation {} has {} values for {} neurons", inQuotes(added.name),
                                   added.values.size(), size));
  }
  append(self, &Network::populations, std::move(population), keywords);
}

void setParameters(SharedNetwork& self, std::size_t index, const nb::dict& given) {
  Population changed = self->populations.at(index);
  readPopulation(*Keywords(given, "population " + inQuotes(changed.name)), changed);
  changed.origin = {};
  self.edit().populations[index] = std::move(changed);
}

std::size_t connect(SharedNetwork& self, const nb::dict& given, const std::optional<nb::dict>& columns) {
  const std::string part = fmt::format("projection {}", self->projections.size());
  const Keywords keywords(given, part);
  Projection projection = readPart(self, keywords, &PartReader::projection);
  if (columns) projection.rule = tableOf(self, projection.from, projection.to, *columns, part);
  return append(self, &Network::projections, std::move(projection), keywords);
}

std::size_t addPathway(SharedNetwork& self, const nb::dict& given, const std::optional<nb::dict>& pairs,
                       const std::optional<nb::dict>& connections) {
  const std::string part = fmt::format("pathway {}", self->pathways.size());
  const Keywords keywords(given, part);
  Pathway pathway = readPart(self, keywords, &PartReader::pathway);
  if (pairs) pathway.rule = tableOf(self, pathway.from, pathway.to, *pairs, part);
  if (connections) pathway.connections = tableOf(self, pathway.from, pathway.to, *connections, part);
  return append(self, &Network::pathways, std::move(pathway), keywords);
}

void addStimulus(SharedNetwork& self, const nb::dict& given, const std::optional<nb::dict>& spikes) {
  const std::string part = fmt::format("stimulus {}", self->stimuli.size());
  const Keywords keywords(given, part);
  Stimulus stimulus = readPart(self, keywords, &PartReader::stimulus);
  if (spikes) {
    stimulus.source = SpikeTimes{numbersIn(*spikes, "time"), indicesIn(Directory(self->populations), stimulus.to.names,
                                                                       (*spikes)["neuron"], part, "neuron")};
  }
  append(self, &Network::stimuli, std::move(stimulus), keywords);
}

void setRecording(SharedNetwork& self, const nb::dict& given) {
  Recording recording = self->record;
  readRecording(*Keywords(given, "the recording"), recording);
  recording.origin = {};
  self.edit().record = std::move(recording);
}

// A model file has no empty lists, so those come apart.
void setExperiment(SharedNetwork& self, const nb::dict& given, const Texts& emptied) {
  const Keywords keywords(given, "the experiment");
  Experiment experiment = self->experiment;
  readExperiment(*keywords, experiment);
  experiment.origin = {};
  for (const std::string& key : emptied) {
    (key == "stimulate" ? experiment.stimulate : key == "silence" ? experiment.silence : experiment.remove).clear();
  }
  Network& network = self.edit();
  network.experiment = std::move(experiment);
  network.files.insert(network.files.end(), keywords.paths().begin(), keywords.paths().end());
}

nb::tuple describePopulation(const SharedNetwork& self, std::size_t index) {
  const Population& population = self->populations.at(index);
  nb::dict annotations;
  for (const auto& [name, values] : population.annotations) annotations[nb::cast(name)] = values;
  return nb::make_tuple(population.name, std::max<std::size_t>(population.size, population.names.size()),
                        population.model, population.names, annotations);
}

nb::list describeProjections(const SharedNetwork& self) {
  nb::list all;
  for (const Projection& each : self->projections) {
    all.append(nb::make_tuple(each.from.names, each.to.names, each.stdp || each.shortTerm));
  }
  return all;
}

nb::list describePathways(const SharedNetwork& self) {
  nb::list all;
  for (const Pathway& each : self->pathways) all.append(nb::make_tuple(each.from, each.to));
  return all;
}

}  // namespace

void bindNetwork(nb::module_& module) {
  nb::class_<SharedNetwork>(module, "Network")
      .def("__init__", [](SharedNetwork* self) { new (self) SharedNetwork({}); })
      .def("copy", [](const SharedNetwork& self) { return self; })
      .def_prop_ro("dt", [](const SharedNetwork& self) { return self->dt; })
      .def_prop_ro("duration", [](const SharedNetwork& self) { return self->duration; })
      .def_prop_ro("seed", [](const SharedNetwork& self) { return self->seed; })
      .def_prop_ro("population_count", [](const SharedNetwork& self) { return self->populations.size(); })
      .def("population", describePopulation)
      .def("projections", describeProjections)
      .def("pathways", describePathways)
      .def("configure", configure)
      .def("add_population", addPopulation)
      .def("set_parameters", setParameters)
      .def("connect", connect, "given"_a, "columns"_a.none())
      .def("add_pathway", addPathway, "given"_a, "pairs"_a.none(), "connections"_a.none())
      .def("add_stimulus", addStimulus, "given"_a, "spikes"_a.none())
      .def("set_recording", setRecording)
      .def("set_experiment", setExperiment);
}

}  // namespace ranvier::python
