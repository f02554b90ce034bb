#include "cpu/drn/trainer.hpp"

#include <algorithm>

namespace ranvier::kernels::drn {

Trainer::Trainer(const Samples& samples, const Fit& fit, cpu::InstructionSet instructions, Scratch& scratch)
    : pass_(samples, fit.model, fit.recipe.batch, instructions, scratch),
      fit_(fit),
      gradient_(scratch.take(fit.model.shape.links * pass_.bundleStride)),
      ofAll_(scratch.take(u64{fit.model.shape.neurons()} * pass_.batch)),
      ofClass_(scratch.take(u64{fit.model.shape.neurons()} * pass_.batch)),
      blames_(scratch.take(u64{fit.model.shape.neurons()} * pass_.batch)),
      blamed_(scratch.take<u32>(u64{fit.model.shape.neurons()} * pass_.batch)),
      blamedCounts_(scratch.take<u32>(fit.model.shape.neurons())) {
  const Shape& shape = fit.model.shape;
  fit_.model = pass_.model;
  if (fit.recipe.evolves) {
    links_ = scratch.planes(pass_.inputStride * shape.links * fit.model.frequencyCount);
    signs_ = scratch.take(u64{shape.inputs} * shape.links * kMutantPairs);
    signedBundles_ = scratch.planes(u64{shape.inputs} * kMutantPairs);
    mutants_ = scratch.take(u64{pass_.batch} * 2 * kMutantPairs);
  }
  if (fit.step > 0) return;
  const u32 word = startWord(fit.recipe);
  for (u32 index = 0; index < shape.delays(); ++index) startDelay(fit_, word, index);
}

void Trainer::save(Fit& fit) const {
  std::copy_n(fit_.model.delays, fit.model.shape.delays(), fit.model.delays);
  fit.step = fit_.step;
}

void Trainer::takeStep() {
  step_ = constantsOf(fit_.recipe, fit_.step);
  drawBatch();
  pass_.sumBundles();
  pass_.hear();
  shareOut();
  if (fit_.recipe.evolves) {
    for (u32 n = 0; n < fit_.model.shape.neurons(); ++n) tryMutants(n);
  } else {
    findGradient();
  }
  moveDelays();
  ++fit_.step;
}

void Trainer::drawBatch() {
  const u32 features = pass_.samples.features;
  for (u32 b = 0; b < pass_.batch; ++b) {
    pass_.rows[b] = order_.row(fit_, fit_.step, b);
    cpu::prefetch(pass_.samples.values + u64{pass_.rows[b]} * features, std::min(features, 64U) * sizeof(double));
  }
  if (fit_.recipe.dropBelow == 0) return;
  cpu::runWith(pass_.instructions, [this] {
    const Trainer self = *this;
    for (u32 b = 0; b < self.pass_.batch; ++b) {
      float* gains = self.pass_.gains + b * self.pass_.inputStride;
#pragma omp simd
      for (u32 i = 0; i < self.pass_.inputStride; ++i) gains[i] = gain(self.fit_, self.step_, b, i);
    }
  });
}

void Trainer::shareOut() {
  cpu::runWith(pass_.instructions, [this] {
    const Trainer self = *this;
    const Shape& shape = self.fit_.model.shape;
    const u32 batch = self.pass_.batch;
    // Calls `work(index, sample, inTrueClass)` for each neuron and each sample of a group.
    const auto forGroup = [&](u32 first, const std::array<u32, kGroup>& labels, const auto& work) {
      for (u32 c = 0; c < shape.classes; ++c) {
        for (u64 n = u64{c} * shape.neuronsInClass; n < u64{c + 1} * shape.neuronsInClass; ++n) {
#pragma omp simd
          for (u64 b = 0; b < kGroup; ++b) work(n * batch + first + b, b, labels[b] == c);
        }
      }
    };
    for (u32 first = 0; first < batch; first += kGroup) {
      std::array<u32, kGroup> labels{};
      for (u32 b = 0; b < kGroup; ++b) labels[b] = self.pass_.samples.labels[self.pass_.rows[first + b]];
      std::array<float, kGroup> loudest{};
      std::array<float, kGroup> loudestOfClass{};
      forGroup(first, labels, [&](u64 at, u64 b, bool inClass) {
        const float loudness = self.pass_.loudnesses[at];
        const float ofClass = inClass ? loudness : 0;
        loudest[b] = loudness > loudest[b] ? loudness : loudest[b];
        loudestOfClass[b] = ofClass > loudestOfClass[b] ? ofClass : loudestOfClass[b];
      });
      std::array<float, kGroup> all{};
      std::array<float, kGroup> ofClass{};
      forGroup(first, labels, [&](u64 at, u64 b, bool inClass) {
        const float loudness = self.pass_.loudnesses[at];
        const float inItsClass = odds(self.fit_.recipe.sharpness, loudness, loudestOfClass[b]);
        all[b] += self.ofAll_[at] = odds(self.fit_.recipe.sharpness, loudness, loudest[b]);
        ofClass[b] += self.ofClass_[at] = inClass ? inItsClass : 0;
      });
      for (u32 b = 0; b < kGroup; ++b) {
        all[b] = 1 / all[b];
        ofClass[b] = 1 / ofClass[b];
      }
      forGroup(first, labels, [&](u64 at, u64 b, bool /*inClass*/) {
        self.blames_[at] = Shares{self.ofAll_[at] *= all[b], self.ofClass_[at] *= ofClass[b]}.blame();
      });
    }
    for (u64 n = 0; n < shape.neurons(); ++n) {
      u32 count = 0;
      for (u32 first = 0; first < batch; first += kGroup) {
        u32 bits = 0;
#pragma omp simd reduction(| : bits)
        for (u32 b = 0; b < kGroup; ++b) bits |= u32{self.blames_[n * batch + first + b] != 0} << b;
        for (; bits != 0; bits &= bits - 1) self.blamed_[n * batch + count++] = first + math::lowestBit(bits);
      }
      self.blamedCounts_[n] = count;
    }
  });
}

void Trainer::moveDelays() {
  cpu::runWith(pass_.instructions, [this] {
    const Trainer self = *this;
    const u32 bundles = self.fit_.model.shape.bundles();
    for (u32 link = 0; link < self.fit_.model.shape.links; ++link) {
      const float* gradient = self.gradient_ + link * self.pass_.bundleStride;
      Fit part = self.fit_;
      for (float** array : {&part.model.delays, &part.mean, &part.meanSquare}) *array += u64{link} * bundles;
#pragma omp simd
      for (u32 bundle = 0; bundle < bundles; ++bundle) moveDelay(part, self.step_, bundle, gradient[bundle]);
    }
  });
}

}  // namespace ranvier::kernels::drn
