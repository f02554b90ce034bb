// The spike rings of all shards. Each shard writes its own and reads everyone's.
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
