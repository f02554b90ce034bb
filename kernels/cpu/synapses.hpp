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
  // The widest slices whose synapses fit in two or else four bytes, unless they would cut the rows too short.
  static SynapseLayout chooseLayout(const Plan& plan, Range owned);

  Synapses(const Plan& plan, Range owned, InstructionSet instructions, MemoryBudget& budget);

  const SynapseView& view() const { return view_; }

  // Calls visit(arrival, channel, target, weight) for each weight of a past spike that waits in the ring of inputs when
  // step `now` begins. Targets count from the first owned one.
  template <class Visitor>
  void forEachWaiting(SpikeEvent spike, Step now, Visitor visit) const {
    for (u32 slice = 0; slice < view_.sliceCount; ++slice) {
      kernels::forEachWaiting(view_, plan_, spike, slice, now, [&](Step arrival, u32 channel, u32 place, i64 weight) {
        visit(arrival, channel, view_.firstOf(slice) + place, weight);
      });
    }
  }

  WiringCounts counts() const { return built_.counts; }

  // Reads the rows that fall due in `step` into the ring of inputs, and returns their number of synapses.
  u64 deliver(InstructionSet instructions, std::span<const SpikeRing> spikes, const SpikeRing* except, Step step,
              const Inputs& inputs) const;

 private:
  template <class Word, class Sum>
  u64 deliverAs(std::span<const SpikeRing> spikes, const SpikeRing* except, Step step, const Inputs& inputs) const;

  PlanView plan_;
  SynapseLayout layout_;
  BuiltSynapses built_;
  SynapseView view_;
};

}  // namespace ranvier::kernels::cpu
