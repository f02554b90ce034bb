// Owns the dynamic connections of all pathways in device memory, and packs them anew when they need more room.
#pragma once

#include "cuda/wiring.cuh"

namespace ranvier::kernels::gpu {

// Each function that takes a trial reads the neurons' spike counts and the store from that view.
class DynamicStore {
 public:
  DynamicStore(const Plan& plan, const Wiring& wiring, MemoryBudget& budget, const TrialState& state);

  DynamicView view() const;
  Step sweepInterval() const { return sweepInterval_; }

  // Removes the dead.
  void sweep(const TrialView& trial) const;

  // Gives each row the room that it has and wants, and leaves spare room at the end.
  void repack();

  u64 count(const TrialView& trial, u32 pathway) const;
  void append(const TrialView& trial, u32 pathway, Range sources, std::vector<Connection>& connections) const;

 private:
  template <class Word>
  void load(DynamicCodec<Word> codec, const TrialState& state);
  DeviceArray<std::byte> allocateWords(u64 room) const;
  u64 read(const TrialView& trial, u32 pathway, Range sources, Connection* list) const;
  u32 wordBytes() const { return format_.wide ? 8 : 4; }

  const Plan& plan_;
  const Wiring& wiring_;
  MemoryBudget& budget_;
  DynamicView format_;  // without addresses
  Step sweepInterval_ = kMostSteps;
  DeviceArray<DynamicRow> rows_;
  DeviceArray<std::byte> words_;
  DeviceArray<u64> used_;
  DeviceArray<u64> counter_;
};

}  // namespace ranvier::kernels::gpu
