// SONATA's nodes, and the neuron models that they name.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "import/sonata/circuit.hpp"
#include "io/table.hpp"
#include "network/directory.hpp"

namespace ranvier::import::sonata {
namespace {

using kernels::u32;
using kernels::u64;
using Overrides = std::map<std::string, std::vector<double>>;  // by node; NaN where it has none

struct Parameter {
  std::string theirs;  // empty if it is fixed
  std::string ours;
  double usual;
  double factor = 1;
};

struct Model {
  std::string name;
  std::string ours;
  std::string synapse;
  std::vector<Parameter> parameters;
  std::string remark;
};

std::vector<Parameter> nestLif(bool currents) {
  std::vector<Parameter> parameters{
      {"C_m", "c_m", 250},          {"tau_m", "tau_m", 10},     {"E_L", "v_rest", -70}, {"V_reset", "v_reset", -70},
      {"V_th", "v_threshold", -55}, {"t_ref", "refractory", 2}, {"I_e", "i_offset", 0}, {"V_m", "v_init", -70}};
  if (currents) parameters.insert(parameters.end(), {{"tau_syn_ex", "tau_exc", 2}, {"tau_syn_in", "tau_inh", 2}});
  return parameters;
}

constexpr auto kNestRemark = "with NEST's defaults, which start them at -70 mV unless V_m is set";

// IntFire1 fires above 1, not at 1. Its files give times in seconds.
const std::vector<Model> kModels{
    {"virtual", "threshold", "", {}, "that only replay their input"},
    {"nrn:IntFire1",
     "lif",
     "delta",
     {{"tau", "tau_m", 0.01, 1000},
      {"refrac", "refractory", 0.005, 1000},
      {"", "v_rest", 0},
      {"", "v_reset", 0},
      {"", "v_threshold", 1 + 1e-9}},
     "whose voltage is NEURON's m, with tau and refrac read as seconds"},
    {"nest:iaf_psc_delta", "lif", "delta", nestLif(false), kNestRemark},
    {"nest:iaf_psc_exp", "lif", "current", nestLif(true), kNestRemark},
    {"nest:iaf_psc_alpha", "lif", "alpha", nestLif(true), kNestRemark},
};

const Model& modelOf(const Nodes& nodes, std::size_t node, const Hdf5Node& group) {
  const std::string_view type = nodes.attribute("model_type", node);
  const std::string_view name = type == "virtual" ? type : nodes.attribute("model_template", node);
  const auto found = std::ranges::find(kModels, name, &Model::name);
  if (found != kModels.end()) return *found;
  std::vector<std::string> known;
  std::ranges::transform(kModels, std::back_inserter(known), &Model::name);
  group.fail(fmt::format("has cells of type {} with the model {}; ranvier imports only point networks of {}",
                         inQuotes(type), inQuotes(name), fmt::join(known, ", ")));
}

// Copies a group's list to the places of its members.
template <class Value>
void spread(const std::vector<Value>& values, const Hdf5Node& list, const Membership& members, u64 group,
            std::vector<Value>& byNode) {
  for (std::size_t node = 0; node < byNode.size(); ++node) {
    if (members.groups[node] != group) continue;
    if (members.indices[node] >= values.size()) list.fail("is shorter than its group");
    byNode[node] = values[members.indices[node]];
  }
}

// A list of numbers may stand for texts in the group's library.
std::vector<std::string> textsOf(const Hdf5Node& group, const std::string& name) {
  const Hdf5Node list = group.at(name);
  if (!group.has("@library") || !group.at("@library").has(name)) return list.texts();
  const std::vector<std::string> library = group.at("@library").at(name).texts();
  std::vector<std::string> texts;
  for (const u64 entry : list.ids()) {
    if (entry >= library.size()) list.fail("points beyond its library");
    texts.push_back(library[entry]);
  }
  return texts;
}

void readGroups(const Hdf5Node& population, const Membership& members, Nodes& nodes, Overrides& overrides) {
  const std::size_t size = nodes.ids.size();
  for (const std::string& groupName : population.members()) {
    const std::optional<u64> id = parseIndex(groupName);
    if (!id) continue;
    const Hdf5Node group = population.at(groupName);
    for (const std::string& name : group.members()) {
      const Hdf5Node item = group.at(name);
      if (item.isList()) {
        spread(textsOf(group, name), item, members, *id, nodes.attributes.try_emplace(name, size).first->second);
      } else if (name == "dynamics_params") {
        for (const std::string& key : item.members()) {
          const Hdf5Node list = item.at(key);
          spread(list.numbers(), list, members, *id, overrides.try_emplace(key, size, NAN).first->second);
        }
      }
    }
  }
}

void addAnnotations(const Nodes& nodes, std::span<const u32> members, Population& population) {
  for (const auto& [name, values] : nodes.attributes) {
    Annotation annotation{columnKey(name) == "name" ? name + "_2" : name};
    for (const u32 node : members) annotation.values.push_back(values[node]);
    if (std::ranges::all_of(annotation.values, &std::string::empty)) continue;
    population.annotations.push_back(std::move(annotation));
  }
}

}  // namespace

std::optional<u32> Nodes::find(u64 id) const {
  if (id < ids.size() && ids[id] == id) return static_cast<u32>(id);
  const auto found = std::ranges::lower_bound(byId, id, {}, [&](u32 node) { return ids[node]; });
  return found != byId.end() && ids[*found] == id ? std::optional(*found) : std::nullopt;
}

std::string_view Nodes::attribute(std::string_view key, std::size_t node) const {
  const auto found = attributes.find(key);
  return found == attributes.end() ? std::string_view() : found->second[node];
}

void Circuit::readNodes(const Json& entry) {
  const Hdf5Node all = Hdf5Node::open(use(config_.path(entry, "nodes_file"))).at("nodes");
  for (const std::string& name : all.members()) {
    const Hdf5Node group = all.at(name);
    if (!isUtf8(name)) all.fail("has a population whose name is not UTF-8 text");
    if (std::ranges::count(nodes_, name, &Nodes::name) > 0) group.fail("has the name of an earlier population");
    const u64 size = group.at("node_type_id").size();
    if (size > kMostNeurons) group.fail(fmt::format("has more than the limit of {} nodes", kMostNeurons));
    const Membership members(group, "node", 0, size);
    Nodes nodes{.name = name, .byId = std::vector<u32>(size)};
    std::iota(nodes.byId.begin(), nodes.byId.end(), 0);
    nodes.ids = group.has("node_id") ? group.at("node_id").ids(0, size)
                                     : std::vector<u64>(nodes.byId.begin(), nodes.byId.end());
    const auto idOf = [&](u32 node) { return nodes.ids[node]; };
    std::ranges::sort(nodes.byId, {}, idOf);
    if (const auto twice = std::ranges::adjacent_find(nodes.byId, {}, idOf); twice != nodes.byId.end()) {
      group.fail(fmt::format("has two nodes with the id {}", idOf(*twice)));
    }

    const std::map<u64, Attributes> types = readTypes(entry, "node", name);
    for (std::size_t node = 0; node < size && !types.empty(); ++node) {
      const auto type = types.find(members.types[node]);
      if (type == types.end()) group.fail(fmt::format("has the type {}, which its table lacks", members.types[node]));
      for (const auto& [key, value] : type->second) nodes.attributes.try_emplace(key, size).first->second[node] = value;
    }
    Overrides overrides;
    readGroups(group, members, nodes, overrides);
    addPopulations(nodes, group, overrides);
    nodes_.push_back(std::move(nodes));
  }
}

void Circuit::addPopulations(Nodes& nodes, const Hdf5Node& group, const Overrides& overrides) {
  std::map<const Model*, std::vector<u32>> parts;
  for (u32 node = 0; node < nodes.ids.size(); ++node) parts[&modelOf(nodes, node, group)].push_back(node);
  nodes.cells.resize(nodes.ids.size());
  std::vector<Population>& populations = connectome.network.populations;
  for (const auto& [model, members] : parts) {
    const std::string suffix = parts.size() == 1 ? "" : '_' + model->name.substr(model->name.find(':') + 1);
    Population population{.name = nodes.name + suffix, .model = model->ours, .synapse = model->synapse};
    if (std::ranges::count(populations, population.name, &Population::name) > 0) {
      group.fail(fmt::format("would become {}, which is another population's name", inQuotes(population.name)));
    }
    std::map<std::string, std::vector<double>> values;
    for (const u32 node : members) {
      nodes.cells[node] = {static_cast<u32>(populations.size()), static_cast<u32>(population.names.size())};
      population.names.push_back(std::to_string(nodes.ids[node]));
      if (isVirtual(population)) continue;
      for (const Parameter& parameter : model->parameters) {
        values[parameter.ours].push_back(parameter.usual * parameter.factor);
      }
      const auto set = [&, &model = *model](const std::string& key, double value) {
        const auto parameter = std::ranges::find(model.parameters, key, &Parameter::theirs);
        if (key.empty() || parameter == model.parameters.end()) {
          group.fail(fmt::format("sets {}, which ranvier's {} lacks", inQuotes(key), model.name));
        }
        values[parameter->ours].back() = value * parameter->factor;
      };
      for (const auto& given :
           parameters("point_neuron_models_dir", nodes.attribute("dynamics_params", node)).items()) {
        if (given.key() != "type") set(given.key(), given.value().is_number() ? given.value().get<double>() : NAN);
      }
      for (const auto& [key, byNode] : overrides) {
        if (!std::isnan(byNode[node])) set(key, byNode[node]);
      }
    }
    for (auto& [key, each] : values) {
      if (!std::ranges::all_of(each, [](double value) { return std::isfinite(value); })) {
        group.fail(fmt::format("gives {} a value that is not a number", key));
      }
      const bool varies = std::ranges::adjacent_find(each, std::not_equal_to()) != each.end();
      population.parameters.emplace(key, varies ? Value(std::move(each)) : Value(each[0]));
    }
    addAnnotations(nodes, members, population);
    say(fmt::format("Population {} has {} cells ({}), which become \"{}\" neurons {}.", inQuotes(population.name),
                    members.size(), model->name, model->ours, model->remark));
    populations.push_back(std::move(population));
  }
}

}  // namespace ranvier::import::sonata
