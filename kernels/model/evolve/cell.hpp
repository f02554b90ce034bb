// The simulator's AdEx neuron in single precision.
#pragma once

#include "model/conductance.hpp"
#include "model/evolve/lanes.hpp"

namespace ranvier::kernels::evolve {

// A quadratic for 2^x from -1/2 to 1/2, within a relative 0.0018. In a neuron, that is as if the threshold had moved by
// the same share of the slope.
using PowerSeries = std::array<float, 3>;
RANVIER_HD constexpr PowerSeries powerSeries(float factor) {
  return {1.00044314F * factor, 0.70344801F * factor, 0.23842894F * factor};
}

// The series' factor times 2^x, plus `sum`, for x from -126 to 127.
template <class Real>
RANVIER_HD Real addPowerOfTwo(const Real& x, const Real& sum, const PowerSeries& series = powerSeries(1)) {
  constexpr float kRounder = 0x1.8p23F + 127;  // adding it leaves a float's exponent in the low bits
  const Real shifted = x + kRounder;
  const Real rest = x - (shifted - kRounder);
  const Real power = multiplyAdd(rest, multiplyAdd(rest, Real(series[2]), Real(series[1])), Real(series[0]));
  return multiplyAdd(power, asReal(asBits(shifted) << 23), sum);
}

// Adex::Constants with the voltage counted from rest, in steps that double the upswing. The equations keep their form,
// and the constants that become 0 or 1 cost nothing.
struct CellConstants {
  static constexpr float rest = -0.0F;
  static constexpr float steepness = 1;
  static constexpr float offset = -0.0F;
  static constexpr i32 wait = 0;
  static constexpr float kLargestPower = 80;
  static constexpr float kLowestPower = 125;  // below zero

  float inertia, leak, reset, peak, noise, threshold, coupling, jump, adaptationRate;
  std::array<float, 2> reversal, decay, unit;
  PowerSeries upswing;  // at `threshold`, which is 0 unless the upswing would then overflow
  bool bounded;         // whether the exponent needs bounds

  static CellConstants from(const Adex::Constants& c) {
    const double scale = c.steepness / (math::kLn2High + math::kLn2Low);
    const auto single = [](double x) { return static_cast<float>(x); };
    const auto voltage = [&](double v) { return single((v - c.rest) * scale); };
    const bool steep = voltage(c.peak) > kLargestPower || std::fabs(voltage(c.threshold)) > kLargestPower / 2;
    // How far below rest the voltage can be pulled, and then pushed by twelve standard deviations of noise.
    const double pulled = c.rest - std::min({c.rest, c.reset, c.reversal[0], c.reversal[1]}) +
                          std::fabs(c.coupling * (c.peak - c.rest) / c.leak);
    const double deepest = scale * (pulled + 12 * c.noise * std::sqrt(c.inertia / (2 * c.leak) + 1));
    return {.inertia = single(c.inertia),
            .leak = single(c.leak),
            .reset = voltage(c.reset),
            .peak = voltage(c.peak),
            .noise = single(c.noise * scale),
            .threshold = steep ? voltage(c.threshold) : 0,
            .coupling = single(c.coupling),
            .jump = single(c.jump * scale),
            .adaptationRate = single(c.adaptationRate),
            .reversal = {voltage(c.reversal[0]), voltage(c.reversal[1])},
            .decay = {single(c.decay[0]), single(c.decay[1])},
            .unit = {single(c.unit[0]), single(c.unit[1])},
            .upswing = powerSeries(
                single(c.upswing * scale * (steep ? 1 : math::exp(-voltage(c.threshold) * math::kLn2High)))),
            .bounded = steep || c.jump != 0 || c.coupling < 0 || !(deepest < kLowestPower)};
  }

  // As the usual neuron is.
  bool isPlain() const { return !bounded && reversal[1] == 0 && decay[0] == decay[1]; }

  // The same values, but so that the compiler knows them.
  RANVIER_HD CellConstants knownPlain() const {
    CellConstants plain = *this;
    plain.bounded = false;
    plain.threshold = 0;
    plain.jump = plain.reversal[1] = -0.0F;
    plain.decay[1] = decay[0];
    return plain;
  }

  template <class Real>
  RANVIER_HD Real addUpswing(const Real& x, const Real& current) const {
    return addPowerOfTwo(bounded ? larger(smaller(x, Real(kLargestPower)), Real(-kLowestPower)) : x, current, upswing);
  }
};

template <class Real>
struct Cell {
  std::array<Real, Adex::kVariables> variables;
  i32 wait;  // stays 0: a recogniser's neurons are never refractory

  RANVIER_HD static Cell atRest() { return {{0.0F, 0.0F, 0.0F, 0.0F}, 0}; }

  RANVIER_HD Real& conductance(u32 channel) { return variables[1 + channel]; }

  // Once in a while: denormals are slow on a CPU.
  RANVIER_HD void stopDecay() {
    for (u32 i = 0; i < 2; ++i) conductance(i) = larger(conductance(i), Real(1e-10F));
  }

  // The last part of a step, after Adex::decay, what arrives, and Adex::adapt. Returns 1 if it fires, or else 0.
  RANVIER_HD Real finishStep(const CellConstants& c, const Real& ownCurrent, const Real& normal) {
    Adex::integrateVoltage(c, *this, ownCurrent);
    variables[0] = multiplyAdd(normal, Real(c.noise), variables[0]);
    const auto fires = Adex::crosses(c, *this, NeuronInput{});
    Cell fired = *this;
    Adex::fire(c, fired);
    variables[0] = choose(fires, fired.variables[0], variables[0]);
    variables[3] = choose(fires, fired.variables[3], variables[3]);
    return choose(fires, Real(1.0F), Real(0.0F));
  }

  RANVIER_HD friend void countDown(Cell& /*cell*/) {}
  RANVIER_HD friend void moveVoltage(Cell& cell, const Real& voltage) { cell.variables[0] = voltage; }
};

}  // namespace ranvier::kernels::evolve
