#include "drn/spectrum.hpp"

#include <cmath>
#include <numbers>

#include "model/drn/training.hpp"

namespace ranvier::drn {
namespace {

using namespace kernels;
using std::numbers::pi;

// The C library's differs from one version to the next in its last bit.
double sine(double angle) {
  const double x = std::remainder(angle, 2 * pi);
  double sum = 0;
  for (int power = 31; power > 0; power -= 2) sum = 1 - sum * x * x / ((power + 1) * (power + 2));
  return x * sum;
}

}  // namespace

Spectrum spectrumFor(const kernels::drn::Pulse& pulse, double span, double links, Precision precision) {
  // In widths: the silence between a response and its repetition, and the highest frequency.
  const double gap = precision == Precision::kTraining ? 4.5 : 8;
  const double highest = precision == Precision::kTraining ? 2.4 : precision == Precision::kIntegrated ? 4 : 5;

  double period = span + 2 * pulse.offset + gap * pulse.width;
  if (precision == Precision::kSummed) period = std::ceil(period);
  const auto count = static_cast<u32>(std::ceil(highest / pulse.width * period / (2 * pi)));
  // Rounding up the count leaves room, which goes to the period and the highest frequency alike.
  if (precision == Precision::kTraining) period = std::sqrt(period * count * 2 * pi * pulse.width / highest);

  const auto frequency = [&](double q) { return 2 * pi * (q + 0.5) / period; };
  const auto amplitude = [&](double q) {
    const double omega = frequency(q);
    return pulse.width * math::exp(-pulse.width * pulse.width * omega * omega / 2) * sine(pulse.offset * omega);
  };
  const double scale = 16 * pi / period / (links * pulse.overlap(0));
  Spectrum spectrum{{}, period};
  for (u32 q = 0; q < count; ++q) {
    const double weight = scale * amplitude(q) * amplitude(q);
    const double alias = period - 1 - q;
    const bool folds = precision == Precision::kSummed && alias < count;
    const double mutation = frequency(q) * kernels::drn::kMutation * pulse.width;
    spectrum.frequencies.push_back(
        {static_cast<float>(weight),
         static_cast<float>(2 * weight * frequency(q)),
         folds ? static_cast<float>(scale * amplitude(q) * amplitude(alias)) : 0,
         folds ? static_cast<u32>(alias) : 0,
         {static_cast<float>(sine(mutation + pi / 2)), static_cast<float>(-sine(mutation))}});
  }
  return spectrum;
}

}  // namespace ranvier::drn
