// For a large population in which most neurons are exactly at rest, as in a brain that is touched in one place. Those
// that input has woken are packed side by side and stepped in vectors, and the rest cost at most a look at their input.
// The few with constants, currents, kicks or probes of their own stay where they are, and are stepped one by one.
#pragma once

#include <memory>

#include "cpu/neuron_loop.hpp"

namespace ranvier::kernels::cpu {

class AwakeNeurons {
 public:
  // Null if too few of them rest.
  static std::unique_ptr<AwakeNeurons> among(const Plan& plan, const Stretch& all, u32 trial, MemoryBudget& budget);

  AwakeNeurons(const Plan& plan, const Stretch& all, const NeuronState& rest, u32 trial, MemoryBudget& budget);

  void singleOut(u32 index);

  // Stepping all would now be faster.
  bool crowded() const;

  void step(InstructionSet instructions, Step step, Crossings& crossings);

  // Writes the packed states to their neurons' own places.
  void unpack(const NeuronView& to) const;

 private:
  static constexpr u32 kAsleep = ~0U;
  static constexpr u32 kSingle = ~0U - 1;

  void copy(const NeuronView& from, u32 fromIndex, const NeuronView& to, u32 toIndex) const;
  u32 wake(u32 index);

  template <class Sum>
  void stepSingles(Step step, Crossings& crossings);

  template <class Sum>
  void collect(Step step);

  PlanView plan_;
  Stretch all_;
  u32 trial_;
  int variables_;
  HostArray<u32> slots_;   // for each neuron
  HostArray<u32> owners_;  // for each slot
  HostArray<double> packedVariables_;
  HostArray<i32> packedWaits_;
  NeuronView packed_;
  Inputs packedInputs_;
  u32 awake_ = 0;
  std::vector<u32> singles_;
};

}  // namespace ranvier::kernels::cpu
