#include "cuda/spike_log.cuh"

#include <thrust/sort.h>

#include <algorithm>
#include <bit>

namespace ranvier::kernels::gpu {
namespace {

struct MakeKey {
  SpikeLogView log;
  u64 position;
  Step first;
  u64* keys;

  __device__ void operator()(u64 i) const {
    const SpikeLogView::Entry spike = log.at(position + i);
    keys[i] = u64{spike.step - static_cast<u32>(first)} << 32 | spike.neuron;
  }
};

struct MoveEntry {
  SpikeLogView from;
  SpikeLogView to;
  u64 position;

  __device__ void operator()(u64 i) const { to.at(position + i) = from.at(position + i); }
};

}  // namespace

SpikeLog::SpikeLog(const Plan& plan, u32 longestRound, const TrialState& state, MemoryBudget& budget)
    : plan_(plan),
      longestRound_(longestRound),
      budget_(budget),
      // Blocks may be a round apart, and each round prepares the span of the next.
      spans_(budget, std::bit_ceil(plan.history + 4 * longestRound)),
      entries_(budget, capacityFor(state.recentSpikes.size())),
      keys_(budget, entries_.size()) {
  std::vector<SpikeLogView::Span> spans(spans_.size());
  std::vector<SpikeLogView::Entry> entries;
  SpikeLogView onHost = view();
  onHost.spans = spans.data();
  auto spike = state.recentSpikes.begin();
  for (Step step = state.step - plan.history; step <= state.step; ++step) {
    onHost.spanOf(step).begin = entries.size();
    for (; spike != state.recentSpikes.end() && spike->step == step; ++spike) {
      entries.push_back({spike->neuron, static_cast<u32>(step)});
      ++onHost.spanOf(step).count;
    }
  }
  upload(spans_.data(), spans.data(), spans.size());
  upload(entries_.data(), entries.data(), entries.size());
}

u64 SpikeLog::capacityFor(u64 held) const {
  return std::bit_ceil(2 * held + u64{plan_.neuronCount} * (3 * longestRound_ + 5) + 4096);
}

SpikeLogView SpikeLog::view() const {
  return {entries_.data(), entries_.size() - 1, spans_.data(), static_cast<u32>(spans_.size() - 1)};
}

u64 SpikeLog::positionOf(Step step) const { return downloadOne(&view().spanOf(step)).begin; }

void SpikeLog::read(u64 position, Step first, Step end, std::vector<SpikeEvent>& spikes) const {
  std::vector<u64> keys(positionOf(end) - position);
  if (keys.empty()) return;
  const Step origin = first - kLongestRound;
  forEachIndex(keys.size(), MakeKey{view(), position, origin, keys_.data()});
  thrust::sort(thrust::device, keys_.begin(), keys_.begin() + keys.size());
  download(keys.data(), keys_.data(), keys.size());
  for (const u64 key : keys) {
    const SpikeEvent spike{origin + static_cast<Step>(key >> 32), static_cast<u32>(key)};
    if (spike.step >= first) spikes.push_back(spike);
  }
}

void SpikeLog::makeRoom(Step step, Step stepsRun) {
  constexpr Step kShortLaunch = 500;
  constexpr u64 kAmple = u64{1} << 21;
  const u64 oldest = positionOf(step - plan_.history);
  const u64 held = positionOf(step) - oldest;
  const bool tooShort = stepsRun < kShortLaunch && entries_.size() < kAmple;
  const u64 capacity = std::max(capacityFor(held), entries_.size() * (tooShort ? 2 : 1));
  if (capacity == entries_.size()) return;
  DeviceArray<SpikeLogView::Entry> entries(budget_, capacity);
  keys_ = DeviceArray<u64>(budget_, entries.size());
  forEachIndex(held, MoveEntry{view(), {entries.data(), entries.size() - 1}, oldest});
  entries_ = std::move(entries);
}

}  // namespace ranvier::kernels::gpu
