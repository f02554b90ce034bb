// The synapses with STDP or short-term plasticity into one shard. A spike books each of its rows for the step in which
// it arrives, so a step costs nothing for the projections and delays that have no spike on its way.
#pragma once

#include "cpu/plastic_delivery.hpp"
#include "cpu/spike_exchange.hpp"

namespace ranvier::kernels::cpu {

class Plastic {
 public:
  Plastic(const Plan& plan, Range owned, HostPlastic& state, InstructionSet instructions, MemoryBudget& budget);

  // Before a trial's first step.
  void bookEarlier(const SpikeExchange& spikes, Step step);

  // Returns the number of deliveries.
  u64 deliver(const SpikeExchange& spikes, Step step, const Inputs& inputs);
  void learn(std::span<const u32> fired, Step step);

  // Writes the rows' states of the plans whose first target is here.
  void saveRows(HostPlastic& state) const;

 private:
  // A plan with targets in this shard.
  struct Part {
    const PlasticPlan* plan;
    Range targets;
    HostArray<Range> cuts;  // this shard's synapses within each row, unless it has all
  };

  SynapseSpan ownSynapses(const Part& part, u64 row) const;
  void book(const SpikeExchange& spikes, Step fired, Step earliest);
  void endEpochs(Step step);

  const u32* populationIndex_;
  PlasticTables tables_;
  Range owned_;
  InstructionSet instructions_;
  std::vector<Part> parts_;
  std::vector<std::vector<u32>> partsFrom_;     // for each population
  std::vector<std::vector<u32>> learningInto_;  // the same
  HostArray<RowState> rows_;                    // every shard sees the same spikes, and keeps its own copy
  PlasticView::Arrays arrays_;
  Range delays_{~0U, 0};                          // that cover all parts'
  std::vector<std::vector<ArrivingRow>> booked_;  // for each step, modulo their number
  Lease bookedBytes_;
  Step nextEpochEnd_ = 0;  // at the earliest
};

}  // namespace ranvier::kernels::cpu
