// Follows the spikes that travel along a pathway, and finds those that were causes of a target's spike.
#pragma once

#include <bit>
#include <vector>

#include "cpu/permitted_pairs.hpp"
#include "cpu/spike_exchange.hpp"

namespace ranvier::kernels::cpu {

class CauseFinder {
 public:
  struct Cause {
    u64 row;
    u32 target;
  };

  CauseFinder(const PathwayPlan& pathway, MemoryBudget& budget)
      : from_(pathway.from),
        horizon_(pathway.horizon),
        maskBytes_(divideRoundingUp(horizon_, 8U)),
        tracksMasks_(!pathway.permitsAll()),
        masks_(budget, tracksMasks_ ? u64{from_.size()} * maskBytes_ : 0),
        anyRecent_(budget, tracksMasks_ && maskBytes_ > 1 ? from_.size() : 0),
        lease_(budget, 0),
        counts_(horizon_) {}

  // The rows, by source and delay, that deliver in the current step.
  std::span<const u64> activeRows() const { return rows_; }

  // Moves on to `step`, which must follow the last.
  void enter(Step step, const SpikeExchange& spikes) {
    newest_ = static_cast<u32>((step - 1 + horizon_) % horizon_);
    const u32 expired = std::exchange(counts_[newest_], 0);
    for (u32 i = 0; i < expired; ++i) toggle(static_cast<u32>(rows_[i] / horizon_));
    for (std::size_t i = expired; i < rows_.size(); ++i) rows_[i - expired] = rows_[i] + 1;
    rows_.resize(rows_.size() - expired);
    for (const SpikeRing& ring : spikes) {
      for (const u32 pre : within(ring.at(step - 1), from_)) {
        rows_.push_back(u64{pre - from_.begin} * horizon_);
        toggle(pre - from_.begin);
        ++counts_[newest_];
      }
    }
    lease_.resize(rows_.capacity() * sizeof(u64));
  }

  // Appends the causes of one target's spike, given its permitted sources.
  void find(u32 target, std::span<const u32> sources, std::vector<Cause>& causes) {
    // Few sources fired lately and no branch can guess which, so they are picked out without one.
    if (recentSources_.size() <= sources.size()) recentSources_.resize(sources.size() + 1);
    const u8* const recent = maskBytes_ > 1 ? anyRecent_.data() : masks_.data();
    u32* const picked = recentSources_.data();
    u64 count = 0;
#pragma GCC unroll 8
    for (const u32 source : sources) {
      picked[count] = source;
      count += static_cast<u64>(recent[source] != 0);
    }

    for (u64 i = 0; i < count; ++i) {
      for (u32 byte = 0; byte < maskBytes_; ++byte) {
        for (u32 mask = masks_[u64{picked[i]} * maskBytes_ + byte]; mask != 0; mask &= mask - 1) {
          const u32 bit = byte * 8 + static_cast<u32>(std::countr_zero(mask));
          const u32 age = newest_ - bit + (bit > newest_ ? horizon_ : 0);
          causes.push_back({u64{picked[i]} * horizon_ + age, target});
        }
      }
    }
  }

 private:
  void toggle(u32 source) {
    if (!tracksMasks_) return;
    u8* const mask = masks_.data() + u64{source} * maskBytes_;
    mask[newest_ / 8] ^= static_cast<u8>(1U << newest_ % 8);
    if (maskBytes_ > 1) {
      anyRecent_[source] = static_cast<u8>(std::any_of(mask, mask + maskBytes_, [](u8 bits) { return bits != 0; }));
    }
  }

  Range from_;
  u32 horizon_;
  u32 maskBytes_;
  bool tracksMasks_;
  u32 newest_ = 0;        // the previous step, modulo the horizon
  HostArray<u8> masks_;   // for each source, a bit for each step modulo the horizon
  HostArray<u8> anyRecent_;
  Lease lease_;
  std::vector<u32> counts_;  // of the spikes of each step, modulo the horizon
  std::vector<u64> rows_;    // oldest spike first
  std::vector<u32> recentSources_;
};

}  // namespace ranvier::kernels::cpu
