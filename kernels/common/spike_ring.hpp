// The neurons that fired in each of the last steps, as sparse lists in host memory.
#pragma once

#include <span>
#include <vector>

#include "common/memory_budget.hpp"
#include "common/trial_state.hpp"

namespace ranvier::kernels {

class SpikeRing {
 public:
  // Starts with the recent spikes of the `owned` neurons.
  SpikeRing(u32 length, const TrialState& state, Range owned, MemoryBudget& budget)
      : lease_(budget, length * sizeof(List)), lists_(length) {
    std::vector<u32> fired;
    auto spike = state.recentSpikes.begin();
    while (spike != state.recentSpikes.end()) {
      const Step step = spike->step;
      for (fired.clear(); spike != state.recentSpikes.end() && spike->step == step; ++spike) {
        if (owned.contains(spike->neuron)) fired.push_back(spike->neuron);
      }
      put(step, fired);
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
};

}  // namespace ranvier::kernels
