// SONATA's edges. A value of the edge itself comes before that of its type.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "import/sonata/circuit.hpp"
#include "io/table.hpp"
#include "model/portable.hpp"

namespace ranvier::import::sonata {
namespace {

using kernels::u32;
using kernels::u64;

constexpr u64 kEdgesAtOnce = 1 << 18;

enum Property : std::uint8_t { kWeight, kDelay, kSynapses, kSign };
const std::array<std::string, 4> kProperties{"syn_weight", "delay", "nsyns", "sign"};

using TypeValues = std::array<std::optional<double>, kProperties.size()>;
using GroupValues = std::array<std::vector<double>, kProperties.size()>;

std::string_view attribute(const Attributes& type, std::string_view key) {
  const auto found = type.find(key);
  return found == type.end() ? std::string_view() : found->second;
}

TypeValues valuesOf(const Attributes& type, const Json& parameters, const Hdf5Node& edges) {
  const std::string_view function = attribute(type, "weight_function");
  if (!function.empty() && function != "wmax" && function != "default_weight_fnc") {
    edges.fail(
        fmt::format("gets its weights from the Python function {}; store them as syn_weight", inQuotes(function)));
  }
  const std::string_view model = attribute(type, "model_template");
  if (!model.empty() && !model.ends_with("static_synapse")) {
    edges.fail(fmt::format("has synapses of the model {}; ranvier imports only static ones", inQuotes(model)));
  }
  TypeValues values;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (const std::string_view text = attribute(type, kProperties[i]); !text.empty()) {
      values[i] = parseNumber(text);
      if (!values[i]) edges.fail(fmt::format("has a type whose {} is {}", kProperties[i], inQuotes(text)));
    }
    const std::string key = i == kWeight ? "weight" : kProperties[i];
    if (!parameters.contains(key)) continue;
    if (!parameters.at(key).is_number()) edges.fail(fmt::format("has a synapse model whose {} is not a number", key));
    if (!values[i]) values[i] = parameters.at(key).get<double>();
  }
  return values;
}

GroupValues valuesOf(const Hdf5Node& edges, u64 group) {
  GroupValues values;
  if (!edges.has(std::to_string(group))) return values;
  const Hdf5Node lists = edges.at(std::to_string(group));
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (lists.has(kProperties[i])) values[i] = lists.at(kProperties[i]).numbers();
  }
  return values;
}

template <class Values, class Make>
const Values& cached(std::map<u64, Values>& known, u64 key, Make make) {
  const auto found = known.find(key);
  return found != known.end() ? found->second : known.emplace(key, make()).first->second;
}

}  // namespace

const Nodes& Circuit::nodesOf(const Hdf5Node& ids) const {
  const std::optional<std::string> name = ids.textAttribute("node_population");
  if (!name && nodes_.size() == 1) return nodes_[0];
  if (!name) ids.fail("does not say which population it is about");
  const auto found = std::ranges::find(nodes_, *name, &Nodes::name);
  if (found == nodes_.end()) {
    ids.fail(fmt::format("is about the population {}, which no file of nodes has", inQuotes(*name)));
  }
  return *found;
}

void Circuit::readEdges(const Json& entry) {
  const Hdf5Node all = Hdf5Node::open(use(config_.path(entry, "edges_file"))).at("edges");
  for (const std::string& name : all.members()) readEdgePopulation(all.at(name), readTypes(entry, "edge", name));
}

void Circuit::readEdgePopulation(const Hdf5Node& group, const std::map<u64, Attributes>& types) {
  const std::array ends{group.at("source_node_id"), group.at("target_node_id")};
  const std::array nodes{&nodesOf(ends[0]), &nodesOf(ends[1])};
  const u64 size = std::max(ends[0].size(), ends[1].size());
  const Network& network = connectome.network;
  const std::string file = network.files.back();
  std::map<u64, TypeValues> typeValues;
  std::map<u64, GroupValues> groupValues;
  for (u64 first = 0; first < size; first += kEdgesAtOnce) {
    const u64 count = std::min(kEdgesAtOnce, size - first);
    const Membership members(group, "edge", first, count);
    const std::array ids{ends[0].ids(first, count), ends[1].ids(first, count)};
    for (u64 i = 0; i < count; ++i) {
      const TypeValues& ofType = cached(typeValues, members.types[i], [&] {
        const auto type = types.find(members.types[i]);
        if (types.empty()) return TypeValues();
        if (type == types.end()) group.fail(fmt::format("has the type {}, which its table lacks", members.types[i]));
        return valuesOf(type->second, parameters("synaptic_models_dir", attribute(type->second, "dynamics_params")),
                        group);
      });
      const GroupValues& own =
          cached(groupValues, members.groups[i], [&] { return valuesOf(group, members.groups[i]); });
      const auto value = [&](Property property) -> std::optional<double> {
        if (own[property].empty()) return ofType[property];
        if (members.indices[i] >= own[property].size()) {
          group.fail(fmt::format("has too few of {}", kProperties[property]));
        }
        return own[property][members.indices[i]];
      };
      const auto cell = [&](int end) {
        const std::optional<u32> node = nodes[end]->find(ids[end][i]);
        if (!node) {
          ends[end].fail(fmt::format("has the id {}, which {} lacks", ids[end][i], inQuotes(nodes[end]->name)));
        }
        return nodes[end]->cells[*node];
      };
      const Cell pre = cell(0);
      const Cell post = cell(1);
      const double weight = value(kSign).value_or(1) * value(kWeight).value_or(1) * value(kSynapses).value_or(1);
      if (!std::isfinite(weight)) group.fail(fmt::format("has a weight that is not a number, at edge {}", first + i));
      ++connectome.report.rows;
      weightSum_ += weight;
      withoutWeight_ += value(kWeight) ? 0 : 1;
      withoutDelay_ += value(kDelay) ? 0 : 1;
      if (isVirtual(network.populations[post.population])) {
        ++ontoVirtual_;
        continue;
      }
      wirings_.try_emplace({pre.population, post.population}, file, true, network.dt, options_.simulation)
          .first->second.add({pre.neuron, post.neuron, weight, value(kDelay).value_or(kUsualDelay)});
    }
  }
}

void Circuit::finishEdges() {
  Network& network = connectome.network;
  ImportReport& report = connectome.report;
  report.weightSum = static_cast<double>(weightSum_);
  for (auto& [ends, wiring] : wirings_) {
    const Population& from = network.populations[ends.first];
    const Population& to = network.populations[ends.second];
    say(fmt::format("{} edges run from {} to {}.", wiring.size(), inQuotes(from.name), inQuotes(to.name)));
    report.raisedDelays += wiring.raisedDelays();
    network.projections.push_back(
        {.from = from.name, .to = to.name, .rule = std::move(wiring).finish(static_cast<u32>(from.names.size()))});
  }
  say("An edge weighs sign x syn_weight x nsyns, where the sign is that of its synapse model.");
  if (withoutWeight_ > 0) say(fmt::format("{} edges have no syn_weight, so it is 1.", withoutWeight_));
  if (withoutDelay_ > 0) say(fmt::format("{} edges have no delay, so it is {} ms.", withoutDelay_, kUsualDelay));
  if (ontoVirtual_ > 0) say(fmt::format("{} edges end on virtual cells, and are left out.", ontoVirtual_));
  say(sayRaisedDelays(report.raisedDelays, network.dt));
}

}  // namespace ranvier::import::sonata
