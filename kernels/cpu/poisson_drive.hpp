// One Poisson stimulus on the neurons of one shard.
#pragma once

#include "cpu/inputs.hpp"
#include "cpu/instruction_set.hpp"

namespace ranvier::kernels::cpu {

class PoissonDrive {
 public:
  PoissonDrive(const PlanView& plan, const PoissonPlan& stimulus, u32 trial, Range owned, MemoryBudget& budget);

  // For the stimuli with a rate for each neuron.
  static u64 mostTableBytes(const Plan& plan);

  bool empty() const { return places_.empty(); }
  void apply(InstructionSet instructions, Step step, const Inputs& inputs) const;

 private:
  using TileCounts = std::array<u32, kPoissonTile>;

  // With a rate for each neuron, so many of each one's bounds are compared in vectors.
  static constexpr u32 kFirstBounds = 4;

  void listFirstBounds(MemoryBudget& budget);
  TileCounts countOwnEvents(u32 tile, const u32* words) const;
  void applyRare(InstructionSet instructions, PoissonSource source, Step step, const Inputs& inputs) const;
  template <class Sum>
  void applyFrequent(InstructionSet instructions, PoissonSource source, Step step, const Inputs& inputs) const;

  void give(u32 place, u32 events, Step step, const Inputs& inputs) const {
    inputs.give(step, targetAt(place), stimulus_.effect, plan_.weightAt(stimulus_, place), events, channels_);
  }

  u32 targetAt(u32 place) const { return contiguous_ ? firstTarget_ + place : neurons_[place] - owned_.begin; }

  const PlanView& plan_;
  const PoissonPlan& stimulus_;
  u32 trial_;
  const u32* neurons_;
  Range owned_;
  Range places_;  // of the shard's neurons in the stimulus's list
  u32 channels_;
  u32 firstTarget_;
  bool contiguous_;
  HostArray<std::array<TileCounts, kFirstBounds>> firstBounds_;  // for each of those places' tiles
};

}  // namespace ranvier::kernels::cpu
