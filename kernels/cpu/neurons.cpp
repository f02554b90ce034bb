#include "cpu/neurons.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace ranvier::kernels::cpu {
namespace {

// The loop that the compiler vectorises. Its arguments are copies, which no store can change.
template <class Model, class Sum, class ConstantsOf, class InputOf>
void stepEach(u64 count, NeuronView state, std::array<Sum*, Model::kChannels> sums, u8* firing, bool firstStep,
              ConstantsOf constantsOf, InputOf inputOf) {
  // Flags as wide as the state need no packing, and most blocks have none set.
  constexpr u64 kBlock = 128;
  for (u64 first = 0; first < count; first += kBlock) {
    const u64 size = std::min(kBlock, count - first);
    alignas(64) std::array<u64, kBlock> crossed;
    u64 any = 0;
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (u64 k = 0; k < size; ++k) {
      const u64 i = first + k;
      NeuronInput input = inputOf(i);
      for (u32 channel = 0; channel < Model::kChannels; ++channel) {
        input.sums[channel] = static_cast<double>(sums[channel][i]);
        sums[channel][i] = 0;
      }
      NeuronState neuron = state.load<Model>(i);
      crossed[k] = stepNeuron<Model>(constantsOf(i), neuron, input, firstStep) ? ~u64{0} : 0;
      state.store<Model>(i, neuron);
      any |= crossed[k];
    }
    if (any == 0) continue;
    for (u64 k = 0; k < size; ++k) firing[first + k] |= static_cast<u8>(crossed[k]);
  }
}

// Each of the arrays has whole rows of neurons.
HostNeurons partOf(const HostNeurons& all, Range part) {
  HostNeurons own;
  own.visit(all, [&](auto& to, const auto& from) {
    for (auto row = from.begin(); row != from.end(); row += std::ssize(all.wait)) {
      to.insert(to.end(), row + part.begin, row + part.end);
    }
  });
  return own;
}

}  // namespace

Neurons::Neurons(const PlanView& plan, Range owned, const HostNeurons& all, u32 trial)
    : plan_(plan),
      owned_(owned),
      own_(partOf(all, owned)),
      state_(own_.view()),
      trial_(trial),
      noJumps_(owned.size(), NeuronInput().jump) {
  for (u32 first = owned.begin; first < owned.end; first = runs_.back().neurons.end) {
    const PopulationPlan& population = plan.populationOf(first);
    const Range neurons = population.neurons.overlap(owned);
    const bool hasCurrents =
        std::any_of(&all.current[neurons.begin], all.current.data() + neurons.end, [](double c) { return c != 0; });
    runs_.push_back({&population, neurons, hasCurrents});
  }
}

void Neurons::save(HostNeurons& all) const {
  all.visit(own_, [&](auto& to, const auto& from) {
    const u64 rows = from.size() / owned_.size();
    to.resize(rows * plan_.neuronCount);
    for (u64 row = 0; row < rows; ++row) {
      std::copy_n(&from[row * owned_.size()], owned_.size(), &to[row * plan_.neuronCount + owned_.begin]);
    }
  });
}

void Neurons::setCurrent(u32 neuron, double current) {
  state_.current[neuron - owned_.begin] = current;
  runs_[plan_.populationIndex[neuron] - plan_.populationIndex[owned_.begin]].hasCurrents = true;
}

// What only some steps or populations need.
template <class Model>
void Neurons::prepare(const Run& run, Step step, const Inputs& inputs) {
  for (int v = 0; v < Model::kVariables && flushesBefore(step); ++v) {
    for (double& value :
         std::span(state_.variables + v * state_.stride + (run.neurons.begin - owned_.begin), run.neurons.size())) {
      value = math::flushTiny(value);
    }
  }
  const PopulationPlan& population = *run.population;
  if (!population.noisy && !population.kicked) return;
  jumps_.resize(run.neurons.size());
  RandomBlock words{};
  for (u32 i = 0, neuron = run.neurons.begin; neuron < run.neurons.end; ++i, ++neuron) {
    if (population.noisy && (i == 0 || neuron % 4 == 0)) words = plan_.noiseWords(trial_, neuron, step);
    const i64 kicks = population.kicked ? std::exchange(inputs.kicks()[neuron - owned_.begin], 0) : 0;
    jumps_[i] = jumpOf<Model>(plan_.constantsOf<Model>(population, neuron), kicks, population.noisy,
                              words.word(neuron % 4), step);
  }
}

template <class Model, class Sum>
void Neurons::markCrossings(InstructionSet instructions, const Run& run, Step step, const Inputs& inputs) const {
  using Constants = Model::Constants;
  const u32 first = run.neurons.begin - owned_.begin;
  const NeuronView state{state_.stride, state_.variables + (Model::kVariables > 0 ? first : 0), state_.wait + first,
                         state_.current + first};
  std::array<Sum*, Model::kChannels> sums{};
  for (u32 channel = 0; channel < Model::kChannels; ++channel) {
    sums[channel] = inputs.sums<Sum>(step, channel) + first;
  }
  const auto stepAll = [&](bool firstStep, auto constantsOf, auto inputOf) {
    stepEach<Model>(run.neurons.size(), state, sums, inputs.firing() + first, firstStep, constantsOf, inputOf);
  };

  const Constants* constants = &plan_.constantsOf<Model>(*run.population, run.neurons.begin);
  const bool jumps = run.population->noisy || run.population->kicked;
  const double* const current = state.current;
  const double* const jump = jumps ? jumps_.data() : noJumps_.data();
  const auto ownInput = [=](u64 i) { return NeuronInput{.current = current[i], .jump = jump[i]}; };
  if (step == 0) {
    const u64 stride = run.population->varies ? 1 : 0;
    stepAll(true, [=](u64 i) -> const Constants& { return constants[i * stride]; }, ownInput);
    return;
  }
  runWith(instructions, [&] {
    const auto shared = [copy = *constants](u64) -> const Constants& { return copy; };
    if (run.population->varies) {
      stepAll(false, [=](u64 i) -> const Constants& { return constants[i]; }, ownInput);
    } else if (run.hasCurrents || jumps) {
      stepAll(false, shared, ownInput);
    } else {
      stepAll(false, shared, [](u64) { return NeuronInput(); });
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
      fired.push_back(owned_.begin + target);
      __builtin_prefetch(state_.spikeCounts + target);
    }
  }
  for (const u32 neuron : std::span(fired).subspan(before)) {
    const u32 target = neuron - owned_.begin;
    firing[target] = 0;
    NeuronState state = state_.load<Model>(target);
    const auto& constants = plan_.constantsOf<Model>(*run.population, neuron);
    if (fireNeuron<Model>(constants, state) == Outcome::kBroken) return neuron;
    ++state_.spikeCounts[target];
    state_.store<Model>(target, state);
  }
  return std::nullopt;
}

std::optional<u32> Neurons::update(InstructionSet instructions, Step step, const Inputs& inputs,
                                   std::vector<u32>& fired) {
  fired.clear();
  for (const Run& run : runs_) {
    const std::optional<u32> broken = withModel(run.population->model, [&]<class Model>(Model) {
      prepare<Model>(run, step, inputs);
      withSum(inputs.wide(), [&]<class Sum>(Sum) { markCrossings<Model, Sum>(instructions, run, step, inputs); });
      return fireMarked<Model>(run, inputs, fired);
    });
    if (broken) return broken;
  }
  return std::nullopt;
}

}  // namespace ranvier::kernels::cpu
