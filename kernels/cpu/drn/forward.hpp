// One model's responses to a batch of rows, with a sample in each lane.
#pragma once

#include <vector>

#include "cpu/drn/lanes.hpp"
#include "cpu/host_array.hpp"
#include "model/drn/training.hpp"

namespace ranvier::kernels::drn {

// No loop takes more lanes at once. Arrays have this much to spare, so that a loop may run past their end.
inline constexpr u32 kMostLanes = 32;

inline u64 padded(u64 count, u64 multiple) { return divideRoundingUp(count, multiple) * multiple; }

// Owns a worker's arrays.
class Scratch {
 public:
  explicit Scratch(MemoryBudget& budget) : budget_(budget) {}

  template <class T = float>
  T* take(u64 count) {
    return reinterpret_cast<T*>(arrays_.emplace_back(budget_, (count + kMostLanes) * sizeof(T)).data());
  }

  Planes planes(u64 count) { return {take(count), take(count)}; }

 private:
  MemoryBudget& budget_;
  std::vector<cpu::HostArray<u8>> arrays_;
};

class Forward {
 public:
  Forward(const Samples& samples, const Classifier& model, u32 batch, cpu::InstructionSet instructions,
          Scratch& scratch);

  // Reads the model's delays, and computes H.
  void sumBundles();

  // Computes z and Y for `rows`, and the loudness.
  void hear();

  // Where z of one frequency and sample begins. The next input's lies `lanes` further on.
  u64 inputIndex(u64 q, u32 sample, u32 lanes) const {
    return (q * batch + u64{sample / lanes} * lanes) * model.shape.inputs + sample % lanes;
  }

  u64 responseIndex(u64 neuron, u32 q) const { return (neuron * model.frequencyCount + q) * batch; }

  Samples samples;
  Classifier model;  // with delays that have room to spare
  u32 batch;
  cpu::InstructionSet instructions;
  u64 bundleStride;
  u64 inputStride;

  u32* rows;
  float* onsets;      // by sample and input
  float* gains;       // the same; all 1 unless the caller changes them
  Planes bundles;     // by frequency and bundle
  Planes inputs;      // see inputIndex
  Planes responses;   // by neuron, frequency and sample
  float* loudnesses;  // by neuron and sample

 private:
  void fireInputs();
  void respond();

  float* onsetsByInput_;
  float* gainsByInput_;
};

// The lanes in which samples lie side by side.
template <class Set>
using SampleLanes = Lanes<Set, 2>;

}  // namespace ranvier::kernels::drn
