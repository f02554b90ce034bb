// The simulator's AdEx neuron in single precision.
#pragma once

#include "model/conductance.hpp"
#include "model/evolve/lanes.hpp"

namespace ranvier::kernels::evolve {

// Within a relative 1e-4, for x up to 127.
template <class Real>
RANVIER_HD Real powerOfTwo(const Real& x) {
  constexpr float kRounder = 0x1.8p23;  // adding it leaves a whole number in the low bits
  const Real bounded = asReal(smaller(asBits(x), asBits(Real(-100.0F))));  // from below only
  const Real shifted = bounded + kRounder;
  const Real rest = bounded - (shifted - kRounder);
  Real power = multiplyAdd(rest, Real(0.05517167F), Real(0.24261112F));
  power = multiplyAdd(rest, power, Real(0.69326099F));
  power = multiplyAdd(rest, power, Real(0.99992807F));
  return asReal(asBits(power) + (asBits(shifted) << 23));
}

// Adex::Constants with the voltage counted from rest, in steps that double the upswing. The equations keep their form,
// and the constants that become 0 or 1 cost nothing.
struct CellConstants {
  static constexpr float rest = -0.0F;
  static constexpr float steepness = 1;
  static constexpr float offset = -0.0F;
  static constexpr i32 wait = 0;
  static constexpr float kLargestPower = 80;

  float inertia, leak, reset, peak, noise, threshold, upswing, coupling, jump, adaptationRate;
  std::array<float, 2> reversal, decay, unit;
  bool steep;  // whether the upswing can overflow; if not, `upswing` is that at rest, and `threshold` 0

  static CellConstants from(const Adex::Constants& c) {
    const double scale = c.steepness / (math::kLn2High + math::kLn2Low);
    const auto single = [](double x) { return static_cast<float>(x); };
    const auto voltage = [&](double v) { return single((v - c.rest) * scale); };
    const bool steep = voltage(c.peak) > kLargestPower || std::fabs(voltage(c.threshold)) > kLargestPower / 2;
    return {.inertia = single(c.inertia),
            .leak = single(c.leak),
            .reset = voltage(c.reset),
            .peak = voltage(c.peak),
            .noise = single(c.noise * scale),
            .threshold = steep ? voltage(c.threshold) : 0,
            .upswing = single(c.upswing * scale * (steep ? 1 : math::exp((c.rest - c.threshold) * c.steepness))),
            .coupling = single(c.coupling),
            .jump = single(c.jump * scale),
            .adaptationRate = single(c.adaptationRate),
            .reversal = {voltage(c.reversal[0]), voltage(c.reversal[1])},
            .decay = {single(c.decay[0]), single(c.decay[1])},
            .unit = {single(c.unit[0]), single(c.unit[1])},
            .steep = steep};
  }

  // As the usual neuron is.
  bool isPlain() const { return !steep && jump == 0 && reversal[1] == 0 && decay[0] == decay[1]; }

  // The same values, but so that the compiler knows them.
  RANVIER_HD CellConstants knownPlain() const {
    CellConstants plain = *this;
    plain.steep = false;
    plain.threshold = 0;
    plain.jump = plain.reversal[1] = -0.0F;
    plain.decay[1] = decay[0];
    return plain;
  }

  template <class Real>
  RANVIER_HD Real exponential(const Real& x) const {
    return powerOfTwo(steep ? smaller(x, Real(kLargestPower)) : x);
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
