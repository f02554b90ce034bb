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
      : infos_(infos), seed_(lowering.network.seed), neurons_(lowering.blueprint.directory.neuronsOf(index)) {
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

    for (const StateProbe& probe : lowering.network.record.probes) {
      if (probe.population == population.name) recorded_.push_back(probe.variable);
    }
    for (const ParameterInfo& info : infos) {
      const auto given = population.parameters.find(info.name);
      if (given == population.parameters.end()) {
        values_.push_back(info.follows.empty() ? std::vector{info.standard} : values_[indexOf(info.follows)]);
        continue;
      }
      const Place own = place.at(info.name);
      const bool drawn =
          std::holds_alternative<Uniform>(given->second.form) || std::holds_alternative<Normal>(given->second.form);
      if (drawn && info.domain == Domain::kInitialValue) drawnInEachTrial_.emplace_back(values_.size(), given->second);
      values_.push_back(draw(given->second, values_.size(), 0, own));
      for (const double value : values_.back()) check(value, info.domain, lowering.network.dt, own);
    }
    applyExperiment(lowering, index);
  }

  bool differBetweenTrials() const { return !drawnInEachTrial_.empty(); }

  Parameters inTrial(u32 trial) const {
    const Origin checkedBefore;
    Parameters own = *this;
    for (const auto& [parameter, value] : drawnInEachTrial_) {
      own.values_[parameter] = draw(value, parameter, trial, {checkedBefore, ""});
    }
    return own;
  }

  // Initial values aside.
  bool alike(u32 a, u32 b) const {
    for (std::size_t i = 0; i < infos_.size(); ++i) {
      if (values_[i].size() > 1 && infos_[i].domain != Domain::kInitialValue && values_[i][a] != values_[i][b]) {
        return false;
      }
    }
    return true;
  }

  // A neuron that most are like, if most are alike (Boyer and Moore's vote).
  u32 usualNeuron() const {
    u32 candidate = 0;
    for (u32 neuron = 0, lead = 0; neuron < neurons_.size(); ++neuron) {
      if (lead == 0) candidate = neuron;
      lead = alike(neuron, candidate) ? lead + 1 : lead - 1;
    }
    return candidate;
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

  bool records(std::string_view variable) const { return std::ranges::count(recorded_, variable) > 0; }

  bool vary(bool initialValuesToo) const {
    for (std::size_t i = 0; i < infos_.size(); ++i) {
      if (values_[i].size() > 1 && (initialValuesToo || infos_[i].domain != Domain::kInitialValue)) return true;
    }
    return false;
  }

 private:
  static void check(double value, Domain domain, double dt, const Place& place) {
    if (domain == Domain::kPositive) place.positive(value);
    if (domain == Domain::kNotNegative) place.notNegative(value);
    if (domain == Domain::kFlag) place.require(value == 0 || value == 1, "must be true or false", value);
    if (domain == Domain::kDuration) {
      place.require(place.steps(value, dt) < Step{1} << 30, "must be below 2^30 steps", value);
    }
  }

  std::vector<double> draw(const Value& value, std::size_t parameter, u32 trial, const Place& place) const {
    return drawEach(value, {seed_, Purpose::kNeuronParameter, static_cast<u32>(parameter), trial}, neurons_.begin,
                    neurons_.size(), place);
  }

  void applyExperiment(const Lowering& lowering, u32 index) {
    const Experiment& experiment = lowering.network.experiment;
    if (!experiment.refractory || lowering.stimulated[index].empty()) return;
    const Place place = Place(experiment.origin, "the experiment").at("refractory");
    if (indexOf("refractory") == infos_.size()) {
      place.fail(fmt::format("{} neurons have no refractory time", lowering.network.populations[index].model));
    }
    check(*experiment.refractory, Domain::kDuration, lowering.network.dt, place);
    std::vector<double>& values = values_[indexOf("refractory")];
    values.resize(neurons_.size(), double{values[0]});
    for (const u32 neuron : lowering.stimulated[index]) values[neuron] = *experiment.refractory;
  }

  std::size_t indexOf(std::string_view name) const {
    return static_cast<std::size_t>(std::ranges::find(infos_, name, &ParameterInfo::name) - infos_.begin());
  }

  std::span<const ParameterInfo> infos_;
  u64 seed_;
  Range neurons_;
  std::vector<std::string> recorded_;
  std::vector<std::vector<double>> values_;
  std::vector<std::pair<std::size_t, Value>> drawnInEachTrial_;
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
void storeInitialStates(const Parameters& parameters, Range neurons, const NeuronView& states) {
  const bool statesVary = parameters.vary(true);
  const NeuronState first = Model::initial(parameters.of(0));
  for (u32 neuron = 0; neuron < neurons.size(); ++neuron) {
    states.store<Model>(neurons.begin + neuron, statesVary ? Model::initial(parameters.of(neuron)) : first);
  }
}

template <class Model>
void completePopulation(Lowering& lowering, u32 index, const Parameters& parameters) {
  using Constants = Model::Constants;
  static_assert(alignof(Constants) == alignof(double), "constants lie back to back in one table");
  Plan& plan = lowering.plan;
  PopulationPlan& population = plan.populations[index];
  const u32 size = population.neurons.size();

  const auto constantsOf = [&](u32 neuron) {
    if (const std::optional<ParameterFault> fault = Model::check(parameters.of(neuron))) {
      const Population& given = lowering.network.populations[index];
      placeOf(given)
          .at(given.parameters.contains(fault->name) ? fault->name : fault->other)
          .fail(fmt::format("{} must be {} {}, but they are {} and {}", fault->name, fault->relation, fault->other,
                            parameters.of(neuron)(fault->name), parameters.of(neuron)(fault->other)));
    }
    return Model::derive(parameters.of(neuron), Resolution{plan.dt, population.scale});
  };
  population.usual = population.varies ? parameters.usualNeuron() : 0;
  const Constants usual = constantsOf(population.usual);
  const u32 count = population.varies ? size : 1;
  population.firstConstant = plan.constants.size();
  plan.constants.resize(population.firstConstant + count * sizeof usual);
  for (u32 neuron = 0; neuron < count; ++neuron) {
    std::byte* const place = &plan.constants[population.firstConstant + neuron * sizeof usual];
    if (parameters.alike(neuron, population.usual)) {
      std::memcpy(place, &usual, sizeof usual);
    } else {
      const Constants own = constantsOf(neuron);
      std::memcpy(place, &own, sizeof own);
    }
  }

  storeInitialStates<Model>(parameters, population.neurons, lowering.blueprint.initial.neurons.view());
  if (!parameters.differBetweenTrials()) return;
  lowering.blueprint.initialDraws.emplace_back(
      [parameters, neurons = population.neurons](u32 trial, const NeuronView& states) {
        if (trial != 0) storeInitialStates<Model>(parameters.inTrial(trial), neurons, states);
      });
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
