// One thread's share of a network: a range of neurons with every connection into them.
#pragma once

#include "cpu/bit_rows.hpp"
#include "cpu/neurons.hpp"
#include "cpu/pathway.hpp"
#include "cpu/plastic.hpp"
#include "cpu/poisson_drive.hpp"
#include "cpu/synapses.hpp"

namespace ranvier::kernels::cpu {

// A plan's projections, by the store that holds them.
struct Projections {
  explicit Projections(const Plan& plan);

  const Plan& sparse() const { return rest ? *rest : whole; }

  const Plan& whole;
  std::vector<ProjectionPlan> dense;
  std::unique_ptr<Plan> rest;  // if any is dense
};

struct ShardWiring {
  ShardWiring(const Projections& projections, Range targets, InstructionSet instructions, MemoryBudget& budget);

  Range owned;
  Synapses synapses;
  std::vector<BitRows> dense;
  std::vector<PermittedPairs> permitted;  // for each pathway
};

// What the shards of one trial have in common.
struct SharedState {
  const Plan& plan;
  InstructionSet instructions;
  MemoryBudget& budget;
  HostPlastic plastic;
  SpikeExchange spikes;
  std::vector<std::atomic<Step>> packingSteps;  // for each pathway
};

class alignas(64) Shard {
 public:
  Shard(SharedState& shared, u32 index, const ShardWiring& wiring, const TrialState& state);

  // Prepares for a batch, whose samples will go to `readings`.
  void begin(const Batch& batch, Step first, double* readings);

  // The two halves of a step, which do nothing after a failure. The first needs the other shards' spikes up to the
  // shortest delay before `step`, and gives them its own. The second concerns this shard alone.
  void fire(Step step);
  void finish(Step step);

  // Does the part of the coming step that needs only this shard's spikes, in time that it would spend waiting.
  void fireEarly(Step step);

  const std::optional<Failure>& failure() const { return failure_; }

  std::vector<SpikeEvent>& recordedSpikes() { return recorded_; }

  // The deliveries since the trial was started, given its recent spikes.
  u64 synapticEvents(std::span<const SpikeEvent> recent, Step now) const;

  const Neurons& neurons() const { return neurons_; }
  const Plastic& plastic() const { return plastic_; }

  // Null if the pathway has no target here.
  const Pathway* pathway(u32 index) const { return pathways_[index].get(); }

 private:
  template <class Work>
  void attempt(Step step, Work work);
  void applyEvents(Step step);
  void record(Step step);

  SharedState& shared_;
  PlanView plan_;
  const ShardWiring& wiring_;
  SpikeRing& ownSpikes_;
  Inputs inputs_;
  Neurons neurons_;
  Plastic plastic_;
  std::vector<PoissonDrive> drives_;
  std::vector<std::unique_ptr<Pathway>> pathways_;
  std::span<const Probe> probes_;
  u64 sent_ = 0;  // weights that have arrived or wait in the ring of inputs

  std::optional<Failure> failure_;
  Batch batch_;  // with the events that are still to come
  Step lastStep_ = 0;
  bool ownDelivered_ = false;
  double* readings_ = nullptr;
  std::vector<u32> fired_;
  std::vector<SpikeEvent> recorded_;
};

}  // namespace ranvier::kernels::cpu
