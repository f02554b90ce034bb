// The neurons of one shard.
#pragma once

#include <optional>
#include <vector>

#include "cpu/awake_neurons.hpp"
#include "cpu/jumps.hpp"

namespace ranvier::kernels::cpu {

class Neurons {
 public:
  Neurons(const Plan& plan, Range owned, const TrialState& state, const Inputs& inputs, MemoryBudget& budget);
  Neurons(const Neurons&) = delete;
  Neurons& operator=(const Neurons&) = delete;

  // For constants and noise that differ between the neurons of a process.
  static u64 mostTableBytes(const Plan& plan);

  // Writes its part of the whole network's state.
  void save(HostNeurons& all) const;
  double read(Probe probe) const { return readProbe(plan_, state_, probe, owned_.begin); }

  bool anyRest() const {
    return std::ranges::any_of(runs_, [](const Run& run) { return run.awake != nullptr; });
  }

  // For neurons of one population.
  void setCurrent(Range neurons, double current);

  // Must come before a kick that is not from a Poisson stimulus.
  void expectKick(u32 neuron);

  // Uses up the step's inputs and lists who fired, in order. Stops at a neuron whose state is NaN, and returns it.
  std::optional<u32> update(InstructionSet instructions, Step step, std::vector<u32>& fired);

 private:
  // The shard's part of one population, or of several small ones that step alike.
  struct Run {
    Stretch all;
    std::unique_ptr<AwakeNeurons> awake{};  // while most rest
    std::unique_ptr<Jumps> jumps{};
    std::unique_ptr<ConstantColumns> columns{};
  };

  Run& runOf(u32 neuron) {
    return runs_[runIndex_[plan_.populationIndex[neuron] - plan_.populationIndex[owned_.begin]]];
  }
  void stepAll(InstructionSet instructions, Run& run, Step step);

  PlanView plan_;
  Range owned_;
  HostNeurons own_;  // apart from the other shards', whose cache lines the processor would otherwise prefetch
  NeuronView state_;
  u32 trial_;
  MemoryBudget& budget_;
  Vector<double> jumps_;
  std::vector<Run> runs_;
  std::vector<u32> runIndex_;  // for each population
  Crossings crossings_;
};

}  // namespace ranvier::kernels::cpu
