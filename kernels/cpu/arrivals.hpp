// The spikes that travel along a pathway, each with the row through which it arrives in the current step.
#pragma once

#include <vector>

#include "cpu/source_buckets.hpp"
#include "cpu/spike_exchange.hpp"

namespace ranvier::kernels::cpu {

class Arrivals {
 public:
  struct Arrival {
    u32 row;  // in its bucket
    u32 source;
  };

  Arrivals(const PathwayPlan& pathway, MemoryBudget& budget)
      : from_(pathway.from),
        horizon_(pathway.horizon),
        buckets_(pathway),
        lists_(buckets_.count()),
        lease_(budget, 0) {}

  u64 count() const { return count_; }
  std::span<const Arrival> in(u32 bucket) const { return lists_[bucket]; }

  // Moves on to `step`, which must follow the last. Calls visit(source) for each spike that ends, then for each new
  // one.
  template <class Visitor>
  void enter(Step step, const SpikeExchange& spikes, Visitor visit) {
    for (u32 bucket = 0; count_ > 0 && bucket < lists_.size(); ++bucket) {
      std::vector<Arrival>& list = lists_[bucket];
      auto kept = list.begin();
      for (; kept != list.end() && kept->row == buckets_.rowInBucket(kept->source, horizon_ - 1); ++kept) {
        visit(kept->source);
        --count_;
      }
      list.erase(list.begin(), kept);
      for (Arrival& arrival : list) ++arrival.row;
    }
    for (const SpikeRing& ring : spikes) {
      for (const u32 pre : within(ring.at(step - 1), from_)) {
        const u32 source = pre - from_.begin;
        lists_[buckets_.bucketOf(source)].push_back({buckets_.rowInBucket(source, 0), source});
        visit(source);
        ++count_;
      }
    }
    if (2 * count_ * sizeof(Arrival) > lease_.bytes()) lease_.resize(3 * count_ * sizeof(Arrival));
  }

 private:
  Range from_;
  u32 horizon_;
  SourceBuckets buckets_;
  std::vector<std::vector<Arrival>> lists_;  // oldest spike first
  u64 count_ = 0;
  Lease lease_;
};

}  // namespace ranvier::kernels::cpu
