// A block's arrays. As many as fit lie in shared memory, and the others in the block's part of a global array.
#pragma once

#include <utility>

#include "model/drn/training.hpp"

namespace ranvier::kernels::drn {

// Neurons are taken four at a time, which quarters the loads in a product of matrices. The last four may be short.
inline constexpr u32 kQuad = 4;

template <class T>
struct alignas(16) Quad {
  T of[kQuad];  // NOLINT(modernize-avoid-c-arrays)
};

struct SampleState {
  u32 row;
  u32 label;
  Shares loudest;  // of all neurons, and of the true class's
  Shares scale;    // that makes their odds add up to 1
};

// In the order in which they get shared memory.
enum Array : u8 {
  kSampleStates,
  kBlamed,       // a bit for each sample, by neuron
  kLoudness,     // by quad and sample
  kShares,       // the same
  kDifferences,  // by neuron and pair of mutants
  kInputs,       // z, by frequency, input and sample
  kResponses,    // Y, by quad, frequency and sample
  kBundles,      // H and then G, by quad, frequency and input
  kMutations,    // by neuron, input and link
  kLinks,        // their phasors, by neuron, frequency, input and link
  kArrayCount,
};

using ArraySizes = std::array<u64, kArrayCount>;

RANVIER_HD inline u32 quadCount(const Shape& shape) { return divideRoundingUp(shape.neurons(), kQuad); }

// One more than the batch, so that one sample's values lie in different banks.
RANVIER_HD inline u32 sampleStride(u32 batch) { return batch + 1; }

inline ArraySizes bytesFor(const Classifier& model, u32 batch, bool evolves) {
  const u64 quads = quadCount(model.shape);
  const u64 spectra = u64{model.frequencyCount} * sizeof(Complex<float>);
  const u64 mutated = evolves ? model.shape.delays() : 0;
  return {batch * sizeof(SampleState),
          quads * kQuad * batch / 8,
          quads * batch * sizeof(Quad<float>),
          quads * batch * sizeof(Quad<Shares>),
          evolves ? quads * kQuad * kMutantPairs * sizeof(float) : 0,
          spectra * model.shape.inputs * sampleStride(batch),
          spectra * quads * kQuad * sampleStride(batch),
          spectra * quads * kQuad * model.shape.inputs,
          mutated * sizeof(u16),
          mutated * spectra};
}

struct Workspace {
  ArraySizes offsets{};
  u32 inShared = 0;  // a bit for each array
  u32 sharedBytes = 0;
  u64 globalBytes = 0;  // for each block
  u8* global = nullptr;

  Workspace(const ArraySizes& bytes, u64 sharedLimit) {
    for (u32 array = 0; array < kArrayCount; ++array) {
      const u64 size = divideRoundingUp<u64>(bytes[array], 32) * 32;
      if (sharedBytes + size <= sharedLimit) {
        inShared |= 1U << array;
        offsets[array] = std::exchange(sharedBytes, sharedBytes + size);
      } else {
        offsets[array] = std::exchange(globalBytes, globalBytes + size);
      }
    }
  }

  // With kAllShared the compiler knows the kind of memory, and uses its faster instructions.
  template <class T, bool kAllShared>
  __device__ T* get(Array array) const {
    extern __shared__ uint4 shared[];  // NOLINT(modernize-avoid-c-arrays)
    u8* const start = reinterpret_cast<u8*>(shared);
    if (kAllShared) return reinterpret_cast<T*>(start + static_cast<u32>(offsets[array]));
    return reinterpret_cast<T*>(((inShared >> array & 1) != 0 ? start : global + blockIdx.x * globalBytes) +
                                offsets[array]);
  }
};

}  // namespace ranvier::kernels::drn
