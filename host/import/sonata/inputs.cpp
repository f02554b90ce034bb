// The inputs of a SONATA simulation, and the node sets that they act on.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "import/headings.hpp"
#include "import/sonata/circuit.hpp"
#include "model/math.hpp"
#include "network/directory.hpp"

namespace ranvier::import::sonata {
namespace {

using kernels::u32;
using kernels::u64;

struct Train {
  std::string population;  // empty if the file does not say
  std::vector<u64> ids;
  std::vector<double> times;
};

// Older files have no populations, and call the ids gids.
std::vector<Train> readSpikeFile(const std::filesystem::path& file) {
  const Hdf5Node spikes = Hdf5Node::open(file).at("spikes");
  std::vector<Train> trains;
  const auto add = [&](const Hdf5Node& group, const std::string& population) {
    const Hdf5Node times = group.at("timestamps");
    Train& train = trains.emplace_back(
        Train{population, group.at(group.has("gids") ? "gids" : "node_ids").ids(), times.numbers()});
    if (train.ids.size() != train.times.size()) group.fail("must have as many ids as times");
    const std::string unit = times.textAttribute("units").value_or("ms");
    if (unit != "ms" && unit != "s") times.fail(fmt::format("has the unit {}, not ms or s", inQuotes(unit)));
    for (double& time : train.times) time *= unit == "s" ? 1000 : 1;
  };
  if (spikes.has("timestamps")) {
    add(spikes, "");
  } else {
    for (const std::string& population : spikes.members()) add(spikes.at(population), population);
  }
  return trains;
}

std::vector<Train> readSpikeTable(const std::filesystem::path& file) {
  Table table(file);
  table.requireHeader({"timestamps", "nodeids"});
  const std::size_t time = table.column("timestamps");
  const std::size_t node = table.column("node_ids");
  const Column population = table.findColumn("population");
  NameIndex populations;
  std::vector<Train> trains;
  while (table.next()) {
    const std::string_view name = population ? table.cell(*population) : "";
    const auto [number, isNew] = populations.add(name);
    if (isNew) trains.push_back({std::string(name), {}, {}});
    const std::optional<u64> id = parseIndex(table.neuron(node));
    if (!id) table.fail(inQuotes(table.cell(node)) + " is no id of a node");
    trains[number].ids.push_back(*id);
    trains[number].times.push_back(table.number(time));
  }
  return trains;
}

std::vector<Json> asList(const Json& value) {
  return value.is_array() ? std::vector<Json>(value.begin(), value.end()) : std::vector<Json>(1, value);
}

// Keeps the nodes whose attribute has one of the values.
void keepMatching(const Nodes& nodes, const std::string& key, const Json& values, std::vector<bool>& kept) {
  std::set<std::string, std::less<>> texts;
  std::set<double> numbers;
  for (const Json& value : asList(values)) {
    texts.insert(value.is_string() ? value.get<std::string>() : value.dump());
    if (value.is_number() || value.is_boolean()) {
      numbers.insert(value.is_number() ? value.get<double>() : value == true);
    }
  }
  for (std::size_t node = 0; node < kept.size(); ++node) {
    const std::string_view own = key == "population" ? nodes.name : nodes.attribute(key, node);
    bool matches = key == "node_id" ? texts.contains(std::to_string(nodes.ids[node])) : texts.contains(own);
    if (!matches && !numbers.empty()) {
      if (const std::optional<double> number = parseNumber(own)) matches = numbers.contains(*number);
    }
    kept[node] = kept[node] && matches;
  }
}

}  // namespace

class Inputs {
 public:
  Inputs(Circuit& circuit, const Config& simulation)
      : circuit_(circuit), config_(simulation), nodes_(circuit.nodes_), network_(circuit.connectome.network) {}

  void add(const std::string& name, const Json& input) {
    name_ = inQuotes(name);
    const std::string type = config_.text(input, "input_type");
    const std::string module = config_.text(input, "module");
    const bool spikes = type == "spikes" && (module == "h5" || module == "sonata" || module == "csv");
    if (!spikes && !(type == "current_clamp" && input.contains("amp"))) {
      fail(
          fmt::format("is of type {} with the module {}; ranvier imports spikes from SONATA's own files, and current "
                      "clamps with amp, delay and duration",
                      inQuotes(type), inQuotes(module)));
    }
    choose(config_.at(input, "node_set"));
    if (spikes) {
      const std::filesystem::path file = circuit_.use(config_.path(input, "input_file"));
      addSpikes(module == "csv" || file.extension() == ".csv" ? readSpikeTable(file) : readSpikeFile(file));
    } else {
      addCurrents(input);
    }
  }

 private:
  [[noreturn]] void fail(const std::string& problem) const {
    config_.fail(fmt::format("the input {} {}", name_, problem));
  }

  const Json& nodeSets() {
    if (!nodeSets_.is_null()) return nodeSets_;
    nodeSets_ = Json::object();
    for (const Config* config : {&std::as_const(circuit_.config_), &config_}) {
      const Json& root = config->root();
      if (root.contains("node_sets_file")) {
        nodeSets_.update(readJson(circuit_.use(config->path(root, "node_sets_file"))));
      }
      if (root.contains("node_sets") && root.at("node_sets").is_object()) nodeSets_.update(root.at("node_sets"));
    }
    return nodeSets_;
  }

  // A set is rules, a name, or a list of sets. A population is a set too.
  void choose(const Json& set) {
    chosen_.clear();
    for (const Nodes& nodes : nodes_) chosen_.emplace_back(nodes.ids.size());
    std::set<std::string> seen;
    for (std::vector<Json> waiting(1, set); !waiting.empty();) {
      const Json next = std::move(waiting.back());
      waiting.pop_back();
      if (next.is_array()) {
        waiting.insert(waiting.end(), next.begin(), next.end());
      } else if (next.is_object()) {
        chooseByRules(next);
      } else if (!next.is_string()) {
        fail("has a node set that is neither a name nor rules");
      } else if (const std::string name = next; seen.insert(name).second) {
        if (nodeSets().contains(name)) {
          waiting.push_back(nodeSets().at(name));
        } else if (name == "all" || std::ranges::count(nodes_, name, &Nodes::name) > 0) {
          chooseByRules(name == "all" ? Json::object() : Json::object({{"population", name}}));
        } else {
          fail(fmt::format("names the node set {}, which is neither defined nor a population", inQuotes(name)));
        }
      }
    }
  }

  void chooseByRules(const Json& rules) {
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      std::vector<bool> kept(chosen_[i].size(), true);
      for (const auto& rule : rules.items()) keepMatching(nodes_[i], rule.key(), rule.value(), kept);
      for (std::size_t node = 0; node < kept.size(); ++node) chosen_[i][node] = chosen_[i][node] || kept[node];
    }
  }

  // A file with one train serves the one population of its node set, whatever it calls it.
  std::size_t populationOf(const Train& train, bool alone) const {
    std::vector<std::size_t> candidates;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      if (std::ranges::count(chosen_[i], true) == 0) continue;
      if (nodes_[i].name == train.population) return i;
      candidates.push_back(i);
    }
    if (train.population.empty() && candidates.size() > 1) {
      fail("does not say which population of its node set it is for");
    }
    return candidates.size() == 1 && alone ? candidates[0] : nodes_.size();
  }

  void addSpikes(const std::vector<Train>& trains) {
    std::map<u32, std::vector<std::pair<double, u32>>> events;  // by our population
    u64 skipped = 0;
    for (const Train& train : trains) {
      const std::size_t own = populationOf(train, trains.size() == 1);
      for (std::size_t i = 0; i < train.ids.size(); ++i) {
        if (!(train.times[i] >= 0 && std::isfinite(train.times[i]))) {
          fail(fmt::format("has a spike at {} ms", train.times[i]));
        }
        const std::optional<u32> node = own < nodes_.size() ? nodes_[own].find(train.ids[i]) : std::nullopt;
        if (node && chosen_[own][*node]) {
          const Cell cell = nodes_[own].cells[*node];
          events[cell.population].emplace_back(train.times[i], cell.neuron);
        } else {
          ++skipped;
        }
      }
    }
    u64 kept = 0;
    u64 merged = 0;
    for (auto& [population, list] : events) {
      std::ranges::sort(list);
      SpikeTimes spikes;
      std::vector<double> lastStep(network_.populations[population].names.size(), -1);
      for (const auto& [time, neuron] : list) {
        const double step = kernels::math::roundToSteps(time, network_.dt);
        merged += std::exchange(lastStep[neuron], step) == step ? 1 : 0;
        spikes.times.push_back(time);
        spikes.neurons.push_back(neuron);
      }
      kept += list.size();
      network_.stimuli.push_back({.to = network_.populations[population].name, .source = std::move(spikes)});
    }
    circuit_.connectome.report.skippedInputs += skipped;
    circuit_.say(fmt::format(
        "The input {} replays {} spikes. {} are skipped, since the network or the node set lacks their cells.{}", name_,
        kept, skipped,
        merged == 0 ? ""
                    : fmt::format(" At this dt, {} share a step with another of their cell, and count once.", merged)));
  }

  void addCurrents(const Json& input) {
    const std::array lists{asList(config_.at(input, "amp")), asList(config_.at(input, "delay")),
                           asList(config_.at(input, "duration"))};
    for (const std::vector<Json>& list : lists) {
      if (list.size() != lists[0].size() || !std::ranges::all_of(list, &Json::is_number)) {
        fail("must have equally many numbers for amp, delay and duration");
      }
    }
    std::map<u32, std::vector<Neuron>> cells;  // by our population
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      for (std::size_t node = 0; node < chosen_[i].size(); ++node) {
        const u32 population = nodes_[i].cells[node].population;
        if (!chosen_[i][node] || isVirtual(network_.populations[population])) continue;
        cells[population].emplace_back(std::to_string(nodes_[i].ids[node]));
      }
    }
    std::size_t count = 0;
    for (auto& [index, neurons] : cells) {
      const Population& population = network_.populations[index];
      count += neurons.size();
      if (neurons.size() == population.names.size()) neurons.clear();
      for (std::size_t pulse = 0; pulse < lists[0].size(); ++pulse) {
        const double start = lists[1][pulse];
        network_.stimuli.push_back({.to = population.name,
                                    .source = Current{lists[0][pulse].get<double>()},
                                    .neurons = neurons,
                                    .start = start,
                                    .stop = start + lists[2][pulse].get<double>()});
      }
    }
    circuit_.say(fmt::format("The input {} is a current into {} cells, in pA as NEST takes it.", name_, count));
  }

  Circuit& circuit_;
  const Config& config_;
  const std::vector<Nodes>& nodes_;
  Network& network_;
  Json nodeSets_;
  std::string name_;
  std::vector<std::vector<bool>> chosen_;  // by SONATA's population and node
};

void Circuit::readInputs(const Config& simulation) {
  Inputs inputs(*this, simulation);
  const Json all = simulation.root().value("inputs", Json::object());
  for (const auto& input : all.items()) {
    if (isEnabled(input.value())) inputs.add(input.key(), input.value());
  }
  const bool driven = !connectome.network.stimuli.empty();
  connectome.report.drive =
      driven ? "the inputs of its own configuration" : "nothing, since its configuration has no inputs";
  if (!driven) say("There are no inputs. Those are in the configuration of a simulation, not in that of its circuit.");
}

}  // namespace ranvier::import::sonata
