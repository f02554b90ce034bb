// Chooses the frequencies on which a model is evaluated.
#pragma once

#include <vector>

#include "model/drn/classifier.hpp"
#include "model/drn/pulse.hpp"

namespace ranvier::drn {

enum class Precision : std::uint8_t {
  kTraining,    // the integral, from half as many frequencies
  kIntegrated,  // these two to the last digits of a float
  kSummed,
};

struct Spectrum {
  std::vector<kernels::drn::Frequency> frequencies;
  double period;
};

// `span` is the time between the earliest and the latest arrival possible, and `links` their number for one neuron.
Spectrum spectrumFor(const kernels::drn::Pulse& pulse, double span, double links, Precision precision);

}  // namespace ranvier::drn
