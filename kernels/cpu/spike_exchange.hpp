// The spike rings of all shards, and one for other processes if there are any. Each shard writes its own and reads all.
#pragma once

#include <algorithm>
#include <vector>

#include "common/spike_ring.hpp"

namespace ranvier::kernels::cpu {

using SpikeExchange = std::vector<SpikeRing>;

inline std::span<const u32> within(std::span<const u32> ascending, Range range) {
  return {std::ranges::lower_bound(ascending, range.begin), std::ranges::lower_bound(ascending, range.end)};
}

}  // namespace ranvier::kernels::cpu
