#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "network/lowering.hpp"
#include "network/values.hpp"

namespace ranvier {
namespace {

using Domain = ParameterInfo::Domain;

// Every parameter of a population, given or not, drawn and checked.
class Parameters {
 public:
  Parameters(const Lowering& lowering, u32 index, std::span<const ParameterInfo> infos)
      : infos_(infos), network_(lowering.network), name_(lowering.network.populations[index].name) {
    const Population& population = lowering.network.populations[index];
    const Place place = placeOf(population);
    std::vector<std::string> known;
    for (const ParameterInfo& info : infos) known.emplace_back(info.name);
    for (const auto& [name, value] : population.parameters) {
      if (indexOf(name) < infos.size()) continue;
      const std::string synapse =
          population.synapse.empty() ? "" : fmt::format(" with {} synapses", population.synapse);
      place.at(name).fail(
          fmt::format("for {} neurons{}: {}", population.model, synapse, unknownName("key", name, known)));
    }

    const Range neurons = lowering.blueprint.directory.neuronsOf(index);
    for (const ParameterInfo& info : infos) {
      const auto given = population.parameters.find(info.name);
      if (given == population.parameters.end()) {
        values_.push_back(info.follows.empty() ? std::vector{info.standard} : values_[indexOf(info.follows)]);
        continue;
      }
      const RandomKey key{lowering.network.seed, Purpose::kNeuronParameter, static_cast<u32>(values_.size()),
                          info.domain == Domain::kInitialValue ? lowering.blueprint.initial.trial : 0};
      const Place own = place.at(info.name);
      values_.push_back(drawEach(given->second, key, neurons.begin, neurons.size(), own));
      for (const double value : values_.back()) {
        if (info.domain == Domain::kPositive) own.positive(value);
        if (info.domain == Domain::kNotNegative) own.notNegative(value);
        if (info.domain == Domain::kFlag) own.require(value == 0 || value == 1, "must be true or false", value);
        if (info.domain != Domain::kDuration) continue;
        own.require(own.steps(value, lowering.network.dt) < Step{1} << 30, "must be below 2^30 steps", value);
      }
    }
  }

  // What a model calls with a parameter's name.
  auto of(u32 neuron) const {
    return [this, neuron](std::string_view name) { return valueAt(values_[indexOf(name)], neuron); };
  }

  bool equal(std::string_view a, std::string_view b) const { return values_[indexOf(a)] == values_[indexOf(b)]; }

  bool anySet(std::string_view name) const {
    return indexOf(name) < infos_.size() &&
           std::ranges::any_of(values_[indexOf(name)], [](double value) { return value != 0; });
  }

  bool records(std::string_view variable) const {
    return std::ranges::any_of(network_.record.probes, [&](const StateProbe& probe) {
      return probe.population == name_ && probe.variable == variable;
    });
  }

  bool vary(bool initialValuesToo) const {
    for (std::size_t i = 0; i < infos_.size(); ++i) {
      if (values_[i].size() > 1 && (initialValuesToo || infos_[i].domain != Domain::kInitialValue)) return true;
    }
    return false;
  }

 private:
  std::size_t indexOf(std::string_view name) const {
    return static_cast<std::size_t>(std::ranges::find(infos_, name, &ParameterInfo::name) - infos_.begin());
  }

  std::span<const ParameterInfo> infos_;
  const Network& network_;
  const std::string& name_;
  std::vector<std::vector<double>> values_;
};

// The entries of NeuronModels that have the population's model and synapse.
std::vector<u32> candidateModels(const Population& population) {
  std::vector<std::string> models;
  std::vector<std::string> synapses;
  std::vector<u32> candidates;
  for (u32 index = 0; index < kNeuronModelCount; ++index) {
    const auto [model, synapse] =
        withModel(index, []<class Model>(Model) { return std::pair(Model::kModel, Model::kSynapse); });
    if (models.empty() || models.back() != model) models.emplace_back(model);
    if (model != population.model) continue;
    if (synapses.empty() || synapses.back() != synapse) synapses.emplace_back(synapse);
    if (synapse == (population.synapse.empty() ? synapses.front() : population.synapse)) candidates.push_back(index);
  }
  const Place place = placeOf(population);
  if (synapses.empty()) {
    place.at("model").fail(fmt::format("model must be \"{}\", but is {}", fmt::join(models, "\" or \""),
                                       population.model.empty() ? "missing" : inQuotes(population.model)));
  }
  if (candidates.empty()) {
    place.at("synapse").fail(synapses.front().empty()
                                 ? fmt::format("{} neurons have no kinds of synapse", population.model)
                                 : fmt::format("synapse must be \"{}\", but is {}", fmt::join(synapses, "\" or \""),
                                               inQuotes(population.synapse)));
  }
  return candidates;
}

template <class Model>
void completePopulation(Lowering& lowering, u32 index, const Parameters& parameters) {
  using Constants = Model::Constants;
  static_assert(alignof(Constants) == alignof(double), "constants lie back to back in one table");
  Plan& plan = lowering.plan;
  PopulationPlan& population = plan.populations[index];
  const u32 size = population.neurons.size();

  population.firstConstant = plan.constants.size();
  for (u32 neuron = 0; neuron < (population.varies ? size : 1); ++neuron) {
    if (const std::optional<ParameterFault> fault = Model::check(parameters.of(neuron))) {
      const Population& given = lowering.network.populations[index];
      placeOf(given)
          .at(given.parameters.contains(fault->name) ? fault->name : fault->other)
          .fail(fmt::format("{} must be {} {}, but they are {} and {}", fault->name, fault->relation, fault->other,
                            parameters.of(neuron)(fault->name), parameters.of(neuron)(fault->other)));
    }
    const Constants constants = Model::derive(parameters.of(neuron), Resolution{plan.dt, population.scale});
    const auto bytes = std::as_bytes(std::span(&constants, 1));
    plan.constants.insert(plan.constants.end(), bytes.begin(), bytes.end());
  }

  const NeuronView neurons = lowering.blueprint.initial.neurons.view();
  const bool statesVary = parameters.vary(true);
  const NeuronState first = Model::initial(parameters.of(0));
  for (u32 neuron = 0; neuron < size; ++neuron) {
    neurons.store<Model>(population.neurons.begin + neuron, statesVary ? Model::initial(parameters.of(neuron)) : first);
  }
}

}  // namespace

const std::vector<std::string>& populationKeys() {
  static const std::vector<std::string> keys = [] {
    std::vector<std::string> all{"size", "model", "synapse", "names"};
    for (u32 index = 0; index < kNeuronModelCount; ++index) {
      withModel(index, [&]<class Model>(Model) {
        for (const ParameterInfo& info : Model::kParameters) all.emplace_back(info.name);
      });
    }
    return all;
  }();
  return keys;
}

bool isFlag(std::string_view key) {
  const auto isThisFlag = [&](const ParameterInfo& info) { return info.name == key && info.domain == Domain::kFlag; };
  return std::apply(
      [&]<class... Model>(Model...) { return (std::ranges::any_of(Model::kParameters, isThisFlag) || ...); },
      NeuronModels());
}

Completion lowerPopulation(Lowering& lowering, u32 index) {
  Plan& plan = lowering.plan;
  Completion completion;
  for (const u32 candidate : candidateModels(lowering.network.populations[index])) {
    if (completion) break;
    withModel(candidate, [&]<class Model>(Model) {
      Parameters parameters(lowering, index, Model::kParameters);
      if (!Model::suits(parameters)) return;
      const Range neurons = lowering.blueprint.directory.neuronsOf(index);
      plan.populations.push_back({.neurons = neurons,
                                  .model = candidate,
                                  .channels = Model::kChannels,
                                  .varies = parameters.vary(false),
                                  .noisy = parameters.anySet("noise")});
      plan.populationIndex.resize(neurons.end, index);
      plan.channels = std::max(plan.channels, Model::kChannels);
      plan.variables = std::max(plan.variables, Model::kVariables);
      completion = [&lowering, index, parameters = std::move(parameters)] {
        completePopulation<Model>(lowering, index, parameters);
      };
    });
  }
  return completion;
}

}  // namespace ranvier
