// Delayed Response Networks in plain loops, one sample and one neuron at a time.
#include <algorithm>
#include <numeric>
#include <vector>

#include "common/drn_backend.hpp"

namespace ranvier::kernels::drn {
namespace {

using Spectrum = std::vector<Complex<float>>;  // by frequency

Spectrum spectrumOf(const Classifier& model, Phasor<float> phasor) {
  Spectrum spectrum(model.frequencyCount);
  for (Complex<float>& value : spectrum) value = phasor.next();
  return spectrum;
}

auto delaysOf(const Classifier& model, u32 bundle) {
  return [&model, bundle](u32 link) { return model.delays[link * model.shape.bundles() + bundle]; };
}

std::vector<Spectrum> bundleSums(const Classifier& model) {
  std::vector<Spectrum> sums(model.shape.bundles(), Spectrum(model.frequencyCount));
  for (u32 bundle = 0; bundle < sums.size(); ++bundle) {
    sumLinks<float>(
        model, delaysOf(model, bundle), [&](u32 q) { return sums[bundle][q]; },
        [&](u32 q, Complex<float> sum) { sums[bundle][q] = sum; });
  }
  return sums;
}

// The sum over the inputs of the products of `first` and `second`.
Spectrum products(u32 inputs, const Spectrum* first, const Spectrum* second) {
  Spectrum sum(first->size());
  for (u32 i = 0; i < inputs; ++i) {
    for (u32 q = 0; q < sum.size(); ++q) sum[q] = timesPlus(first[i][q], second[i][q], sum[q]);
  }
  return sum;
}

struct Heard {
  std::vector<Spectrum> inputs;
  std::vector<Spectrum> responses;
  std::vector<float> loudness;
  std::vector<Shares> shares;
};

template <class Gain>
Heard hear(const Classifier& model, const std::vector<Spectrum>& bundles, const Samples& samples, u32 row,
           Gain gainOf) {
  const u32 inputs = model.shape.inputs;
  Heard heard;
  for (u32 i = 0; i < inputs; ++i) {
    heard.inputs.push_back(spectrumOf(model, {onset(model, samples, row, i), gainOf(i)}));
  }
  for (u32 n = 0; n < model.shape.neurons(); ++n) {
    const Spectrum& response =
        heard.responses.emplace_back(products(inputs, heard.inputs.data(), &bundles[u64{n} * inputs]));
    heard.loudness.push_back(loudness<float>(model, [&](u32 q) { return response[q]; }));
  }
  return heard;
}

std::vector<float> softmax(float sharpness, std::span<const float> loudness) {
  std::vector<float> shares(loudness.begin(), loudness.end());
  const float loudest = std::ranges::max(loudness);
  for (float& share : shares) share = odds(sharpness, share, loudest);
  const float scale = 1 / std::accumulate(shares.begin(), shares.end(), 0.F);
  for (float& share : shares) share *= scale;
  return shares;
}

std::vector<Shares> sharesOf(const Fit& fit, std::span<const float> loudness, u32 label) {
  const u32 size = fit.model.shape.neuronsInClass;
  const std::vector<float> ofAll = softmax(fit.recipe.sharpness, loudness);
  const std::vector<float> ofClass = softmax(fit.recipe.sharpness, loudness.subspan(u64{label} * size, size));
  std::vector<Shares> shares(loudness.size());
  for (u32 n = 0; n < shares.size(); ++n) shares[n] = {ofAll[n], n / size == label ? ofClass[n % size] : 0};
  return shares;
}

std::vector<float> exactGradient(const Fit& fit, const std::vector<Heard>& batch) {
  const Classifier& model = fit.model;
  std::vector<float> gradient(model.shape.delays());
  for (u32 bundle = 0; bundle < model.shape.bundles(); ++bundle) {
    const u32 n = bundle / model.shape.inputs;
    Spectrum pull(model.frequencyCount);
    for (const Heard& heard : batch) {
      const float blame = heard.shares[n].blame();
      for (u32 q = 0; q < pull.size(); ++q) {
        pull[q] = timesPlus(heard.inputs[bundle % model.shape.inputs][q],
                            blamedResponse(model.frequencies[q], blame, heard.responses[n][q]), pull[q]);
      }
    }
    linkGradients<float>(
        model, delaysOf(model, bundle), [&](u32 q) { return pull[q]; },
        [&](u32 link, float slope) { gradient[link * model.shape.bundles() + bundle] = slope; });
  }
  return gradient;
}

float pairDifference(const Fit& fit, const StepConstants& step, const std::vector<Heard>& batch, u32 n, u32 pair) {
  const Classifier& model = fit.model;
  std::vector<Spectrum> bundles(model.shape.inputs, Spectrum(model.frequencyCount));
  for (u32 i = 0; i < model.shape.inputs; ++i) {
    for (u32 link = 0; link < model.shape.links; ++link) {
      const u32 index = model.shape.delayIndex(n, i, link);
      Phasor<float> phasor(model.delays[index] * model.tick);
      const float sign = mutationSign(mutationBits(step, index), pair);
      for (Complex<float>& sum : bundles[i]) sum = scaledPlus(sign, phasor.next(), sum);
    }
  }
  float difference = 0;
  for (const Heard& heard : batch) {
    if (heard.shares[n].blame() == 0) continue;
    const Spectrum withSigns = products(model.shape.inputs, bundles.data(), heard.inputs.data());
    MutantPair<float> mutants;
    for (u32 q = 0; q < withSigns.size(); ++q) mutants.add(model.frequencies[q], heard.responses[n][q], withSigns[q]);
    difference += lossDifference(fit.recipe.sharpness, heard.loudness[n], heard.shares[n], mutants);
  }
  return difference;
}

std::vector<float> evolvedGradient(const Fit& fit, const StepConstants& step, const std::vector<Heard>& batch) {
  const Shape& shape = fit.model.shape;
  std::vector<std::array<float, kMutantPairs>> differences(shape.neurons());
  for (u32 n = 0; n < shape.neurons(); ++n) {
    for (u32 pair = 0; pair < kMutantPairs; ++pair) differences[n][pair] = pairDifference(fit, step, batch, n, pair);
  }
  std::vector<float> gradient(shape.delays());
  for (u32 index = 0; index < gradient.size(); ++index) {
    gradient[index] =
        estimatedGradient(mutationBits(step, index), differences[index % shape.bundles() / shape.inputs].data());
  }
  return gradient;
}

void takeStep(const Samples& samples, const Fit& fit) {
  const StepConstants step = constantsOf(fit.recipe, fit.step);
  const std::vector<Spectrum> bundles = bundleSums(fit.model);
  std::vector<Heard> batch;
  for (u32 b = 0; b < fit.recipe.batch; ++b) {
    const u32 row = RowOrder().row(fit, fit.step, b);
    Heard& heard =
        batch.emplace_back(hear(fit.model, bundles, samples, row, [&](u32 i) { return gain(fit, step, b, i); }));
    heard.shares = sharesOf(fit, heard.loudness, samples.labels[row]);
  }
  const std::vector<float> gradient =
      fit.recipe.evolves ? evolvedGradient(fit, step, batch) : exactGradient(fit, batch);
  for (u32 index = 0; index < gradient.size(); ++index) moveDelay(fit, step, index, gradient[index]);
}

class Reference : public Backend {
 public:
  explicit Reference(const Samples& samples) : samples_(samples) {}

  void train(std::span<Fit> fits, u32 until, Watch& watch) override {
    for (Fit& fit : fits) {
      for (u32 index = 0; fit.step == 0 && index < fit.model.shape.delays(); ++index) {
        startDelay(fit, startWord(fit.recipe), index);
      }
      for (; fit.step < std::min(until, fit.recipe.steps) && !watch.stop; ++fit.step, ++watch.steps) {
        takeStep(samples_, fit);
      }
    }
  }

  void answer(std::span<const Query> queries) override {
    for (const Query& query : queries) {
      const std::vector<Spectrum> bundles = bundleSums(query.model);
      for (u64 r = 0; r < query.rowCount; ++r) {
        const Heard heard = hear(query.model, bundles, samples_, query.rows[r], [](u32 /*input*/) { return 1.F; });
        std::ranges::copy(heard.loudness, query.loudness + r * heard.loudness.size());
      }
    }
  }

 private:
  Samples samples_;
};

}  // namespace

std::unique_ptr<Backend> referenceBackend(const Samples& samples) { return std::make_unique<Reference>(samples); }

}  // namespace ranvier::kernels::drn
