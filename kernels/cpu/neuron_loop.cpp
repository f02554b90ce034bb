#include "cpu/neuron_loop.hpp"

#include <algorithm>
#include <span>

namespace ranvier::kernels::cpu {
namespace {

// The loop that the compiler vectorises. Its arguments are copies, which no store can change.
template <class Model, class Sum, class ConstantsOf, class InputOf>
void stepEach(u64 count, NeuronView state, std::array<Sum*, Model::kChannels> sums, u8* firing, bool firstStep,
              ConstantsOf constantsOf, InputOf inputOf) {
  // Flags as wide as the state need no packing, and most blocks have none set.
  constexpr u64 kBlock = ConstantColumns::kBlock;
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
      crossed[k] = stepNeuron<Model>(constantsOf(first, k), neuron, input, firstStep) ? ~u64{0} : 0;
      state.store<Model>(i, neuron);
      any |= crossed[k];
    }
    if (any == 0) continue;
    for (u64 k = 0; k < size; ++k) firing[first + k] |= static_cast<u8>(crossed[k]);
  }
}

template <class Model, class Sum>
void markCrossings(InstructionSet instructions, const PlanView& plan, const Stretch& stretch, Step step) {
  using Constants = Model::Constants;
  std::array<Sum*, Model::kChannels> sums{};
  for (u32 channel = 0; channel < Model::kChannels; ++channel) {
    sums[channel] = stretch.inputs.sums<Sum>(step, channel) + stretch.firstInput;
  }
  const auto stepAll = [&](bool firstStep, auto constantsOf, auto inputOf) {
    stepEach<Model>(stretch.count, stretch.state, sums, stretch.inputs.firing() + stretch.firstInput, firstStep,
                    constantsOf, inputOf);
  };

  const double* const current = stretch.state.current;
  const double* const jump = stretch.jumps;
  const auto ownInput = [=](u64 i) { return NeuronInput{.current = current[i], .jump = jump[i]}; };
  if (step == 0) {
    const auto lookedUp = [&](u64 first, u64 k) -> const Constants& {
      return stretch.constantsAt<Model>(plan, first + k);
    };
    stepAll(true, lookedUp, [=](u64 i) { return jump == nullptr ? NeuronInput() : ownInput(i); });
    return;
  }
  runWith(instructions, [&] {
    const auto shared = [copy = stretch.constantsAt<Model>(plan, 0)](u64, u64) -> const Constants& { return copy; };
    if (stretch.varies) {
      stepAll(false, stretch.columns->reader<Constants>(), ownInput);
    } else if (jump != nullptr) {
      stepAll(false, shared, ownInput);
    } else {
      stepAll(false, shared, [](u64) { return NeuronInput(); });
    }
  });
}

template <class Model>
void fireMarked(const PlanView& plan, const Stretch& stretch, Crossings& crossings) {
  u8* const firing = stretch.inputs.firing() + stretch.firstInput;
  std::vector<u32>& fired = crossings.fired;
  const std::size_t before = fired.size();
  for (u32 first = 0; first < stretch.count; first += kFlagsAtOnce) {
    for (u64 flags = nonzeroBytes(firing + first); flags != 0; flags &= flags - 1) {
      if (const u32 index = first + math::lowestBit(flags); index < stretch.count) fired.push_back(index);
    }
  }
  for (const u32 index : std::span(fired).subspan(before)) {
    firing[index] = 0;
    NeuronState state = stretch.state.load<Model>(index);
    const auto& constants = stretch.constantsAt<Model>(plan, index);
    if (fireNeuron<Model>(constants, state) == Outcome::kBroken) crossings.broken.push_back(index);
    stretch.state.store<Model>(index, state);
  }
}

}  // namespace

void stepStretch(InstructionSet instructions, const PlanView& plan, const Stretch& stretch, Step step,
                 Crossings& crossings) {
  withModel(stretch.population.model, [&]<class Model>(Model) {
    for (int v = 0; v < Model::kVariables && flushesBefore(step); ++v) {
      for (double& value : std::span(stretch.state.variables + v * stretch.state.stride, stretch.count)) {
        value = math::flushTiny(value);
      }
    }
    withSum(stretch.inputs.wide(),
            [&]<class Sum>(Sum) { markCrossings<Model, Sum>(instructions, plan, stretch, step); });
    fireMarked<Model>(plan, stretch, crossings);
  });
}

}  // namespace ranvier::kernels::cpu
