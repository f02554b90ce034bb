// The classifier of a Delayed Response Network, frequency by frequency. docs/drn.md derives it.
//
// With z the phasor of an input's onset and H the sum of the phasors of its links to a neuron, the neuron's response is
// Y = Σ z·H over the inputs. Sums run in the order of their indices on every back end.
#pragma once

#include "model/drn/phasor.hpp"

namespace ranvier::kernels::drn {

// Samples are taken in groups of this many.
inline constexpr u32 kGroup = 32;

struct Samples {
  const double* values = nullptr;  // by row and feature
  const u32* labels = nullptr;     // only training needs them
  u32 rows = 0;
  u32 features = 0;
};

struct Shape {
  u32 classes = 0;
  u32 neuronsInClass = 0;
  u32 inputs = 0;  // the features, and then the reference
  u32 links = 0;   // from one input to one neuron

  RANVIER_HD u32 neurons() const { return classes * neuronsInClass; }
  RANVIER_HD u32 bundles() const { return neurons() * inputs; }  // the links from one input to one neuron are a bundle
  RANVIER_HD u32 delays() const { return bundles() * links; }
  RANVIER_HD u32 delayIndex(u32 neuron, u32 input, u32 link) const {
    return link * bundles() + neuron * inputs + input;
  }
};

// The constants of one frequency ω. They give an energy as a loudness: in units of L·R(0).
struct Frequency {
  float weight;
  float slope;  // 2·weight·ω
  float aliasWeight;
  u32 alias;                // the frequency that sampling in whole ticks folds onto this one
  Complex<float> mutation;  // exp(-jω·kMutation)
};

struct Classifier {
  Shape shape;
  const Frequency* frequencies = nullptr;
  u32 frequencyCount = 0;
  float tick = 0;  // these two are shares of the period
  float spread = 0;
  const double* low = nullptr;
  const double* high = nullptr;
  float* delays = nullptr;  // in ticks

  RANVIER_HD float referenceOnset() const { return spread * 0.5F; }

  template <class Visit>
  void forEachArray(const Visit& visit) {
    visit(frequencies, frequencyCount);
    visit(low, shape.inputs - 1);
    visit(high, shape.inputs - 1);
    visit(delays, shape.delays());
  }
};

// Where a value lies in the training range, from 0 to 1.
RANVIER_HD inline double placeInRange(double value, double low, double high) {
  const double place = (value - low) / (high - low);
  const double raised = place > 0 ? place : 0;
  return high > low ? (raised < 1 ? raised : 1) : 0.5;
}

RANVIER_HD inline float featureOnset(const Classifier& model, const double* row, u32 feature) {
  return model.spread * static_cast<float>(placeInRange(row[feature], model.low[feature], model.high[feature]));
}

RANVIER_HD inline float onset(const Classifier& model, const Samples& samples, u32 row, u32 input) {
  return input == samples.features ? model.referenceOnset()
                                   : featureOnset(model, samples.values + u64{row} * samples.features, input);
}

// H for a bundle. `delayOf(link)` gives its delays, and `read(q)` what `write(q, sum)` has written.
template <class Real, class DelayOf, class Read, class Write>
RANVIER_HD void sumLinks(const Classifier& model, const DelayOf& delayOf, const Read& read, const Write& write) {
  inTiles<4>(model.shape.links, [&](u32 first, auto size) {
    std::array<Phasor<Real>, size> links;
    for (u32 k = 0; k < size; ++k) links[k] = Phasor<Real>(delayOf(first + k) * Real(model.tick));
    for (u32 q = 0; q < model.frequencyCount; ++q) {
      Complex<Real> sum = first == 0 ? Complex<Real>{Real(0), Real(0)} : read(q);
      for (u32 k = 0; k < size; ++k) {
        const Complex<Real> link = links[k].next();
        sum = {sum.re + link.re, sum.im + link.im};
      }
      write(q, sum);
    }
  });
}

template <class Real>
RANVIER_HD Real addPower(const Real& sum, const Frequency& frequency, const Complex<Real>& response) {
  return fusedAdd(Real(frequency.weight), fusedAdd(response.im, response.im, response.re * response.re), sum);
}

// The integral of the squared response, of which `response(q)` is Y.
template <class Real, class Response>
RANVIER_HD Real integratedLoudness(const Classifier& model, const Response& response) {
  Real sum(0);
  for (u32 q = 0; q < model.frequencyCount; ++q) sum = addPower(sum, model.frequencies[q], response(q));
  return sum;
}

// The sum over whole ticks, or the integral if the model's frequencies have no aliases.
template <class Real, class Response>
RANVIER_HD Real loudness(const Classifier& model, const Response& response) {
  Real sum = integratedLoudness<Real>(model, response);
  for (u32 q = 0; q < model.frequencyCount; ++q) {
    const Frequency& frequency = model.frequencies[q];
    if (frequency.aliasWeight == 0) continue;
    sum = fusedSubtract(Real(frequency.aliasWeight), times(response(q), response(frequency.alias)).re, sum);
  }
  return sum;
}

// Asks for the loudness of each neuron of a model for some rows.
struct Query {
  Classifier model;
  const u32* rows = nullptr;
  u32 rowCount = 0;
  float* loudness = nullptr;  // by row and neuron

  template <class Visit>
  void forEachArray(const Visit& visit) {
    model.forEachArray(visit);
    visit(rows, rowCount);
    visit(loudness, u64{rowCount} * model.shape.neurons());
  }
};

}  // namespace ranvier::kernels::drn
