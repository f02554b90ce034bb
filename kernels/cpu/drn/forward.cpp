#include "cpu/drn/forward.hpp"

#include <algorithm>

namespace ranvier::kernels::drn {

Forward::Forward(const Samples& samples, const Classifier& model, u32 batch, cpu::InstructionSet instructions,
                 Scratch& scratch)
    : samples(samples),
      model(model),
      batch(batch),
      instructions(instructions),
      bundleStride(padded(model.shape.bundles(), 16) + 16),
      inputStride(padded(model.shape.inputs, instructions == cpu::InstructionSet::kAvx512 ? 16 : 8)),
      rows(scratch.take<u32>(batch)),
      onsets(scratch.take(batch * inputStride)),
      gains(scratch.take(batch * inputStride)),
      bundles(scratch.planes(model.frequencyCount * bundleStride)),
      inputs(scratch.planes(model.frequencyCount * inputStride * batch)),
      responses(scratch.planes(responseIndex(model.shape.neurons(), 0))),
      loudnesses(scratch.take(u64{model.shape.neurons()} * batch)),
      onsetsByInput_(scratch.take(batch * inputStride)),
      gainsByInput_(scratch.take(batch * inputStride)) {
  this->model.delays = scratch.take(model.shape.delays());
  std::copy_n(model.delays, model.shape.delays(), this->model.delays);
  std::fill_n(gains, batch * inputStride, 1.F);
}

// The loops below work on a copy of this, which their stores cannot change.
void Forward::sumBundles() {
  runInLanes(instructions, [this]<class Set>(Set) {
    using Real = Lanes<Set>;
    const Forward pass = *this;
    const u64 count = pass.model.shape.bundles();
    for (u64 first = 0; first < count; first += Real::kCount) {
      const Planes sums = pass.bundles + first;
      sumLinks<Real>(
          pass.model, [&](u32 link) { return Real::load(pass.model.delays + link * count + first); },
          [&](u32 q) { return sums.load<Real>(q * pass.bundleStride); },
          [&](u32 q, const Complex<Real>& sum) { sums.store(q * pass.bundleStride, sum); });
    }
  });
}

void Forward::fireInputs() {
  runInLanes(instructions, [this]<class Set>(Set) {
    using Real = SampleLanes<Set>;
    const Forward pass = *this;
    const u32 features = pass.samples.features;
    for (u32 b = 0; b < pass.batch; ++b) {
      const double* row = pass.samples.values + u64{pass.rows[b]} * features;
      float* onsets = pass.onsets + b * pass.inputStride;
#pragma omp simd
      for (u32 i = 0; i < features; ++i) onsets[i] = featureOnset(pass.model, row, i);
      onsets[features] = pass.model.referenceOnset();
      for (u64 i = 0; i <= features; ++i) {
        pass.onsetsByInput_[i * pass.batch + b] = onsets[i];
        pass.gainsByInput_[i * pass.batch + b] = pass.gains[b * pass.inputStride + i];
      }
    }
    for (u32 b = 0; b < pass.batch; b += Real::kCount) {
      for (u64 i = 0; i <= features; ++i) {
        Phasor<Real> input(Real::load(pass.onsetsByInput_ + i * pass.batch + b),
                           Real::load(pass.gainsByInput_ + i * pass.batch + b));
        for (u32 q = 0; q < pass.model.frequencyCount; ++q) {
          pass.inputs.store(pass.inputIndex(q, b, Real::kCount) + i * Real::kCount, input.next());
        }
      }
    }
  });
}

void Forward::respond() {
  runInLanes(instructions, [this]<class Set>(Set) {
    using Real = SampleLanes<Set>;
    const Forward pass = *this;
    const Shape& shape = pass.model.shape;
    for (u32 q = 0; q < pass.model.frequencyCount; ++q) {
      inTiles<Set::kSums / 4>(shape.neurons(), [&](u32 first, auto size) {
        const Planes links = pass.bundles + (q * pass.bundleStride + u64{first} * shape.inputs);
        for (u32 b = 0; b < pass.batch; b += Real::kCount) {
          const Planes fired = pass.inputs + pass.inputIndex(q, b, Real::kCount);
          const auto sums = sumProducts<Real, size>(
              shape.inputs, [&](u64 /*n*/, u64 i) { return fired.load<Real>(i * Real::kCount); },
              [&](u64 n, u64 i) { return links.broadcast<Real>(n * shape.inputs + i); });
          for (u32 n = 0; n < size; ++n) pass.responses.store(pass.responseIndex(first + n, q) + b, sums[n]);
        }
      });
    }
    for (u64 n = 0; n < shape.neurons(); ++n) {
      for (u32 b = 0; b < pass.batch; b += Real::kCount) {
        loudness<Real>(pass.model, [&](u32 q) {
          return pass.responses.load<Real>(pass.responseIndex(n, q) + b);
        }).store(pass.loudnesses + n * pass.batch + b);
      }
    }
  });
}

void Forward::hear() {
  fireInputs();
  respond();
}

}  // namespace ranvier::kernels::drn
