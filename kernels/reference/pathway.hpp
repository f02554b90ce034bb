// The dynamic connections of one pathway, with the Hebbian rule applied to each as it is written.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "common/spike_ring.hpp"

namespace ranvier::kernels::reference {

using Origin = std::pair<u32, u32>;  // source and delay

// For each target of a pathway, its permitted sources in ascending order. Empty if all pairs are permitted.
using PermittedSources = std::vector<std::vector<u32>>;

class Pathway {
 public:
  Pathway(const PathwayPlan& plan, const PermittedSources& permitted, MemoryBudget& budget);

  void set(const Connection& connection);

  // Calls add(target, weight) for each delivery.
  void deliver(const SpikeRing& spikes, Step step, const std::function<void(u32, i64)>& add) const;
  void learn(const SpikeRing& spikes, Step step);

  u64 count() const { return lease_.bytes() / kBytesEach; }
  void append(Range sources, std::vector<Connection>& connections) const;

 private:
  static constexpr u64 kBytesEach = 208;  // a node in each tree, and a row's node at worst

  std::vector<Origin> arrivals(const SpikeRing& spikes, Step step) const;
  bool permits(u32 pre, u32 post) const;
  void remove(Origin origin, u32 post);

  const PathwayPlan& plan_;
  const PermittedSources& permitted_;
  Lease lease_;
  std::map<Origin, std::set<u32>> targets_;
  std::vector<std::map<Origin, i64>> incoming_;
};

}  // namespace ranvier::kernels::reference
