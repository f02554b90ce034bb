// Single-precision arithmetic that rounds alike everywhere. `Real` is a float, or several in SIMD lanes.
#pragma once

#include <array>
#include <cmath>
#include <type_traits>

#include "model/math.hpp"

namespace ranvier::kernels::drn {

// a * b + c and c - a * b, rounded once.
RANVIER_HD inline float fusedAdd(float a, float b, float c) { return std::fma(a, b, c); }
RANVIER_HD inline float fusedSubtract(float a, float b, float c) { return std::fma(-a, b, c); }

RANVIER_HD inline float clamped(float x, float least, float most) {
  const float raised = x > least ? x : least;
  return raised < most ? raised : most;
}

// Within 2e-7 of exp(x), for |x| up to 80.
RANVIER_HD inline float exponential(float x) {
  constexpr float kRounder = 0x1.8p23F;  // adding it leaves a whole number in the low bits
  const float shifted = fusedAdd(x, 1.44269504F, kRounder);
  const float power = shifted - kRounder;
  const float r = fusedAdd(power, 2.12194440e-4F, fusedAdd(power, -0.693359375F, x));
  const float high = fusedAdd(fusedAdd(fusedAdd(0.00836915396F, r, 0.0419175456F), r, 0.166665052F), r, 0.49998869F);
  return fusedAdd(fusedAdd(high, r, 1), r, 1) * math::sameBits<float>((math::sameBits<u32>(shifted) + 127) << 23);
}

// For positive, normal x.
RANVIER_HD inline float logarithm(float x) {
  constexpr u32 kSqrtHalf = 0x3F3504F3;
  const u32 bits = math::sameBits<u32>(x);
  const i32 power = static_cast<i32>(bits - kSqrtHalf) >> 23;
  const auto mantissa = math::sameBits<float>(bits - (static_cast<u32>(power) << 23));
  const float s = (mantissa - 1) / (mantissa + 1);
  const float z = s * s;
  return fusedAdd(static_cast<float>(power), 0.693147181F,
                  s * fusedAdd(fusedAdd(fusedAdd(2.F / 7, z, 2.F / 5), z, 2.F / 3), z, 2));
}

template <class Real>
struct alignas(2 * alignof(Real)) Complex {
  Real re;
  Real im;
};

template <class Real>
RANVIER_HD Complex<Real> times(const Complex<Real>& a, const Complex<Real>& b) {
  return {fusedSubtract(a.im, b.im, a.re * b.re), fusedAdd(a.im, b.re, a.re * b.im)};
}

// The order of a and b matters to the rounding.
template <class Real>
RANVIER_HD Complex<Real> timesPlus(const Complex<Real>& a, const Complex<Real>& b, const Complex<Real>& c) {
  return {fusedSubtract(a.im, b.im, fusedAdd(a.re, b.re, c.re)), fusedAdd(a.im, b.re, fusedAdd(a.re, b.im, c.im))};
}

template <class Real>
RANVIER_HD Complex<Real> scaledPlus(const Real& scale, const Complex<Real>& a, const Complex<Real>& c) {
  return {fusedAdd(scale, a.re, c.re), fusedAdd(scale, a.im, c.im)};
}

// exp(-jπx), for x from 0 to 1.
template <class Real>
RANVIER_HD Complex<Real> halfTurn(const Real& x) {
  const Real centred = x - Real(0.5F);
  const Real z = centred * centred;
  const auto series = [&](float c0, float c1, float c2, float c3, float c4) {
    return fusedAdd(fusedAdd(fusedAdd(fusedAdd(Real(c4), z, Real(c3)), z, Real(c2)), z, Real(c1)), z, Real(c0));
  };
  return {centred * series(-3.14159264F, 5.16771008F, -2.55007739F, 0.598290411F, -0.0776559122F),
          series(-0.999999953F, 4.9347928F, -4.05841079F, 1.33187297F, -0.219682424F)};
}

// exp(-jω t) for one frequency after another, ω = 2π(q + ½)/T. The time is given as a share of the period T.
template <class Real>
struct Phasor {
  Phasor() = default;
  RANVIER_HD explicit Phasor(const Real& time) : value(halfTurn(time)), turn(times(value, value)) {}
  RANVIER_HD Phasor(const Real& time, const Real& gain) : Phasor(time) { value = {value.re * gain, value.im * gain}; }

  RANVIER_HD Complex<Real> next() {
    const Complex<Real> current = value;
    value = times(value, turn);
    return current;
  }

  Complex<Real> value;
  Complex<Real> turn;
};

// Covers 0 to count - 1 by calls of `work(first, size)`, with sizes that are constants: kMost, or its halves at the
// end.
template <u32 kMost, class Work>
RANVIER_HD void inTiles(u32 count, const Work& work, u32 first = 0) {
  for (; first + kMost <= count; first += kMost) work(first, std::integral_constant<u32, kMost>());
  if constexpr (kMost > 1) inTiles<kMost / 2>(count, work, first);
}

}  // namespace ranvier::kernels::drn
