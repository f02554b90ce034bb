// Steps neurons that lie side by side, in vectors.
#pragma once

#include <vector>

#include "common/trial_state.hpp"
#include "cpu/inputs.hpp"
#include "cpu/instruction_set.hpp"

namespace ranvier::kernels::cpu {

// Neurons of one population. Indices count from the first of them.
struct Stretch {
  const PopulationPlan& population;
  u32 firstNeuron;  // whose constants all have, unless they vary
  bool varies;
  u32 count;
  NeuronView state;
  const Inputs& inputs;
  u32 firstInput;
  const double* jumps = nullptr;  // may be null if there are no jumps or currents, and nothing varies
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
