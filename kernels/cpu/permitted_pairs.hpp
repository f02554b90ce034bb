// For each target of a pathway in one shard, the sources that may connect to it.
#pragma once

#include <numeric>
#include <span>

#include "common/plan.hpp"
#include "cpu/host_array.hpp"

namespace ranvier::kernels::cpu {

// Sources and targets count from the first of each.
class PermittedPairs {
 public:
  PermittedPairs(const Plan& plan, const PathwayPlan& pathway, Range owned, MemoryBudget& budget) {
    const Range targets = pathway.to.overlap(owned);
    if (pathway.permitsAll() || targets.empty()) return;
    const WiringTables tables = plan.view().wiring;
    const auto forEachPair = [&](auto visit) {
      forEachUnit(plan, pathway.pairs, targets, [&](u64 unit) {
        pathway.pairs.forEachPair(tables, unit, [&](u32 pre, u32 post) {
          if (targets.contains(post)) visit(pre - pathway.from.begin, post - targets.begin);
        });
      });
    };
    starts_ = HostArray<u64>(budget, u64{targets.size()} + 1);
    forEachPair([&](u32 /*source*/, u32 target) { ++starts_[target]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    sources_ = HostArray<u32>(budget, starts_[targets.size()]);
    forEachPair([&](u32 source, u32 target) { sources_[--starts_[target]] = source; });
  }

  std::span<const u32> sourcesOf(u32 target) const {
    return {sources_.data() + starts_[target], sources_.data() + starts_[target + 1]};
  }

  [[gnu::always_inline]] void prefetchPlace(u32 target) const { __builtin_prefetch(&starts_[target]); }

 private:
  HostArray<u64> starts_;
  HostArray<u32> sources_;
};

}  // namespace ranvier::kernels::cpu
