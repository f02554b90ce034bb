// Finds the causes of a target's spike among its permitted sources, from a mask of each source's recent spikes.
#pragma once

#include <array>
#include <bit>
#include <span>
#include <vector>

#include "cpu/byte_flags.hpp"
#include "cpu/host_array.hpp"
#include "cpu/instruction_set.hpp"
#include "cpu/source_buckets.hpp"

namespace ranvier::kernels::cpu {

class CauseFinder {
 public:
  struct Cause {
    u32 row;  // in its bucket
    u32 target;
  };

  CauseFinder(const PathwayPlan& pathway, MemoryBudget& budget)
      : horizon_(pathway.horizon),
        maskBytes_(divideRoundingUp(horizon_, 8U)),
        buckets_(pathway),
        masks_(budget, u64{pathway.from.size()} * maskBytes_),
        anyRecent_(budget, maskBytes_ > 1 ? pathway.from.size() : 0),
        lists_(buckets_.count()) {}

  void enter(Step step) { newest_ = static_cast<u32>((step - 1 + horizon_) % horizon_); }

  // For a spike of the previous step, and for one that has just passed the horizon: they share a bit.
  void toggle(u32 source) {
    u8* const mask = masks_.data() + u64{source} * maskBytes_;
    mask[newest_ / 8] ^= static_cast<u8>(1U << newest_ % 8);
    if (maskBytes_ > 1) {
      anyRecent_[source] = static_cast<u8>(std::any_of(mask, mask + maskBytes_, [](u8 bits) { return bits != 0; }));
    }
  }

  // Adds a target's causes to those that wait. Meanwhile the sources of an `upcoming` call are fetched.
  void find(u32 target, std::span<const u32> sources, std::span<const u32> upcoming) {
    for (u64 first = 0; first < sources.size(); first += kSourcesAtOnce) {
      const std::span<const u32> block = sources.subspan(first, std::min(kSourcesAtOnce, sources.size() - first));
      std::array<u8, kSourcesAtOnce + kFlagsAtOnce> marks;
      markRecent(block, (first < upcoming.size() ? upcoming : sources).data() + first, marks.data());
      addCauses(target, block, marks.data());
    }
  }

  u64 waiting() const { return waiting_; }

  // Hands over the causes that wait in one bucket.
  template <class Visitor>
  void drain(u32 bucket, Visitor visit) {
    std::vector<Cause>& causes = lists_[bucket];
    if (causes.empty()) return;
    visit(std::span(causes));
    waiting_ -= causes.size();
    causes.clear();
  }

 private:
  static constexpr u64 kSourcesAtOnce = 256;

  // Few sources fired lately and no branch can guess which, so all are looked up before any is tested.
  void markRecent(std::span<const u32> sources, const u32* upcoming, u8* marks) const {
    constexpr u64 kLine = 16;
    const u8* const recent = maskBytes_ > 1 ? anyRecent_.data() : masks_.data();
    u64 i = 0;
    for (; i + kLine <= sources.size(); i += kLine) {
      prefetchOnce(upcoming + i);
#pragma GCC unroll 16
      for (u64 k = 0; k < kLine; ++k) {
        marks[i + k] = recent[sources[i + k]];
        keepScalar();
      }
    }
    prefetchOnce(upcoming + i);
    prefetchOnce(upcoming + sources.size());
    for (; i < sources.size(); ++i) marks[i] = recent[sources[i]];
    std::fill_n(marks + i, kFlagsAtOnce, 0);
  }

  void addCauses(u32 target, std::span<const u32> sources, const u8* marks) {
    const u32 newest = newest_;
    const u32 horizon = horizon_;
    const SourceBuckets buckets = buckets_;
    std::vector<Cause>* const lists = lists_.data();
    u64 added = 0;
    const auto addBits = [&](u32 source, u32 firstBit, u32 mask) {
      for (; mask != 0; mask &= mask - 1, ++added) {
        const u32 bit = firstBit + static_cast<u32>(std::countr_zero(mask));
        const u32 row = buckets.rowInBucket(source, newest - bit + horizon * static_cast<u32>(bit > newest));
        lists[buckets.bucketOf(source)].push_back({row, target});
      }
    };
    std::array<u64, kSourcesAtOnce + 1> recent;  // each source with its mark above it
    u64 count = 0;
    for (u64 first = 0; first < sources.size(); first += kFlagsAtOnce) {
      for (u64 marked = nonzeroBytes(marks + first); marked != 0; marked &= marked - 1) {
        const u64 place = first + static_cast<u64>(std::countr_zero(marked));
        recent[count++] = u64{marks[place]} << 32 | sources[place];
      }
    }
    recent[count] = 0;
    u64 next = recent[0];  // loaded one ahead, before the store whose address is not yet known
    for (u64 i = 0; i < count; ++i) {
      const u64 item = std::exchange(next, recent[i + 1]);
      const auto source = static_cast<u32>(item);
      if (horizon <= 8) {
        addBits(source, 0, static_cast<u32>(item >> 32));  // the mark is the whole mask
      } else {
        for (u32 byte = 0; byte < maskBytes_; ++byte) {
          addBits(source, byte * 8, masks_[u64{source} * maskBytes_ + byte]);
        }
      }
    }
    waiting_ += added;
  }

  u32 horizon_;
  u32 maskBytes_;
  SourceBuckets buckets_;
  u32 newest_ = 0;       // the previous step, modulo the horizon
  HostArray<u8> masks_;  // for each source, a bit for each step modulo the horizon
  HostArray<u8> anyRecent_;
  std::vector<std::vector<Cause>> lists_;
  u64 waiting_ = 0;
};

}  // namespace ranvier::kernels::cpu
