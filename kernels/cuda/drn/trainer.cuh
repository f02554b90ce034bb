// Takes one fit through its steps, by one block.
#pragma once

#include "cuda/drn/mutants.cuh"

namespace ranvier::kernels::drn {

template <bool kAllShared>
class BlockTrainer {
  using Forward = BlockForward<kAllShared>;
  using Index = typename Forward::Index;
  using Pair = typename Forward::Pair;

 public:
  // The fit and the constants lie in shared memory.
  __device__ BlockTrainer(const Workspace& workspace, const Samples& samples, const Fit& fit, StepConstants& next)
      : pass_{workspace, samples, fit.model, fit.recipe.batch}, fit_(fit), shape_(fit.model.shape), next_(next) {}

  __device__ void run(u32 until) const {
    if (fit_.step == 0) {
      const u32 word = startWord(fit_.recipe);
      forEachInBlock(shape_.delays(), [&](u32 index) { startDelay(fit_, word, index); });
    }
    drawBatch(fit_.step);
    for (u32 step = fit_.step; step < until; ++step) {
      __syncthreads();
      const StepConstants constants = next_;
      pass_.sumBundles();
      pass_.fireInputs([&](u32 sample, u32 input) { return gain(fit_, constants, sample, input); });
      if (fit_.recipe.evolves) mutants().turnLinks(constants);
      __syncthreads();
      pass_.respond();
      __syncthreads();
      shareOut();
      fit_.recipe.evolves ? mutants().compareLosses() : pull();
      __syncthreads();
      if (step + 1 < until) drawBatch(step + 1);
      fit_.recipe.evolves ? mutants().moveDelays(constants) : followGradient(constants);
    }
  }

 private:
  __device__ BlockMutants<kAllShared> mutants() const { return {pass_, fit_}; }

  __device__ void drawBatch(u32 step) const {
    forEachFromLast(pass_.batch + 1, [&](u32 sample) {
      if (sample == pass_.batch) {
        next_ = constantsOf(fit_.recipe, step);
        return;
      }
      SampleState& state = pass_.state(sample);
      state.row = RowOrder().row(fit_, step, sample);
      state.label = pass_.samples.labels[state.row];
    });
  }

  // Folds over all neurons, and over those of the true class, in their order.
  template <class Fold>
  __device__ Shares foldNeurons(u32 sample, const Fold& fold) const {
    Shares result{0, 0};
    const u32 first = pass_.state(sample).label * shape_.neuronsInClass;
    for (u32 n = 0; n < shape_.neurons(); ++n) result.ofAll = fold(result.ofAll, Pair{n, sample}, &Shares::ofAll);
    for (u32 n = first; n < first + shape_.neuronsInClass; ++n) {
      result.ofClass = fold(result.ofClass, Pair{n, sample}, &Shares::ofClass);
    }
    return result;
  }

  __device__ void shareOut() const {
    pass_.forEachPair(
        [&](Pair pair) { pass_.loudnessOf(pair) = integratedLoudness<float>(fit_.model, pass_.responsesOf(pair)); });
    forEachFromLast(quadCount(shape_) * kQuad * pass_.batch / kGroup, [&](u32 word) { pass_.blamed(0)[word] = 0; });
    __syncthreads();
    forEachInBlock(pass_.batch, [&](u32 sample) {
      pass_.state(sample).loudest = foldNeurons(
          sample, [&](float loudest, Pair pair, auto /*share*/) { return fmaxf(loudest, pass_.loudnessOf(pair)); });
    });
    __syncthreads();
    pass_.forEachPair([&](Pair pair) {
      const SampleState& state = pass_.state(pair.sample);
      const float loudness = pass_.loudnessOf(pair);
      const bool inClass = pair.neuron - state.label * shape_.neuronsInClass < shape_.neuronsInClass;
      pass_.sharesOf(pair) = {odds(fit_.recipe.sharpness, loudness, state.loudest.ofAll),
                              inClass ? odds(fit_.recipe.sharpness, loudness, state.loudest.ofClass) : 0};
    });
    __syncthreads();
    forEachInBlock(pass_.batch, [&](u32 sample) {
      const Shares sums =
          foldNeurons(sample, [&](float sum, Pair pair, auto share) { return sum + pass_.sharesOf(pair).*share; });
      pass_.state(sample).scale = {1 / sums.ofAll, 1 / sums.ofClass};
    });
    __syncthreads();
    pass_.forEachPair([&](Pair pair) {
      const Shares scale = pass_.state(pair.sample).scale;
      Shares& shares = pass_.sharesOf(pair);
      shares = {shares.ofAll * scale.ofAll, shares.ofClass * scale.ofClass};
      const float blame = shares.blame();
      if (blame != 0) atomicOr(pass_.blamed(pair.neuron) + pair.sample / kGroup, 1U << pair.sample % kGroup);
      if (fit_.recipe.evolves) return;
      const auto response = pass_.responsesOf(pair);
      for (u32 q = 0; q < fit_.model.frequencyCount; ++q) {
        response(q) = blamedResponse(fit_.model.frequencies[q], blame, response(q));
      }
    });
    __syncthreads();
  }

  // G replaces H. A thread takes one quad, frequency and input, and the samples for which the quad is to blame.
  __device__ void pull() const {
    const u32 groups = pass_.batch / kGroup;
    const u32 inQuad = fit_.model.frequencyCount * shape_.inputs;
    const u32 warps = divideRoundingUp(inQuad, kGroup);
    for (u32 task = threadIdx.x / kGroup; task < quadCount(shape_) * warps; task += blockDim.x / kGroup) {
      const u32 quad = task / warps;
      const u32 index = task % warps * kGroup + threadIdx.x % kGroup;
      if (index >= inQuad) continue;
      const Complex<float>* fired = pass_.inputs(0, index);
      const auto* responses = reinterpret_cast<ComplexQuad*>(&pass_.response({quad * kQuad, 0}, index / shape_.inputs));
      ComplexQuad sums{};
      for (u32 group = 0; group < groups; ++group) {
        u32 bits = 0;
        for (u32 j = 0; j < kQuad; ++j) bits |= pass_.blamed(quad * kQuad + j)[group];
        for (; bits != 0; bits &= bits - 1) {
          const u32 sample = group * kGroup + __ffs(static_cast<int>(bits)) - 1;
          addProducts(sums, fired[sample], responses[sample]);
        }
      }
      pass_.template array<ComplexQuad>(kBundles)[Index{quad} * inQuad + index] = sums;
    }
  }

  __device__ void followGradient(const StepConstants& constants) const {
    pass_.forEachBundle([&](u32 neuron, u32 input) {
      if (neuron >= shape_.neurons()) return;
      const Complex<float>* pulls = &pass_.bundle(neuron, input, 0);
      const Index stride = kQuad * shape_.inputs;
      linkGradients<float>(
          fit_.model, pass_.delaysOf(neuron, input), [&](u32 q) { return pulls[q * stride]; },
          [&](u32 link, float slope) { moveDelay(fit_, constants, shape_.delayIndex(neuron, input, link), slope); });
    });
  }

  Forward pass_;
  const Fit& fit_;
  const Shape& shape_;
  StepConstants& next_;
};

}  // namespace ranvier::kernels::drn
