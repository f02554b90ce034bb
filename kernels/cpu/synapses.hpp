// The hardwired connections into one shard.
#pragma once

#include "common/backend.hpp"
#include "common/synapse_layout.hpp"
#include "cpu/inputs.hpp"
#include "cpu/instruction_set.hpp"
#include "cpu/spike_exchange.hpp"
#include "cpu/synapse_builder.hpp"

namespace ranvier::kernels::cpu {

class Synapses {
 public:
  // The widest slices whose synapses fit in four bytes, unless they would cut the rows too short.
  static SynapseLayout chooseLayout(const Plan& plan, Range owned);

  Synapses(const Plan& plan, Range owned, InstructionSet instructions, MemoryBudget& budget);

  const SynapseView& view() const { return view_; }
  WiringCounts counts() const { return built_.counts; }

  // Reads the rows that fall due in `step` into the ring of inputs, and returns their number of synapses.
  u64 deliver(InstructionSet instructions, const SpikeExchange& spikes, Step step, const Inputs& inputs) const;

 private:
  template <class Word, class Sum>
  u64 deliverAs(const SpikeExchange& spikes, Step step, const Inputs& inputs) const;

  PlanView plan_;
  SynapseLayout layout_;
  BuiltSynapses built_;
  SynapseView view_;
};

}  // namespace ranvier::kernels::cpu
