// The gradient as the losses of mutants estimate it, by one block.
#pragma once

#include "cuda/drn/forward.cuh"

namespace ranvier::kernels::drn {

template <bool kAllShared>
struct BlockMutants {
  using Index = typename BlockForward<kAllShared>::Index;

  const BlockForward<kAllShared>& pass;
  const Fit& fit;

  __device__ void turnLinks(const StepConstants& constants) const {
    const Shape& shape = fit.model.shape;
    const u32 inNeuron = shape.inputs * shape.links;
    forEachInBlock(shape.delays(), [&](u32 place) {
      const u32 neuron = place / inNeuron;
      const u32 within = place % inNeuron;
      const u32 index = shape.delayIndex(neuron, within / shape.links, within % shape.links);
      mutations(0)[place] = static_cast<u16>(mutationBits(constants, index));
      Phasor<float> phasor(fit.model.delays[index] * fit.model.tick);
      Complex<float>* const values = links(neuron) + within;
      for (u32 q = 0; q < fit.model.frequencyCount; ++q) values[Index{q} * inNeuron] = phasor.next();
    });
  }

  // A warp takes a neuron. Each lane has a pair of mutants, and one half of the samples for which the neuron is to
  // blame.
  __device__ void compareLosses() const {
    const u32 lane = threadIdx.x % kGroup;
    for (u32 neuron = threadIdx.x / kGroup; neuron < fit.model.shape.neurons(); neuron += blockDim.x / kGroup) {
      float difference = 0;
      for (u32 first = 0; first < pass.batch; first += kGroup) {
        for (u32 bits = pass.blamed(neuron)[first / kGroup]; bits != 0;) {
          const u32 count = __popc(bits);
          count > 8   ? addLosses<8>(neuron, first, bits, difference)
          : count > 4 ? addLosses<4>(neuron, first, bits, difference)
                      : addLosses<2>(neuron, first, bits, difference);
        }
      }
      if (lane < kMutantPairs) differences(neuron)[lane] = difference;
    }
  }

  __device__ void moveDelays(const StepConstants& constants) const {
    const Shape& shape = fit.model.shape;
    forEachInBlock(shape.delays(), [&](u32 index) {
      const u32 neuron = index % shape.bundles() / shape.inputs;
      moveDelay(fit, constants, index, estimatedGradient(mutationBits(constants, index), differences(neuron)));
    });
  }

  __device__ float* differences(u32 neuron) const {
    return pass.template array<float>(kDifferences) + neuron * kMutantPairs;
  }

  __device__ u16* mutations(u32 neuron) const {
    return pass.template array<u16>(kMutations) + neuron * fit.model.shape.inputs * fit.model.shape.links;
  }

  __device__ Complex<float>* links(u32 neuron) const {
    const Shape& shape = fit.model.shape;
    return pass.template array<Complex<float>>(kLinks) +
           Index{neuron} * fit.model.frequencyCount * shape.inputs * shape.links;
  }

  // Takes the next 2·kCount samples out of `bits`, for the halves of the warp in turn. The first half gets the sum.
  template <u32 kCount>
  __device__ void addLosses(u32 neuron, u32 first, u32& bits, float& difference) const {
    const u32 half = threadIdx.x % kGroup / kMutantPairs;
    const u32 count = __popc(bits);
    std::array<u32, kCount> samples;
    for (u32& sample : samples) {
      const u32 rest = bits & (bits - 1);
      sample = first + max(__ffs(static_cast<int>(half == 0 ? bits : rest)), 1) - 1;
      bits = rest & (rest - 1);
    }
    const std::array<MutantPair<float>, kCount> mutants = hear<kCount>(neuron, threadIdx.x % kMutantPairs, samples);
#pragma unroll
    for (u32 s = 0; s < kCount; ++s) {
      const float own = lossDifference(fit.recipe.sharpness, pass.loudnessOf({neuron, samples[s]}),
                                       pass.sharesOf({neuron, samples[s]}), mutants[s]);
      const float other = __shfl_xor_sync(~0U, own, kMutantPairs);
      if (2 * s < count) difference += own;
      if (2 * s + 1 < count) difference += other;
    }
  }

  template <u32 kCount>
  __device__ std::array<MutantPair<float>, kCount> hear(u32 neuron, u32 pair,
                                                        const std::array<u32, kCount>& samples) const {
    const Shape shape = fit.model.shape;
    const Complex<float>* link = links(neuron);
    const Complex<float>* fired = pass.inputs(0, 0);
    const Complex<float>* parents = &pass.response({neuron, 0}, 0);
    const u32 stride = sampleStride(pass.batch);
    std::array<MutantPair<float>, kCount> mutants;
    for (u32 q = 0; q < fit.model.frequencyCount; ++q, parents += u64{kQuad} * stride) {
      const u16* bits = mutations(neuron);
      std::array<Complex<float>, kCount> sums{};
#pragma unroll 1
      for (u32 i = 0; i < shape.inputs; ++i, fired += stride) {
        Complex<float> bundle{};
        u32 left = shape.links;
#pragma unroll 1
        for (; left >= 4; left -= 4) {
          for (u32 k = 0; k < 4; ++k) bundle = scaledPlus(mutationSign(*bits++, pair), *link++, bundle);
        }
#pragma unroll 1
        for (; left > 0; --left) bundle = scaledPlus(mutationSign(*bits++, pair), *link++, bundle);
        for (u32 s = 0; s < kCount; ++s) sums[s] = timesPlus(bundle, fired[samples[s]], sums[s]);
      }
      const Frequency frequency = fit.model.frequencies[q];
      for (u32 s = 0; s < kCount; ++s) mutants[s].add(frequency, parents[kQuad * samples[s]], sums[s]);
    }
    return mutants;
  }
};

}  // namespace ranvier::kernels::drn
