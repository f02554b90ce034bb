// The gradient as the losses of mutants estimate it, with a mirrored pair in each lane.
#include <algorithm>

#include "cpu/drn/trainer.hpp"

namespace ranvier::kernels::drn {
namespace {

template <class Real>
void turnLinks(const Forward& pass, u32 neuron, Planes links) {
  const Shape& shape = pass.model.shape;
  for (u32 link = 0; link < shape.links; ++link) {
    for (u32 i = 0; i < shape.inputs; i += Real::kCount) {
      Phasor<Real> phasor(Real::load(pass.model.delays + shape.delayIndex(neuron, i, link)) * Real(pass.model.tick));
      for (u64 q = 0; q < pass.model.frequencyCount; ++q) {
        links.store((q * shape.links + link) * pass.inputStride + i, phasor.next());
      }
    }
  }
}

void drawSigns(const Shape& shape, const StepConstants& step, u32 neuron, float* signs) {
  for (u32 i = 0; i < shape.inputs; ++i) {
    for (u32 link = 0; link < shape.links; ++link, signs += kMutantPairs) {
      const u32 bits = mutationBits(step, shape.delayIndex(neuron, i, link));
#pragma omp simd
      for (u32 pair = 0; pair < kMutantPairs; ++pair) signs[pair] = mutationSign(bits, pair);
    }
  }
}

template <class Pairs>
void sumSignedLinks(const Forward& pass, Planes links, const float* signs, Planes sums) {
  for (u64 i = 0; i < pass.model.shape.inputs; ++i) {
    Complex<Pairs> sum{Pairs(0), Pairs(0)};
    inTiles<4>(pass.model.shape.links, [&](u32 first, auto size) {
      for (u32 k = 0; k < size; ++k, signs += kMutantPairs) {
        sum = scaledPlus(Pairs::load(signs), links.broadcast<Pairs>((first + k) * pass.inputStride + i), sum);
      }
    });
    sums.store(i * kMutantPairs, sum);
  }
}

}  // namespace

void Trainer::tryMutants(u32 neuron) {
  const Shape shape = fit_.model.shape;
  const auto gradientOf = [&](u32 link) { return gradient_ + link * pass_.bundleStride + u64{neuron} * shape.inputs; };
  const std::span<const u32> samples = blamed(neuron);
  if (samples.empty()) {
    for (u32 link = 0; link < shape.links; ++link) std::fill_n(gradientOf(link), shape.inputs, 0.F);
    return;
  }
  runInLanes(pass_.instructions, [&, samples, shape]<class Set>(Set) {
    constexpr u32 kRegisters = kMutantPairs / Lanes<Set>::kCount;
    constexpr u32 kSamples = SampleLanes<Set>::kCount;
    using Pairs = Lanes<Set, kRegisters>;
    const Trainer self = *this;
    const Forward& pass = self.pass_;
    turnLinks<Lanes<Set>>(pass, neuron, self.links_);
    drawSigns(shape, self.step_, neuron, self.signs_);

    const Planes mutants{self.mutants_, self.mutants_ + kMutantPairs};  // the first and the second
    std::fill_n(self.mutants_, samples.size() * 2 * kMutantPairs, 0.F);
    for (u32 q = 0; q < pass.model.frequencyCount; ++q) {
      sumSignedLinks<Pairs>(pass, self.links_ + q * pass.inputStride * shape.links, self.signs_, self.signedBundles_);
      inTiles<Set::kSums / 2 / kRegisters>(samples.size(), [&](u32 first, auto size) {
        std::array<Planes, size> fired;
        for (u32 s = 0; s < size; ++s) fired[s] = pass.inputs + pass.inputIndex(q, samples[first + s], kSamples);
        const auto withSigns = sumProducts<Pairs, size>(
            shape.inputs, [&](u64 /*s*/, u64 i) { return self.signedBundles_.load<Pairs>(i * kMutantPairs); },
            [&](u64 s, u64 i) { return fired[s].template broadcast<Pairs>(i * kSamples); });
        for (u32 s = 0; s < size; ++s) {
          const u64 at = u64{first + s} * 2 * kMutantPairs;
          MutantPair<Pairs> pair{Pairs::load(mutants.re + at), Pairs::load(mutants.im + at)};
          pair.add(pass.model.frequencies[q], pass.responses[pass.responseIndex(neuron, q) + samples[first + s]],
                   withSigns[s]);
          mutants.store<Pairs>(at, {pair.first, pair.second});
        }
      });
    }

    std::array<float, kMutantPairs> differences{};
    for (u64 s = 0; s < samples.size(); ++s) {
      const u64 at = u64{neuron} * pass.batch + samples[s];
      const Planes pairs = mutants + s * 2 * kMutantPairs;
      const float parent = pass.loudnesses[at];
      const Shares shares{self.ofAll_[at], self.ofClass_[at]};
#pragma omp simd
      for (u32 p = 0; p < kMutantPairs; ++p) {
        differences[p] += lossDifference(self.fit_.recipe.sharpness, parent, shares, {pairs.re[p], pairs.im[p]});
      }
    }
    // What runs past the neuron's inputs is replaced by the next neuron.
    for (u32 link = 0; link < shape.links; ++link) {
      float* gradient = gradientOf(link);
      const u32 first = shape.delayIndex(neuron, 0, link);
#pragma omp simd
      for (u32 i = 0; i < static_cast<u32>(pass.inputStride); ++i) {
        gradient[i] = estimatedGradient(mutationBits(self.step_, first + i), differences.data());
      }
    }
  });
}

}  // namespace ranvier::kernels::drn
