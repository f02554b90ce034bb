// The exact gradient, with an input in each lane.
#include "cpu/drn/trainer.hpp"

namespace ranvier::kernels::drn {
namespace {

// Replaces z by the same numbers by frequency, sample and input.
template <class Real>
void fireBySample(const Forward& pass) {
  const u64 count = pass.batch * pass.inputStride;
  for (u64 first = 0; first < count; first += Real::kCount) {
    Phasor<Real> input(Real::load(pass.onsets + first), Real::load(pass.gains + first));
    for (u32 q = 0; q < pass.model.frequencyCount; ++q) pass.inputs.store(q * count + first, input.next());
  }
}

template <class Real>
void blameResponses(const Forward& pass, u64 neuron, const float* blames) {
  for (u32 b = 0; b < pass.batch; b += Real::kCount) {
    const Real blame = Real::load(blames + b);
    for (u32 q = 0; q < pass.model.frequencyCount; ++q) {
      const u64 at = pass.responseIndex(neuron, q) + b;
      pass.responses.store(at, blamedResponse(pass.model.frequencies[q], blame, pass.responses.load<Real>(at)));
    }
  }
}

}  // namespace

void Trainer::findGradient() {
  runInLanes(pass_.instructions, [this]<class Set>(Set) {
    using Real = Lanes<Set>;
    const Trainer self = *this;
    const Forward& pass = self.pass_;
    const Shape& shape = pass.model.shape;
    fireBySample<SampleLanes<Set>>(pass);
    for (u64 n = 0; n < shape.neurons(); ++n) {
      if (!self.blamed(n).empty()) blameResponses<SampleLanes<Set>>(pass, n, self.blames_ + n * pass.batch);
    }

    // G replaces H. A neuron's last lanes run into the next one's first, so the last come first.
    inTiles<4>(pass.model.frequencyCount, [&](u32 first, auto size) {
      for (u64 end = padded(shape.inputs, Real::kCount); end > 0; end -= Real::kCount) {
        const u64 i = end - Real::kCount;
        const Planes fired = pass.inputs + (first * pass.inputStride * pass.batch + i);
        for (u64 n = 0; n < shape.neurons(); ++n) {
          const std::span<const u32> samples = self.blamed(n);
          const Planes responses = pass.responses + pass.responseIndex(n, first);
          const auto pulls = sumProducts<Real, size>(
              samples.size(),
              [&](u64 q, u64 s) { return fired.load<Real>((q * pass.batch + samples[s]) * pass.inputStride); },
              [&](u64 q, u64 s) { return responses.broadcast<Real>(q * pass.batch + samples[s]); });
          for (u32 q = 0; q < size; ++q) {
            pass.bundles.store((first + q) * pass.bundleStride + n * shape.inputs + i, pulls[q]);
          }
        }
      }
    });

    const u64 bundles = shape.bundles();
    for (u64 first = 0; first < bundles; first += Real::kCount) {
      linkGradients<Real>(
          pass.model, [&](u32 link) { return Real::load(pass.model.delays + link * bundles + first); },
          [&](u32 q) { return pass.bundles.load<Real>(q * pass.bundleStride + first); },
          [&](u32 link, const Real& slope) { slope.store(self.gradient_ + link * pass.bundleStride + first); });
    }
  });
}

}  // namespace ranvier::kernels::drn
