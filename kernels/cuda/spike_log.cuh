// Owns the spike ring in device memory. It also holds what a launch records, so recording costs the kernel nothing.
#pragma once

#include "cuda/device_array.cuh"
#include "cuda/views.cuh"

namespace ranvier::kernels::gpu {

class SpikeLog {
 public:
  SpikeLog(const Plan& plan, u32 longestRound, const TrialState& state, MemoryBudget& budget);

  SpikeLogView view() const;

  // Where the spikes begin of the round that holds a recent step, or the next.
  u64 positionOf(Step step) const;

  // Appends, in order, the spikes from step `first`, whose position is given, up to step `end`.
  void read(u64 position, Step first, Step end, std::vector<SpikeEvent>& spikes) const;

  // Puts these in place of the spikes from step `first`, with which a launch began, up to the next step, `end`.
  void replace(Step first, Step end, std::span<const SpikeEvent> spikes);

  // After a launch found the log full at `step`: grows it if the ring needs that, or if launches are too short.
  void makeRoom(Step step, Step stepsRun);

 private:
  u64 capacityFor(u64 held) const;
  void grow(u64 capacity, u64 oldest, u64 held);
  void write(u64 position, Step first, Step end, std::span<const SpikeEvent> spikes);

  const Plan& plan_;
  u32 longestRound_;
  MemoryBudget& budget_;
  DeviceArray<SpikeLogView::Span> spans_;
  DeviceArray<SpikeLogView::Entry> entries_;
  DeviceArray<u64> keys_;  // for sorting
};

}  // namespace ranvier::kernels::gpu
