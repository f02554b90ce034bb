// Training the delays with Adam (Kingma and Ba 2015), from their gradient or from the losses of mutants.
#pragma once

#include "model/drn/classifier.hpp"
#include "model/random.hpp"

namespace ranvier::kernels::drn {

// These numbers define every user's results.
enum class Draw : u8 { kStart = 0, kOrder = 1, kStep = 2, kJitter = 3, kBitSearch = 5, kBitTarget = 6 };

RANVIER_HD inline RandomKey keyFor(u64 seed, Draw draw) { return {seed, Purpose::kDrn, static_cast<u32>(draw)}; }

// Spreads one Philox word over many indices, at a tenth of the cost, with the finaliser of MurmurHash3.
RANVIER_HD inline u32 scatter(u32 word, u32 index) {
  u32 x = word + index * 0x9E3779B9;
  x = (x ^ x >> 16) * 0x85EBCA6B;
  x = (x ^ x >> 13) * 0xC2B2AE35;
  return x ^ x >> 16;
}

inline constexpr u32 kMutantPairs = 16;
inline constexpr double kMutation = 0.05;  // in widths of the pulse

struct Recipe {
  bool evolves = false;
  u32 steps = 0;
  u32 batch = kGroup;  // a multiple of it
  float rate = 0;
  float sharpness = 0;
  float maxDelay = 0;
  float gradientScale = 0;  // makes the sum over a batch the gradient of the mean loss
  u32 dropBelow = 0;        // the dropout, as a share of 2^32
  float keptGain = 1;
  u64 seed = 0;
  u32 stream = 0;
};

// One model in training. Its delays, the two moments and the step are its whole state.
struct Fit {
  Classifier model;
  Recipe recipe;
  const u32* rows = nullptr;
  u32 rowCount = 0;
  float* mean = nullptr;
  float* meanSquare = nullptr;
  u32 step = 0;  // at 0 the state is still to be set

  template <class Visit>
  void forEachArray(const Visit& visit) {
    model.forEachArray(visit);
    visit(rows, rowCount);
    visit(mean, model.shape.delays());
    visit(meanSquare, model.shape.delays());
  }
};

RANVIER_HD inline u32 startWord(const Recipe& recipe) {
  return keyFor(recipe.seed, Draw::kStart).block(recipe.stream, 0).a;
}

RANVIER_HD inline void startDelay(const Fit& fit, u32 word, u32 index) {
  fit.model.delays[index] = static_cast<float>(toUniform(scatter(word, index))) * fit.recipe.maxDelay;
  fit.mean[index] = 0;
  fit.meanSquare[index] = 0;
}

// Batches are cut from one shuffled order of the rows after another.
class RowOrder {
 public:
  RANVIER_HD u32 row(const Fit& fit, u32 step, u32 sample) {
    const u64 position = u64{step} * fit.recipe.batch + sample;
    if (position >= epochEnd_) {
      const u64 epoch = position / fit.rowCount;
      epochEnd_ = (epoch + 1) * fit.rowCount;
      RandomKey key = keyFor(fit.recipe.seed, Draw::kOrder);
      key.trial = static_cast<u32>(epoch % kMostTrials);
      RandomStream stream(key, fit.recipe.stream);
      order_ = RandomPermutation(stream, fit.rowCount);
    }
    return fit.rows[order_[static_cast<u32>(position + fit.rowCount - epochEnd_)]];
  }

 private:
  u64 epochEnd_ = 0;
  RandomPermutation order_;
};

// What all samples and delays share in one step.
struct StepConstants {
  u32 dropoutWord;
  u32 mutationWord;
  float rate;
  float squareScale;
};

inline constexpr float kMeanDecay = 0.9F;
inline constexpr float kSquareDecay = 0.999F;

RANVIER_HD inline StepConstants constantsOf(const Recipe& recipe, u32 step) {
  const RandomBlock words = keyFor(recipe.seed, Draw::kStep).block(recipe.stream, step);
  const auto unbiasing = [&](float logDecay) {
    return 1 / (1 - exponential(clamped(logDecay * static_cast<float>(step + 1), -80, 0)));
  };
  const float falling = (1 + halfTurn(static_cast<float>(step) / static_cast<float>(recipe.steps)).re) / 2;
  return {words.a, words.b, recipe.rate * falling * unbiasing(-0.105360516F), unbiasing(-0.00100050033F)};
}

// The height of an input's pulse: 0 for a feature that is dropped.
RANVIER_HD inline float gain(const Fit& fit, const StepConstants& step, u32 sample, u32 input) {
  const u32 inputs = fit.model.shape.inputs;
  const float kept =
      scatter(step.dropoutWord, sample * inputs + input) < fit.recipe.dropBelow ? 0 : fit.recipe.keptGain;
  return input + 1 == inputs ? 1 : kept;
}

// A neuron's term in the softmax, beside the loudest of those that it competes with.
RANVIER_HD inline float odds(float sharpness, float loudness, float loudest) {
  return exponential(clamped(sharpness * (loudness - loudest), -60, 0));
}

// A neuron's probability among all neurons, and among those of the true class, where it is 0 for the others.
struct Shares {
  float ofAll;
  float ofClass;

  // The slope of the loss in the neuron's sharpened loudness. Most are too small to matter, and count as zero.
  RANVIER_HD float blame() const {
    constexpr float kNegligible = 0x1p-10F;
    const float slope = ofAll - ofClass;
    return std::fabs(slope) < kNegligible ? 0 : slope;
  }
};

// A bundle's pull G is the sum over the batch of z times this.
template <class Real>
RANVIER_HD Complex<Real> blamedResponse(const Frequency& frequency, const Real& blame, const Complex<Real>& response) {
  return {blame * Real(frequency.slope) * response.re, blame * Real(-frequency.slope) * response.im};
}

// The gradient Σ Im(G·exp(-jωd)) for each delay of a bundle, by Horner's rule. `pull(q)` is G.
template <class Real, class DelayOf, class Pull, class Write>
RANVIER_HD void linkGradients(const Classifier& model, const DelayOf& delayOf, const Pull& pull, const Write& write) {
  inTiles<4>(model.shape.links, [&](u32 first, auto size) {
    std::array<Phasor<Real>, size> links;
    std::array<Complex<Real>, size> sums;
    for (u32 k = 0; k < size; ++k) {
      links[k] = Phasor<Real>(delayOf(first + k) * Real(model.tick));
      sums[k] = pull(model.frequencyCount - 1);
    }
    for (u32 q = model.frequencyCount - 1; q-- > 0;) {
      const Complex<Real> term = pull(q);
      for (u32 k = 0; k < size; ++k) sums[k] = timesPlus(sums[k], links[k].turn, term);
    }
    for (u32 k = 0; k < size; ++k) write(first + k, times(sums[k], links[k].value).im);
  });
}

// Bit p says whether the first mutant of pair p shortens the delay. The second does the opposite.
RANVIER_HD inline u32 mutationBits(const StepConstants& step, u32 delay) { return scatter(step.mutationWord, delay); }

RANVIER_HD inline float mutationSign(u32 bits, u32 pair) {
  return math::sameBits<float>((bits << (31 - pair) & 0x80000000) | math::sameBits<u32>(1.F));
}

// A mirrored pair of mutants of one neuron. Every delay moves equally far, so both responses follow exactly from the
// parent's and from one more, in which each link counts with the sign of its move.
template <class Real>
struct MutantPair {
  Real first = Real(0);  // loudnesses
  Real second = Real(0);

  RANVIER_HD void add(const Frequency& frequency, const Complex<float>& parent, const Complex<Real>& withSigns) {
    const Real re(frequency.mutation.re * parent.re);
    const Real im(frequency.mutation.re * parent.im);
    const Real sine(frequency.mutation.im);
    first = addPower(first, frequency, {fusedSubtract(sine, withSigns.im, re), fusedAdd(sine, withSigns.re, im)});
    second = addPower(second, frequency, {fusedAdd(sine, withSigns.im, re), fusedSubtract(sine, withSigns.re, im)});
  }
};

// The loss with the first mutant in its parent's place, less the loss with the second.
RANVIER_HD inline float lossDifference(float sharpness, float parent, Shares shares, MutantPair<float> mutants) {
  const float first = exponential(clamped(sharpness * (mutants.first - parent), -20, 20));
  const float second = exponential(clamped(sharpness * (mutants.second - parent), -20, 20));
  const auto total = [](float share, float factor) { return fusedAdd(share, factor, 1 - share); };
  return logarithm(total(shares.ofAll, first) * total(shares.ofClass, second) /
                   (total(shares.ofAll, second) * total(shares.ofClass, first)));
}

// `differences` holds the sum over the batch for each pair of the delay's neuron.
RANVIER_HD inline float estimatedGradient(u32 bits, const float* differences) {
  float sum = 0;
  for (u32 pair = 0; pair < kMutantPairs; ++pair) sum = fusedAdd(mutationSign(bits, pair), differences[pair], sum);
  return sum;
}

RANVIER_HD inline void moveDelay(const Fit& fit, const StepConstants& step, u32 index, float batchGradient) {
  constexpr float kAboveDenormals = 1e-15F;  // where the moments of an idle delay come to rest
  const float gradient = fusedAdd(batchGradient, fit.recipe.gradientScale, kAboveDenormals);
  const float mean = fusedAdd(kMeanDecay, fit.mean[index], (1 - kMeanDecay) * gradient);
  const float meanSquare = fusedAdd(kSquareDecay, fit.meanSquare[index], (1 - kSquareDecay) * gradient * gradient);
  const float direction = mean / (std::sqrt(meanSquare * step.squareScale) + 1e-8F);
  fit.mean[index] = mean;
  fit.meanSquare[index] = meanSquare;
  fit.model.delays[index] =
      clamped(fusedSubtract(step.rate, direction, fit.model.delays[index]), 0, fit.recipe.maxDelay);
}

}  // namespace ranvier::kernels::drn
