#include "common/synapse_layout.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace ranvier::kernels {
namespace {

// One more lag costs as much as this many bytes of input ring for each neuron.
constexpr u64 kLagCost = 512;

struct Cover {
  std::vector<u32> lags;
  u32 window = 1;
};

Cover coverDelays(const std::vector<Range>& delays, u32 longestWindow) {
  Cover cover;
  for (const Range range : delays) {
    for (u32 delay = range.begin; delay < range.end; delay = cover.lags.back() + longestWindow) {
      if (cover.lags.empty() || delay >= cover.lags.back() + longestWindow) cover.lags.push_back(delay);
      cover.window = std::max(cover.window, std::min(range.end - cover.lags.back(), longestWindow));
    }
  }
  return cover;
}

}  // namespace

SynapseLayout::SynapseLayout(const Plan& plan, Range owned, Slicing slicing, u32 longestWindow)
    : format{slicing, owned} {
  format.neuronCount = plan.neuronCount;
  format.channels = plan.channels;

  // Twice the ring must be within reach of 32 bits.
  longestWindow =
      std::clamp<u32>((1U << 31) / plan.channels / (std::max(format.sliceWidth, owned.size()) + 32), 1, longestWindow);
  u64 leastCost = std::numeric_limits<u64>::max();
  for (u32 window = longestWindow; window > 0; window /= 2) {
    Cover cover = coverDelays(plan.delays, window);
    const u64 cost = u64{cover.window} * plan.channels * plan.sumBytes() + cover.lags.size() * kLagCost;
    if (cost >= leastCost) continue;
    leastCost = cost;
    format.window = cover.window;
    lags = std::move(cover.lags);
  }
  format.lagCount = static_cast<u32>(lags.size());
  format.slotBits = static_cast<u32>(std::bit_width(format.slotCount() - 1));
  const u32 bits = format.slotBits + static_cast<u32>(std::bit_width(plan.largestWeightCode)) + 1;
  format.wordBytes = std::max(2U, std::bit_ceil(bits) / 8);
}

double SynapseLayout::expectedConnections(const Plan& plan) const {
  return plan.expectedConnections * format.owned.size() / plan.neuronCount;
}

double SynapseLayout::meanSegment(const Plan& plan) const {
  return expectedConnections(plan) / static_cast<double>(std::max<u64>(format.segmentCount(), 1));
}

double SynapseLayout::expectedBytes(const Plan& plan) const {
  return expectedConnections(plan) * format.wordBytes + static_cast<double>(format.segmentCount() * sizeof(u64));
}

}  // namespace ranvier::kernels
