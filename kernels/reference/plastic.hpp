// Projections with STDP or short-term plasticity. A target's spike changes its synapses at once, and is not kept, so
// they never have anything to catch up on.
#pragma once

#include <utility>
#include <vector>

#include "common/spike_ring.hpp"

namespace ranvier::kernels::reference {

class Plastic {
 public:
  Plastic(const Plan& plan, HostPlastic state) : plan_(plan), tables_(plan.view().plastic), state_(std::move(state)) {
    for (const PlasticPlan& own : plan.plastic) {
      auto& incoming = incoming_.emplace_back(own.to.size());
      forEachSynapse(plan, own, [&](u64 row, u64 synapse) {
        incoming[plan.plasticTargets[synapse] - own.to.begin].emplace_back(row, synapse);
      });
    }
  }

  const HostPlastic& state() const { return state_; }

  // Calls add(target, weight) for each delivery.
  template <class Add>
  void deliver(const SpikeRing& spikes, Step step, Add add) {
    for (const PlasticPlan& own : plan_.plastic) {
      const PlasticView view(tables_, own, state_.view());
      for (u32 delay = own.delays.begin; delay < own.delays.end; ++delay) {
        for (const u32 pre : spikes.at(step - delay)) {
          const u64 row = view.findRow(pre, delay);
          if (row == PlasticView::kNoRow) continue;
          const PlasticView::Arrival arrival = view.arrive(row, step);
          for (u64 i = tables_.rows[row].first; i < tables_.rows[row + 1].first; ++i) {
            add(tables_.targets[i], view.deliver(i, arrival));
          }
          state_.rows[row] = arrival.after;
        }
      }
    }
  }

  void learn(std::span<const u32> fired, Step step) {
    for (std::size_t index = 0; index < plan_.plastic.size(); ++index) {
      const PlasticPlan& own = plan_.plastic[index];
      const PlasticView view(tables_, own, state_.view());
      for (const u32 post : fired) {
        if (!own.learns || !own.to.contains(post)) continue;
        for (const auto& [row, synapse] : incoming_[index][post - own.to.begin]) view.potentiate(row, synapse, step);
        view.bumpTarget(post, step);
      }
      if (!own.epochEndsWith(step)) continue;
      forEachSynapse(plan_, own, [&](u64 row, u64 synapse) { view.endEpochOfSynapse(row, synapse); });
      for (u64 row = own.firstRow; row < own.endRow; ++row) view.endEpochOfRow(row);
      for (u32 post = own.to.begin; post < own.to.end; ++post) view.endEpochOfTarget(post);
    }
  }

 private:
  using Incoming = std::vector<std::pair<u64, u64>>;  // row and synapse

  const Plan& plan_;
  PlasticTables tables_;
  HostPlastic state_;
  std::vector<std::vector<Incoming>> incoming_;  // for each plan and target
};

}  // namespace ranvier::kernels::reference
