// Steps neurons that lie side by side, in vectors.
#pragma once

#include <vector>

#include "common/trial_state.hpp"
#include "cpu/constant_columns.hpp"
#include "cpu/inputs.hpp"
#include "cpu/instruction_set.hpp"

namespace ranvier::kernels::cpu {

// Neurons of one model. Indices count from the first of them.
struct Stretch {
  const PopulationPlan& population;  // of the first; all are as noisy and as kicked
  u32 firstNeuron;                   // whose constants all have, unless they vary
  bool varies;
  u32 count;
  NeuronView state;
  const Inputs& inputs;
  u32 firstInput;
  const double* jumps = nullptr;             // may be null if there are no jumps or currents, and nothing varies
  const ConstantColumns* columns = nullptr;  // needed for a step if they vary

  template <class Model>
  const Model::Constants& constantsAt(const PlanView& plan, u64 index) const {
    const u32 neuron = firstNeuron + (varies ? static_cast<u32>(index) : 0);
    return plan.constantsOf<Model>(plan.populationOf(neuron), neuron);
  }
};

// Indices, ascending.
struct Crossings {
  std::vector<u32> fired;
  std::vector<u32> broken;  // their state is NaN, and they may be listed as fired too
};

// Uses up the step's inputs, and appends to `crossings`. It counts no spikes.
void stepStretch(InstructionSet instructions, const PlanView& plan, const Stretch& stretch, Step step,
                 Crossings& crossings);

}  // namespace ranvier::kernels::cpu
