// A round is the steps between two exchanges of spikes: as many as the shortest delay, at most.
#pragma once

#include "cuda/views.cuh"

namespace ranvier::kernels::gpu {

struct Round {
  Step first = 0;
  u32 length = 0;
  u32 position = 0;  // of its first step in the ring of inputs

  __device__ Step end() const { return first + length; }
};

// The ring of inputs that holds a block's neurons: its own in shared memory, or that of all blocks.
template <class Sum>
class InputRing {
 public:
  __device__ InputRing(const CircuitView& circuit, Sum* sums, u32 firstNeuron)
      : circuit_(circuit), sums_(sums), firstNeuron_(firstNeuron) {}

  __device__ u32 positionOf(const Round& round, u32 offset) const {
    const u32 position = round.position + offset;
    return position < circuit_.ringSteps ? position : position - circuit_.ringSteps;
  }

  // The first slot of a step of the round.
  __device__ u32 turnOf(const Round& round, u32 offset) const {
    return positionOf(round, offset) * circuit_.stepSlots();
  }

  __device__ Sum& at(u32 turn, u32 channel, u32 neuron) const {
    return sums_[turn + channel * circuit_.synapses.sliceWidth + (neuron - firstNeuron_)];
  }

  // `slot` may be up to one lap ahead.
  __device__ void add(u32 slot, Sum weight) const { atomicAddTo(sums_ + min(slot, slot - circuit_.ringSlots), weight); }

 private:
  const CircuitView& circuit_;
  Sum* sums_;
  u32 firstNeuron_;
};

}  // namespace ranvier::kernels::gpu
