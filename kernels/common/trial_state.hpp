// Everything that changes while one trial runs, in a form that no back end's layout shows through.
#pragma once

#include <compare>
#include <new>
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

  // The neurons from `first` on.
  NeuronView from(u64 first) const {
    return {stride, variables == nullptr ? nullptr : variables + first, wait + first, current + first,
            spikeCounts + first};
  }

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
RANVIER_HD Outcome fireNeuron(const typename Model::Constants& constants, NeuronState& state) {
  if (isBroken<Model>(state)) return Outcome::kBroken;
  Model::fire(constants, state);
  return Outcome::kFired;
}

// What kicks and noise add to the voltage in one step.
RANVIER_HD inline double jumpOf(i64 kicks, double noise, double normal) {
  return static_cast<double>(kicks) / kKickScale + noise * normal;
}

// Noise belongs to the time that a step integrates, and most models' first step has none.
template <class Model>
RANVIER_HD bool feelsNoiseIn(Step step) {
  return step > 0 || Model::kTakesInputFirst;
}

// All that is summed for one neuron in one step.
struct Gathered {
  std::array<i64, kMostChannels> sums{};
  i64 kicks = 0;
  bool forced = false;

  // `count` events of a stimulus.
  RANVIER_HD void add(Effect effect, i64 weight, u32 count, u32 channels) {
    forced = forced || (effect == Effect::kForce && count > 0);
    kicks += effect == Effect::kKick ? weight * count : 0;
    for (u32 channel = 0; channel < kMostChannels; ++channel) {
      sums[channel] += effect == Effect::kAddWeight && channel == channelOf(weight, channels) ? weight * count : 0;
    }
  }
};

// The whole step of one neuron.
template <class Model>
class NeuronStepper {
 public:
  RANVIER_HD NeuronStepper(const PlanView& plan, const PopulationPlan& population, u32 trial, u32 neuron,
                           double current)
      : plan_(plan),
        constants_(plan.constantsOf<Model>(population, neuron)),
        current_(current),
        trial_(trial),
        neuron_(neuron),
        noisy_(population.noisy),
        kicked_(population.kicked) {}

  RANVIER_HD Outcome step(NeuronState& state, const Gathered& gathered, Step step) const {
    NeuronInput input{.current = current_};
    for (u32 i = 0; i < Model::kChannels; ++i) input.sums[i] = static_cast<double>(gathered.sums[i]);
    if constexpr (Model::kContinuous) {
      if (noisy_ || kicked_) {
        input.jump = jumpOf(gathered.kicks, constants_.noise, noisy_ && feelsNoiseIn<Model>(step) ? normalAt(step) : 0);
      }
    }
    if (flushesBefore(step)) {
      for (int v = 0; v < Model::kVariables; ++v) state.variables[v] = math::flushTiny(state.variables[v]);
    }
    const bool fires = stepNeuron<Model>(constants_, state, input, step == 0) || gathered.forced;
    return fires ? fireNeuron<Model>(constants_, state) : Outcome::kQuiet;
  }

 private:
  RANVIER_HD double normalAt(Step step) const {
    const RandomBlock words = plan_.noiseKey(trial_).block(neuron_ / 4, step);
    return math::normalQuantile(toUniform(words.word(neuron_ % 4)));
  }

  const PlanView& plan_;
  const typename Model::Constants& constants_;
  double current_;
  u32 trial_;
  u32 neuron_;
  bool noisy_;
  bool kicked_;
};

// `neurons` holds those from `first` on.
RANVIER_HD inline double readProbe(const PlanView& plan, const NeuronView& neurons, Probe probe, u32 first = 0) {
  const PopulationPlan& population = plan.populationOf(probe.neuron);
  const double value = neurons.variables[probe.reading * neurons.stride + (probe.neuron - first)];
  if (probe.reading > 0) return value;
  return value + withModel(population.model, [&]<class Model>(Model) {
           return Model::voltageOffset(plan.constantsOf<Model>(population, probe.neuron));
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

// Starts arrays on a cache line, so that no vector load straddles two.
template <class T>
struct LineAllocator {
  using value_type = T;

  LineAllocator() = default;
  template <class Other>
  explicit LineAllocator(LineAllocator<Other> /*other*/) {}

  static T* allocate(std::size_t count) {
    return static_cast<T*>(operator new(count * sizeof(T), std::align_val_t{64}));
  }
  static void deallocate(T* array, std::size_t /*count*/) { operator delete(array, std::align_val_t{64}); }
  bool operator==(const LineAllocator&) const = default;
};

template <class T>
using Vector = std::vector<T, LineAllocator<T>>;

using HostNeurons = NeuronArrays<Vector>;
using HostPlastic = PlasticArrays<Vector>;

// Input on its way is not part of the state: it follows from the recent spikes.
struct TrialState {
  u32 trial = 0;
  Step step = 0;  // the next to run
  u64 synapticEvents = 0;
  HostNeurons neurons;
  HostPlastic plastic;                           // caught up
  std::vector<SpikeEvent> recentSpikes;          // of the last Plan::history steps, ascending
  std::vector<std::vector<Connection>> dynamic;  // for each pathway, by pre, post and delay

  bool operator==(const TrialState&) const = default;
};

}  // namespace ranvier::kernels
