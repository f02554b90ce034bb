#include "cpu/neurons.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace ranvier::kernels::cpu {
namespace {

// The loop that the compiler vectorises. Its arguments are copies, which no store can change.
template <class Model, class Sum, class ConstantsOf, class CurrentOf>
void stepEach(u64 count, NeuronView state, std::array<Sum*, Model::kChannels> sums, u8* firing, bool firstStep,
              ConstantsOf constantsOf, CurrentOf currentOf) {
#ifndef __clang__
#pragma GCC ivdep
#endif
  for (u64 i = 0; i < count; ++i) {
    NeuronInput input{.current = currentOf(i)};
    for (u32 channel = 0; channel < Model::kChannels; ++channel) {
      input.sums[channel] = static_cast<double>(sums[channel][i]);
      sums[channel][i] = 0;
    }
    NeuronState neuron = state.load<Model>(i);
    const bool crossed = stepNeuron<Model>(constantsOf(i), neuron, input, firstStep);
    state.store<Model>(i, neuron);
    firing[i] |= static_cast<u8>(crossed);
  }
}

}  // namespace

Neurons::Neurons(const PlanView& plan, Range owned, NeuronView state) : plan_(plan), owned_(owned), state_(state) {
  for (u32 first = owned.begin; first < owned.end; first = runs_.back().neurons.end) {
    const PopulationPlan& population = plan.populationOf(first);
    const Range neurons = population.neurons.overlap(owned);
    const bool hasCurrents =
        std::any_of(state.current + neurons.begin, state.current + neurons.end, [](double c) { return c != 0; });
    runs_.push_back({&population, neurons, hasCurrents});
  }
}

void Neurons::setCurrent(u32 neuron, double current) {
  state_.current[neuron] = current;
  runs_[plan_.populationIndex[neuron] - plan_.populationIndex[owned_.begin]].hasCurrents = true;
}

template <class Model, class Sum>
void Neurons::markCrossings(InstructionSet instructions, const Run& run, Step step, const Inputs& inputs) const {
  using Constants = Model::Constants;
  const u32 first = run.neurons.begin;
  const NeuronView state{state_.stride, state_.variables + (Model::kVariables > 0 ? first : 0), state_.wait + first,
                         state_.current + first};
  std::array<Sum*, Model::kChannels> sums{};
  for (u32 channel = 0; channel < Model::kChannels; ++channel) {
    sums[channel] = inputs.sums<Sum>(step, channel) + (first - owned_.begin);
  }
  const auto stepAll = [&](bool firstStep, auto constantsOf, auto currentOf) {
    stepEach<Model>(run.neurons.size(), state, sums, inputs.firing() + (first - owned_.begin), firstStep, constantsOf,
                    currentOf);
  };

  const Constants* constants = &plan_.constantsOf<Model>(*run.population, first);
  const auto ownCurrent = [current = state.current](u64 i) { return current[i]; };
  if (step == 0) {
    const u64 stride = run.population->varies ? 1 : 0;
    stepAll(true, [=](u64 i) -> const Constants& { return constants[i * stride]; }, ownCurrent);
    return;
  }
  runWith(instructions, [&] {
    const auto shared = [copy = *constants](u64) -> const Constants& { return copy; };
    if (run.population->varies) {
      stepAll(false, [=](u64 i) { return constants[i]; }, ownCurrent);
    } else if (run.hasCurrents) {
      stepAll(false, shared, ownCurrent);
    } else {
      stepAll(false, shared, [](u64) { return 0.0; });
    }
  });
}

template <class Model>
std::optional<u32> Neurons::fireMarked(const Run& run, const Inputs& inputs, std::vector<u32>& fired) const {
  u8* const firing = inputs.firing();
  const std::size_t before = fired.size();
  const u32 end = run.neurons.end - owned_.begin;
  for (u32 first = run.neurons.begin - owned_.begin; first < end; first += kFlagsAtOnce) {
    for (u64 flags = nonzeroBytes(firing + first); flags != 0; flags &= flags - 1) {
      const u32 target = first + static_cast<u32>(std::countr_zero(flags));
      if (target >= end) break;
      __builtin_prefetch(state_.spikeCounts + fired.emplace_back(owned_.begin + target));
    }
  }
  for (const u32 neuron : std::span(fired).subspan(before)) {
    firing[neuron - owned_.begin] = 0;
    NeuronState state = state_.load<Model>(neuron);
    const auto& constants = plan_.constantsOf<Model>(*run.population, neuron);
    if (fireNeuron<Model>(constants, state_, neuron, state) == Outcome::kBroken) return neuron;
    state_.store<Model>(neuron, state);
  }
  return std::nullopt;
}

std::optional<u32> Neurons::update(InstructionSet instructions, Step step, const Inputs& inputs,
                                   std::vector<u32>& fired) {
  fired.clear();
  for (const Run& run : runs_) {
    const std::optional<u32> broken = withModel(run.population->model, [&]<class Model>(Model) {
      withSum(inputs.wide(), [&]<class Sum>(Sum) { markCrossings<Model, Sum>(instructions, run, step, inputs); });
      return fireMarked<Model>(run, inputs, fired);
    });
    if (broken) return broken;
  }
  return std::nullopt;
}

}  // namespace ranvier::kernels::cpu
