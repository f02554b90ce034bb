// The synapses with STDP or short-term plasticity into one shard.
#pragma once

#include "cpu/inputs.hpp"
#include "cpu/instruction_set.hpp"
#include "cpu/spike_exchange.hpp"

namespace ranvier::kernels::cpu {

class Plastic {
 public:
  Plastic(const Plan& plan, Range owned, HostPlastic& state, InstructionSet instructions, MemoryBudget& budget);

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

  struct Synapses {
    u64 first;
    u64 end;
  };

  struct Arriving {
    u64 row;
    Synapses own;
  };

  Synapses ownSynapses(const Part& part, u64 row) const;

  template <class Sum>
  u64 deliverRows(const Part& part, Step step, const Inputs& inputs);

  PlasticTables tables_;
  Range owned_;
  InstructionSet instructions_;
  std::vector<Part> parts_;
  HostArray<RowState> rows_;  // every shard sees the same spikes, and keeps its own copy
  PlasticView::Arrays arrays_;
  std::vector<Arriving> arriving_;
};

}  // namespace ranvier::kernels::cpu
