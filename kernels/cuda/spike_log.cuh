// Owns the spike ring in device memory. It also holds what a launch records, so recording costs the kernel nothing.
#pragma once

#include "cuda/device_array.cuh"
#include "cuda/views.cuh"

namespace ranvier::kernels::gpu {

class SpikeLog {
 public:
  SpikeLog(const Plan& plan, const TrialState& state, MemoryBudget& budget);

  SpikeLogView view() const;

  // Where the spikes of a recent step, or of the next, begin.
  u64 positionOf(Step step) const;

  // Appends, in order, the spikes from `position` up to step `end`. None of them is older than step `first`.
  void read(u64 position, Step first, Step end, std::vector<SpikeEvent>& spikes) const;

  // After a launch found the log full at `step`: grows it if the ring needs that, or if launches are too short.
  void makeRoom(Step step, Step stepsRun);

 private:
  u64 capacityFor(u64 held) const;

  const Plan& plan_;
  MemoryBudget& budget_;
  DeviceArray<SpikeLogView::Span> spans_;
  DeviceArray<SpikeLogView::Entry> entries_;
  DeviceArray<u64> keys_;  // for sorting
};

}  // namespace ranvier::kernels::gpu
