// One model's responses to a batch of rows, by one block. A barrier must stand between the stages.
#pragma once

#include "cuda/drn/workspace.cuh"

namespace ranvier::kernels::drn {

using ComplexQuad = Quad<Complex<float>>;

template <class Work>
__device__ void forEachInBlock(u32 count, const Work& work) {
  for (u32 index = threadIdx.x; index < count; index += blockDim.x) work(index);
}

// Starts with the last threads, which a stage that runs at the same time leaves idle.
template <class Work>
__device__ void forEachFromLast(u32 count, const Work& work) {
  for (u32 index = blockDim.x - kGroup - threadIdx.x / kGroup * kGroup + threadIdx.x % kGroup; index < count;
       index += blockDim.x) {
    work(index);
  }
}

__device__ inline void addProducts(ComplexQuad& sums, Complex<float> input, const ComplexQuad factors) {
  for (u32 j = 0; j < kQuad; ++j) sums.of[j] = timesPlus(input, factors.of[j], sums.of[j]);
}

template <bool kAllShared>
struct BlockForward {
  using Index = std::conditional_t<kAllShared, u32, u64>;

  // A neuron and a sample. Neighbouring threads take the neurons of a quad, and then the next sample.
  struct Pair {
    u32 neuron;
    u32 sample;
  };

  const Workspace& workspace;
  const Samples& samples;
  const Classifier& model;
  u32 batch;

  template <class T>
  __device__ T* array(Array which) const {
    return workspace.get<T, kAllShared>(which);
  }

  __device__ SampleState& state(u32 sample) const { return array<SampleState>(kSampleStates)[sample]; }

  __device__ Complex<float>* inputs(u32 q, u32 input) const {
    return array<Complex<float>>(kInputs) + (Index{q} * model.shape.inputs + input) * sampleStride(batch);
  }

  __device__ Complex<float>& response(Pair pair, u32 q) const {
    const Index task = Index{pair.neuron / kQuad} * model.frequencyCount + q;
    return array<ComplexQuad>(kResponses)[task * sampleStride(batch) + pair.sample].of[pair.neuron % kQuad];
  }

  __device__ Complex<float>& bundle(u32 neuron, u32 input, u32 q) const {
    const Index task = Index{neuron / kQuad} * model.frequencyCount + q;
    return array<ComplexQuad>(kBundles)[task * model.shape.inputs + input].of[neuron % kQuad];
  }

  template <class T>
  __device__ T& of(Array which, Pair pair) const {
    return array<Quad<T>>(which)[pair.neuron / kQuad * batch + pair.sample].of[pair.neuron % kQuad];
  }

  __device__ float& loudnessOf(Pair pair) const { return of<float>(kLoudness, pair); }
  __device__ Shares& sharesOf(Pair pair) const { return of<Shares>(kShares, pair); }
  __device__ u32* blamed(u32 neuron) const { return array<u32>(kBlamed) + neuron * (batch / kGroup); }

  template <class Work>
  __device__ void forEachPair(const Work& work) const {
    for (u32 first = 0; first < batch; first += kGroup) {
      forEachInBlock(quadCount(model.shape) * kQuad * kGroup, [&](u32 index) {
        const Pair pair{index / (kQuad * kGroup) * kQuad + index % kQuad, first + index / kQuad % kGroup};
        if (pair.neuron < model.shape.neurons()) work(pair);
      });
    }
  }

  __device__ auto delaysOf(u32 neuron, u32 input) const {
    return [=, this](u32 link) { return model.delays[model.shape.delayIndex(neuron, input, link)]; };
  }

  template <class Work>
  __device__ void forEachBundle(const Work& work) const {
    forEachInBlock(quadCount(model.shape) * kQuad * model.shape.inputs, [&](u32 index) {
      const u32 quad = index / kQuad / model.shape.inputs;
      work(quad * kQuad + index % kQuad, index / kQuad - quad * model.shape.inputs);
    });
  }

  __device__ void sumBundles() const {
    forEachBundle([&](u32 neuron, u32 input) {
      if (neuron >= model.shape.neurons()) {
        for (u32 q = 0; q < model.frequencyCount; ++q) bundle(neuron, input, q) = {};
        return;
      }
      Complex<float>* const sums = &bundle(neuron, input, 0);
      const Index stride = kQuad * model.shape.inputs;
      sumLinks<float>(
          model, delaysOf(neuron, input), [&](u32 q) { return sums[q * stride]; },
          [&](u32 q, Complex<float> sum) { sums[q * stride] = sum; });
    });
  }

  template <class Gain>
  __device__ void fireInputs(const Gain& gainOf) const {
    const u32 count = model.frequencyCount;
    const Index stride = Index{model.shape.inputs} * sampleStride(batch);
    forEachFromLast(batch * model.shape.inputs, [&](u32 index) {
      const u32 sample = index / model.shape.inputs;
      const u32 input = index % model.shape.inputs;
      Phasor<float> phasor(onset(model, samples, state(sample).row, input), gainOf(sample, input));
      Complex<float>* const values = inputs(0, input) + sample;
      for (u32 q = 0; q < count; ++q) values[q * stride] = phasor.next();
    });
  }

  // A warp takes one quad at one frequency, with a sample in each lane.
  __device__ void respond() const {
    const u32 count = model.shape.inputs;
    const u32 stride = sampleStride(batch);
    for (u32 task = threadIdx.x / kGroup; task < quadCount(model.shape) * model.frequencyCount;
         task += blockDim.x / kGroup) {
      const ComplexQuad* links = array<ComplexQuad>(kBundles) + Index{task} * count;
      const Complex<float>* fired = inputs(task % model.frequencyCount, 0);
      for (u32 sample = threadIdx.x % kGroup; sample < batch; sample += kGroup) {
        ComplexQuad sums{};
#pragma unroll 4
        for (u32 i = 0; i < count; ++i) addProducts(sums, fired[Index{i} * stride + sample], links[i]);
        array<ComplexQuad>(kResponses)[Index{task} * stride + sample] = sums;
      }
    }
  }

  __device__ auto responsesOf(Pair pair) const {
    return [first = &response(pair, 0), stride = Index{kQuad} * sampleStride(batch)](u32 q) -> Complex<float>& {
      return first[q * stride];
    };
  }
};

}  // namespace ranvier::kernels::drn
