#include "import/model_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "base/output_file.hpp"
#include "import/wiring.hpp"
#include "io/csv.hpp"
#include "io/table.hpp"
#include "network/blueprint.hpp"

namespace ranvier::import {
namespace {

bool isWordLetter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter == '-'; }

std::string tomlComment(std::string text) {
  const bool valid = isUtf8(text);
  std::ranges::replace_if(
      text, [&](unsigned char letter) { return std::iscntrl(letter) != 0 || (!valid && letter >= 0x80); }, '?');
  return "# " + text + '\n';
}

std::string tomlValue(const Value& value) {
  if (const auto* each = std::get_if<std::vector<double>>(&value.form)) {
    return fmt::format("[{}]", fmt::join(*each, ", "));
  }
  return fmt::to_string(std::get<double>(value.form));
}

std::string populationText(const Population& population, const std::string& file) {
  const bool bare = std::ranges::all_of(population.name, isWordLetter);
  std::string text = fmt::format("\n[populations.{}]\nmodel = \"{}\"\n",
                                 bare ? population.name : tomlText(population.name), population.model);
  if (!population.synapse.empty()) text += fmt::format("synapse = \"{}\"\n", population.synapse);
  text += fmt::format("size = {}\nnames = \"{}.csv\"\n", population.names.size(), file);
  for (const auto& [key, value] : population.parameters) {
    text += fmt::format("{} = {}\n", key, isFlag(key) ? "true" : tomlValue(value));
  }
  return text;
}

std::string projectionText(const Projection& projection, const std::string& file) {
  std::string text = fmt::format("\n[[projections]]\nfrom = {}\nto = {}\nfile = \"{}\"\n",
                                 tomlText(projection.from.names[0]), tomlText(projection.to.names[0]), file);
  text += fmt::format("weight_scale = {}  # multiplies the file's weights\n", projection.weightScale);
  if (!hasDelays(projection.rule)) text += fmt::format("delay = {}\n", tomlValue(projection.delay));
  return text;
}

std::string stimulusText(const Stimulus& stimulus, const std::string& file) {
  const auto* noise = std::get_if<Poisson>(&stimulus.source);
  std::string text = fmt::format("\n[[stimuli]]{}\nto = {}\n", noise != nullptr ? "  # background noise" : "",
                                 tomlText(stimulus.to.names[0]));
  std::vector<std::string> neurons;
  neurons.reserve(stimulus.neurons.size());
  for (const Neuron& neuron : stimulus.neurons) neurons.push_back(tomlText(std::get<std::string>(neuron.id)));
  if (!neurons.empty()) text += fmt::format("neurons = [{}]\n", fmt::join(neurons, ", "));
  if (noise != nullptr) text += fmt::format("rate = {}\n", tomlValue(noise->rate));
  if (!file.empty()) text += fmt::format("file = \"{}.csv\"\n", file);
  if (const auto* current = std::get_if<Current>(&stimulus.source)) {
    text += fmt::format("current = {}\nstart = {}\nstop = {}\n", tomlValue(current->amplitude), stimulus.start,
                        stimulus.stop);
  }
  if (stimulus.weight) text += fmt::format("weight = {}\n", tomlValue(*stimulus.weight));
  return text;
}

std::vector<std::string> cellsOf(const Population& population) {
  std::vector<std::string> cells(population.names.size());
  std::ranges::transform(population.names, cells.begin(), csvCell);
  return cells;
}

void writeNeurons(const Population& population, const std::filesystem::path& path) {
  OutputFile file(path);
  file.write("name");
  for (const Annotation& annotation : population.annotations) file.write(',', csvCell(annotation.name));
  file.write('\n');
  for (std::size_t neuron = 0; neuron < population.names.size(); ++neuron) {
    file.write(csvCell(population.names[neuron]));
    for (const Annotation& annotation : population.annotations) file.write(',', csvCell(annotation.values[neuron]));
    file.write('\n');
  }
  file.close();
}

void writeEdges(const Rule& rule, const Population& from, const Population& to, const std::filesystem::path& path) {
  const std::vector<std::string> sources = cellsOf(from);
  const std::vector<std::string> targets = cellsOf(to);
  const bool delays = hasDelays(rule);
  OutputFile file(path);
  NumberTexts numbers;
  file.write(delays ? "pre,post,weight,delay\n" : "pre,post,weight\n");
  forEachEdge(rule, [&](const Edge& edge) {
    file.write(sources[edge.pre], ',', targets[edge.post], ',', numbers(edge.weight));
    if (delays) file.write(',', numbers(edge.delay));
    file.write('\n');
  });
  file.close();
}

void writeSpikes(const SpikeTimes& spikes, const Population& to, const std::filesystem::path& path) {
  const std::vector<std::string> cells = cellsOf(to);
  OutputFile file(path);
  NumberTexts numbers;
  file.write("time,neuron\n");
  for (std::size_t i = 0; i < spikes.times.size(); ++i) {
    file.write(numbers(spikes.times[i]), ',', cells[spikes.neurons[i]], '\n');
  }
  file.close();
}

}  // namespace

ModelWriter::ModelWriter(const Connectome& connectome, bool alwaysCsv)
    : network_(connectome.network), report_(connectome.report), alwaysCsv_(alwaysCsv) {
  std::set<std::string> taken;
  const auto nameFor = [&](std::string prefix, std::string_view kind) {
    prefix.resize(std::min<std::size_t>(prefix.size(), 100));
    std::ranges::replace_if(prefix, std::not_fn(isWordLetter), '_');
    const std::string stem = network_.populations.size() == 1 ? std::string(kind) : fmt::format("{}_{}", prefix, kind);
    std::string name = stem;
    for (int number = 2; !taken.insert(name).second; ++number) name = fmt::format("{}_{}", stem, number);
    return name;
  };
  for (const Population& population : network_.populations) neuronFiles_.push_back(nameFor(population.name, "neurons"));
  for (const Projection& projection : network_.projections) {
    edgeFiles_.push_back(nameFor(projection.from.names[0] + "_" + projection.to.names[0], "edges"));
  }
  for (const Stimulus& stimulus : network_.stimuli) {
    const bool listed = std::holds_alternative<SpikeTimes>(stimulus.source);
    spikeFiles_.push_back(listed ? nameFor(stimulus.to.names[0], "input") : "");
  }
}

std::vector<std::string> ModelWriter::fileNames() const {
  std::vector<std::string> names{"model.toml"};
  for (const auto* stems : {&neuronFiles_, &edgeFiles_, &spikeFiles_}) {
    for (const std::string& stem : *stems) {
      if (!stem.empty()) names.push_back(stem + ".csv");
    }
  }
  for (const std::string& stem : edgeFiles_) names.push_back(stem + ".bin");
  return names;
}

bool ModelWriter::isPacked(std::size_t projection) const {
  return !alwaysCsv_ && std::holds_alternative<SharedRows>(network_.projections[projection].rule);
}

std::string ModelWriter::edgeFile(std::size_t projection) const {
  return edgeFiles_[projection] + (isPacked(projection) ? ".bin" : ".csv");
}

std::string ModelWriter::modelText() const {
  std::string text;
  for (const std::string& assumption : report_.assumptions) text += tomlComment(assumption);
  text += fmt::format("\nformat = {}\ndt = {}\nduration = {}\nseed = {}\n", kFormatVersion, network_.dt,
                      network_.duration.value_or(0), network_.seed);
  for (std::size_t i = 0; i < neuronFiles_.size(); ++i) {
    text += populationText(network_.populations[i], neuronFiles_[i]);
  }
  for (std::size_t i = 0; i < edgeFiles_.size(); ++i) {
    text += projectionText(network_.projections[i], edgeFile(i));
  }
  for (std::size_t i = 0; i < spikeFiles_.size(); ++i) text += stimulusText(network_.stimuli[i], spikeFiles_[i]);
  if (const Experiment& experiment = network_.experiment; experiment.kick && experiment.refractory) {
    text += fmt::format("\n[experiment]  # what --stimulate does to a cell\nrate = {}\nkick = {}\nrefractory = {}\n",
                        experiment.rate, tomlValue(*experiment.kick), *experiment.refractory);
  }
  return text;
}

void ModelWriter::write(ResultFolder& folder) const {
  const auto populationOf = [&](const Populations& one) -> const Population& {
    return network_.populations[populationIndex(network_, one)];
  };
  for (std::size_t i = 0; i < neuronFiles_.size(); ++i) {
    writeNeurons(network_.populations[i], folder.draft(neuronFiles_[i] + ".csv"));
  }
  for (std::size_t i = 0; i < edgeFiles_.size(); ++i) {
    const Projection& projection = network_.projections[i];
    const Population& from = populationOf(projection.from);
    const Population& to = populationOf(projection.to);
    if (isPacked(i)) {
      writeRows(folder.draft(edgeFile(i)), *std::get<SharedRows>(projection.rule), RowsScope::of(from.names, to.names));
    } else {
      writeEdges(projection.rule, from, to, folder.draft(edgeFile(i)));
    }
  }
  for (std::size_t i = 0; i < spikeFiles_.size(); ++i) {
    if (const auto* spikes = std::get_if<SpikeTimes>(&network_.stimuli[i].source)) {
      writeSpikes(*spikes, populationOf(network_.stimuli[i].to), folder.draft(spikeFiles_[i] + ".csv"));
    }
  }
  OutputFile file(folder.draft("model.toml"));
  file.write(modelText());
  file.close();
}

}  // namespace ranvier::import
