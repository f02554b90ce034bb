// What kicks and noise add to the voltages of neighbouring neurons, drawn in vectors.
#pragma once

#include "cpu/neuron_loop.hpp"

namespace ranvier::kernels::cpu {

class Jumps {
 public:
  Jumps(const PlanView& plan, const Stretch& stretch, u32 trial, MemoryBudget& budget);

  // Uses up the kicks, and writes a jump for each neuron.
  void draw(InstructionSet instructions, const Stretch& stretch, Step step, double* jumps) const;

 private:
  RandomKey key_;
  HostArray<double> noise_;  // for each neuron
};

}  // namespace ranvier::kernels::cpu
