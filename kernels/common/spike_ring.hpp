// The neurons that fired in each of the last steps, as sparse lists in host memory.
#pragma once

#include <span>
#include <vector>

#include "common/memory_budget.hpp"
#include "common/trial_state.hpp"

namespace ranvier::kernels {

class SpikeRing {
 public:
  // Starts with the recent spikes of the neurons for which `keeps` holds.
  template <class Keeps>
  SpikeRing(u32 length, const TrialState& state, Keeps keeps, MemoryBudget& budget)
      : lease_(budget, length * sizeof(List)), lists_(length) {
    if (state.recentSpikes.empty()) return;
    putAll(state.recentSpikes.front().step, state.step, state.recentSpikes, keeps);
  }

  // Fills the steps from `first` up to `end` from spikes of those steps, which are ascending.
  template <class Keeps>
  void putAll(Step first, Step end, std::span<const SpikeEvent> spikes, Keeps keeps) {
    auto spike = spikes.begin();
    for (Step step = first; step < end; ++step) {
      for (kept_.clear(); spike != spikes.end() && spike->step == step; ++spike) {
        if (keeps(spike->neuron)) kept_.push_back(spike->neuron);
      }
      put(step, kept_);
    }
  }

  // Ascending.
  std::span<const u32> at(Step step) const {
    if (step < 0) return {};
    return lists_[static_cast<u64>(step) % lists_.size()].neurons;
  }

  void put(Step step, std::span<const u32> fired) {
    std::vector<u32>& list = lists_[static_cast<u64>(step) % lists_.size()].neurons;
    // A burst does not keep its memory for ever.
    if (fired.size() > list.capacity() || list.capacity() > 8 * fired.size() + 64) {
      const std::size_t capacity = fired.size() + fired.size() / 4 + 4;
      lease_.resize(lease_.bytes() + capacity * sizeof(u32) - list.capacity() * sizeof(u32));
      list = std::vector<u32>();
      list.reserve(capacity);
    }
    list.assign(fired.begin(), fired.end());
  }

  void append(Step step, std::vector<SpikeEvent>& spikes) const {
    for (const u32 neuron : at(step)) spikes.push_back({step, neuron});
  }

 private:
  // A cache line each, since one thread writes a list while others read the one before.
  struct alignas(64) List {
    std::vector<u32> neurons;
  };

  Lease lease_;
  std::vector<List> lists_;
  std::vector<u32> kept_;
};

}  // namespace ranvier::kernels
