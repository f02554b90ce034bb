// Everything that changes while one trial runs, in a form that no back end's layout shows through.
#pragma once

#include <compare>
#include <vector>

#include "common/plan.hpp"

namespace ranvier::kernels {

struct SpikeEvent {
  Step step = 0;
  u32 neuron = 0;

  auto operator<=>(const SpikeEvent&) const = default;
};

struct NeuronView {
  u64 stride = 0;
  double* variables = nullptr;  // [variable][neuron]
  i32* wait = nullptr;
  double* current = nullptr;
  u64* spikeCounts = nullptr;

  template <class Model>
  RANVIER_HD NeuronState load(u64 neuron) const {
    NeuronState state;
    for (int v = 0; v < Model::kVariables; ++v) state.variables[v] = variables[v * stride + neuron];
    state.wait = wait[neuron];
    return state;
  }

  template <class Model>
  RANVIER_HD void store(u64 neuron, const NeuronState& state) const {
    for (int v = 0; v < Model::kVariables; ++v) variables[v * stride + neuron] = state.variables[v];
    wait[neuron] = state.wait;
  }
};

enum class Outcome : u8 { kQuiet, kFired, kBroken };

// Completes the step of a neuron that crossed its threshold or was forced.
template <class Model>
RANVIER_HD Outcome fireNeuron(const typename Model::Constants& constants, const NeuronView& neurons, u32 neuron,
                              NeuronState& state) {
  if (isBroken<Model>(state)) return Outcome::kBroken;
  Model::fire(constants, state);
  ++neurons.spikeCounts[neuron];
  return Outcome::kFired;
}

// The whole step of one neuron.
RANVIER_HD inline Outcome updateNeuron(const PlanView& plan, const NeuronView& neurons, u32 neuron,
                                       const std::array<i64, kMostChannels>& sums, bool forced, Step step) {
  const PopulationPlan& population = plan.populationOf(neuron);
  return withModel(population.model, [&](auto model) {
    using Model = decltype(model);
    const auto& constants = plan.constantsOf<Model>(population, neuron);
    NeuronInput input{.current = neurons.current[neuron]};
    for (u32 channel = 0; channel < Model::kChannels; ++channel) {
      input.sums[channel] = static_cast<double>(sums[channel]);
    }
    NeuronState state = neurons.load<Model>(neuron);
    const bool fires = stepNeuron<Model>(constants, state, input, step == 0) || forced;
    const Outcome outcome = fires ? fireNeuron<Model>(constants, neurons, neuron, state) : Outcome::kQuiet;
    neurons.store<Model>(neuron, state);
    return outcome;
  });
}

RANVIER_HD inline double voltageOf(const PlanView& plan, const NeuronView& neurons, u32 neuron) {
  const PopulationPlan& population = plan.populationOf(neuron);
  return withModel(population.model, [&](auto model) {
    using Model = decltype(model);
    return Model::voltage(plan.constantsOf<Model>(population, neuron), neurons.load<Model>(neuron));
  });
}

template <template <class> class Array>
struct NeuronArrays {
  Array<double> variables;
  Array<i32> wait;
  Array<double> current;
  Array<u64> spikeCounts;

  // Pairs each array with its like in `other`. All saving and restoring goes through here.
  void visit(auto& other, auto pair) {
    pair(variables, other.variables);
    pair(wait, other.wait);
    pair(current, other.current);
    pair(spikeCounts, other.spikeCounts);
  }

  NeuronView view() { return {wait.size(), variables.data(), wait.data(), current.data(), spikeCounts.data()}; }

  bool operator==(const NeuronArrays&) const = default;
};

template <class T>
using Vector = std::vector<T>;

using HostNeurons = NeuronArrays<Vector>;

// Input on its way is not part of the state: it follows from the recent spikes.
struct TrialState {
  u32 trial = 0;
  Step step = 0;  // the next to run
  u64 synapticEvents = 0;
  HostNeurons neurons;
  std::vector<SpikeEvent> recentSpikes;          // of the last Plan::history steps, ascending
  std::vector<std::vector<Connection>> dynamic;  // for each pathway, by pre, post and delay

  bool operator==(const TrialState&) const = default;
};

}  // namespace ranvier::kernels
