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

// The ring's size is a power of two.
template <class T>
void uploadInto(const DeviceArray<T>& ring, u64 position, const std::vector<T>& values) {
  const u64 first = position & (ring.size() - 1);
  const u64 beforeWrap = std::min<u64>(values.size(), ring.size() - first);
  upload(ring.data() + first, values.data(), beforeWrap);
  upload(ring.data(), values.data() + beforeWrap, values.size() - beforeWrap);
}

}  // namespace

SpikeLog::SpikeLog(const Plan& plan, u32 longestRound, const TrialState& state, MemoryBudget& budget)
    : plan_(plan),
      longestRound_(longestRound),
      budget_(budget),
      // Blocks may be a round apart, and each round prepares the span of the next.
      spans_(budget, std::bit_ceil(plan.history + 4 * longestRound + (plan.ownsAll() ? 0 : kMostStepsApart))),
      entries_(budget, capacityFor(state.recentSpikes.size())),
      keys_(budget, entries_.size()) {
  write(0, state.step - plan.history, state.step, state.recentSpikes);
}

// Each step becomes a round of its own.
void SpikeLog::write(u64 position, Step first, Step end, std::span<const SpikeEvent> spikes) {
  std::vector<SpikeLogView::Span> spans;
  std::vector<SpikeLogView::Entry> entries;
  auto spike = spikes.begin();
  for (Step step = first; step <= end; ++step) {
    SpikeLogView::Span& span = spans.emplace_back(SpikeLogView::Span{position + entries.size()});
    for (; spike != spikes.end() && spike->step == step; ++spike, ++span.count) {
      entries.push_back({spike->neuron, static_cast<u32>(step)});
    }
  }
  uploadInto(spans_, static_cast<u64>(first), spans);
  uploadInto(entries_, position, entries);
}

void SpikeLog::replace(Step first, Step end, std::span<const SpikeEvent> spikes) {
  const u64 position = positionOf(first);
  const u64 oldest = positionOf(std::min(first, end - plan_.history));
  const u64 capacity = capacityFor(position - oldest + spikes.size());
  if (capacity > entries_.size()) grow(capacity, oldest, position - oldest);
  write(position, first, end, spikes);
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
  if (capacity > entries_.size()) grow(capacity, oldest, held);
}

void SpikeLog::grow(u64 capacity, u64 oldest, u64 held) {
  DeviceArray<SpikeLogView::Entry> entries(budget_, capacity);
  keys_ = DeviceArray<u64>(budget_, entries.size());
  forEachIndex(held, MoveEntry{view(), {entries.data(), entries.size() - 1}, oldest});
  entries_ = std::move(entries);
}

}  // namespace ranvier::kernels::gpu
