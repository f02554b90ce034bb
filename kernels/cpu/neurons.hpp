// Steps the neurons of one shard, in vectors.
#pragma once

#include <optional>
#include <vector>

#include "common/trial_state.hpp"
#include "cpu/inputs.hpp"
#include "cpu/instruction_set.hpp"

namespace ranvier::kernels::cpu {

class Neurons {
 public:
  Neurons(const PlanView& plan, Range owned, const HostNeurons& all, u32 trial);
  Neurons(const Neurons&) = delete;
  Neurons& operator=(const Neurons&) = delete;

  // Writes its part of the whole network's state.
  void save(HostNeurons& all) const;
  double read(Probe probe) const { return readProbe(plan_, state_, probe, owned_.begin); }

  void setCurrent(u32 neuron, double current);

  // Uses up the step's inputs and lists who fired, in order. Stops at a neuron whose state is NaN, and returns it.
  std::optional<u32> update(InstructionSet instructions, Step step, const Inputs& inputs, std::vector<u32>& fired);

 private:
  // The shard's part of one population.
  struct Run {
    const PopulationPlan* population;
    Range neurons;
    bool hasCurrents;
  };

  template <class Model>
  void prepare(const Run& run, Step step, const Inputs& inputs);

  template <class Model, class Sum>
  void markCrossings(InstructionSet instructions, const Run& run, Step step, const Inputs& inputs) const;

  template <class Model>
  std::optional<u32> fireMarked(const Run& run, const Inputs& inputs, std::vector<u32>& fired) const;

  PlanView plan_;
  Range owned_;
  HostNeurons own_;  // apart from the other shards', whose cache lines the processor would otherwise prefetch
  NeuronView state_;
  u32 trial_;
  std::vector<double> jumps_;  // of one run
  std::vector<double> noJumps_;
  std::vector<Run> runs_;
};

}  // namespace ranvier::kernels::cpu
