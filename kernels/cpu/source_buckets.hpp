// Work on dynamic rows goes by buckets of neighbouring sources. The processor can keep track of one bucket's pages,
// but not of the whole store's, and looking a page up costs more than the work on a short row.
#pragma once

#include <algorithm>
#include <bit>

#include "common/plan.hpp"

namespace ranvier::kernels::cpu {

class SourceBuckets {
 public:
  explicit SourceBuckets(const PathwayPlan& pathway) : horizon_(pathway.horizon) {
    const u64 rows = std::clamp<u64>(pathway.rowCount() / kMostBuckets, kFewestRows, kMostRows);
    shift_ = static_cast<u32>(std::bit_width(rows / horizon_));
    count_ = ((pathway.from.size() - 1) >> shift_) + 1;
  }

  u32 count() const { return count_; }
  u32 bucketOf(u32 source) const { return source >> shift_; }
  u64 firstRowOf(u32 bucket) const { return (u64{bucket} << shift_) * horizon_; }

  // Counted from the bucket's first row. `age` is the delay less one.
  u32 rowInBucket(u32 source, u32 age) const { return (source & ((1U << shift_) - 1)) * horizon_ + age; }

 private:
  static constexpr u64 kMostBuckets = 64;
  static constexpr u64 kFewestRows = 1 << 13;
  static constexpr u64 kMostRows = 1 << 30;

  u32 horizon_;
  u32 shift_;
  u32 count_;
};

}  // namespace ranvier::kernels::cpu
