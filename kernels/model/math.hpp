// Elementary functions built from IEEE operations alone, because libm and CUDA round theirs differently.
#pragma once

#include <cmath>
#include <cstring>

#include "model/portable.hpp"

namespace ranvier::kernels::math {

// ln 2 in two parts; the first has few enough bits that its product with an exponent is exact.
inline constexpr double kLn2High = 0x1.62e42fee00000p-1;
inline constexpr double kLn2Low = 0x1.a39ef35793c76p-33;

template <class To, class From>
RANVIER_HD To sameBits(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// log((1 + s) / (1 - s)) for |s| < 0.172.
RANVIER_HD inline double logRatioSeries(double s) {
  const double z = s * s;
  const double z2 = z * z;
  const double odd = 1. / 3 + z2 * (1. / 7 + z2 * (1. / 11 + z2 * (1. / 15 + z2 * (1. / 19))));
  const double even = 1. / 5 + z2 * (1. / 9 + z2 * (1. / 13 + z2 * (1. / 17 + z2 * (1. / 21))));
  return 2 * (s + s * (z * odd + z2 * even));
}

// For positive, normal x.
RANVIER_HD inline double log(double x) {
  constexpr u64 kSqrtHalf = 0x3FE6A09E667F3BCD;
  const u64 bits = sameBits<u64>(x);
  const u64 biased = (bits + (sameBits<u64>(1.0) - kSqrtHalf)) >> 52;
  const auto mantissa = sameBits<double>(bits - ((biased - 1023) << 52));
  const double power = sameBits<double>(sameBits<u64>(0x1p52) | biased) - (0x1p52 + 1023);  // vectors cannot convert it
  return power * kLn2High + (logRatioSeries((mantissa - 1) / (mantissa + 1)) + power * kLn2Low);
}

RANVIER_HD inline double log1p(double x) { return std::fabs(x) < 0.25 ? logRatioSeries(x / (2 + x)) : log(1 + x); }

// (exp(x) - 1) / x for |x| < 0.35.
RANVIER_HD inline double exprelSeries(double x) {
  const double z = x * x;
  const double even =
      1. / 6 + z * (1. / 120 + z * (1. / 5040 + z * (1. / 362880 + z * (1. / 39916800 + z * (1. / 6227020800)))));
  const double odd =
      1. / 2 + z * (1. / 24 + z * (1. / 720 + z * (1. / 40320 + z * (1. / 3628800 + z * (1. / 479001600)))));
  return 1 + (x * odd + z * even);
}

// For x up to 709. It has no branch and no conversion, so that loops over it vectorise.
RANVIER_HD inline double exp(double x) {
  constexpr double kRounder = 0x1.8p52;  // adding it leaves a whole number in the low bits
  const double bounded = x > -708 ? x : -708;
  const double shifted = bounded * (1 / (kLn2High + kLn2Low)) + kRounder;
  const double power = shifted - kRounder;
  const double rest = (bounded - power * kLn2High) - power * kLn2Low;
  const double result = (1 + rest * exprelSeries(rest)) * sameBits<double>((sameBits<u64>(shifted) + 1023) << 52);
  return x < -708 ? 0 : result;
}

// (exp(x) - 1) / x, which is 1 at x = 0.
RANVIER_HD inline double exprel(double x) { return std::fabs(x) < 0.35 ? exprelSeries(x) : (exp(x) - 1) / x; }

// log(n!) by Stirling's series, for whole n >= 0.
RANVIER_HD inline double logFactorial(double n) {
  constexpr double kHalfLogTwoPi = 0.91893853320467274;
  double x = n + 1;
  double skipped = 1;
  while (x < 16) skipped *= x++;
  const double y = 1 / (x * x);
  return (x - 0.5) * log(x) - x + kHalfLogTwoPi + (1. / 12 - y * (1. / 360 - y / 1260)) / x - log(skipped);
}

RANVIER_HD inline bool isCentral(double p) { return std::fabs(p - 0.5) <= 0.47575; }

RANVIER_HD inline double centralQuantile(double p) {
  const double q = p - 0.5;
  const double r = q * q;
  const double top = -3.969683028665376e+01 * r + 2.209460984245205e+02;
  const double bottom = (-5.447609879822406e+01 * r + 1.615858368580409e+02) * r - 1.556989798598866e+02;
  return ((((top * r - 2.759285104469687e+02) * r + 1.383577518672690e+02) * r - 3.066479806614716e+01) * r +
          2.506628277459239e+00) *
         q / (((bottom * r + 6.680131188771972e+01) * r - 1.328068155288572e+01) * r + 1);
}

RANVIER_HD inline double tailQuantile(double p) {
  const bool low = p < 0.5;
  const double r = std::sqrt(-2 * log(low ? p : 1 - p));
  const double top = (-7.784894002430293e-03 * r - 3.223964580411365e-01) * r - 2.400758277161838e+00;
  const double bottom = (7.784695709041462e-03 * r + 3.224671290700398e-01) * r + 2.445134137142996e+00;
  const double lower = (((top * r - 2.549732539343734e+00) * r + 4.374664141464968e+00) * r + 2.938163982698783e+00) /
                       ((bottom * r + 3.754408661907416e+00) * r + 1);
  return low ? lower : -lower;
}

// The standard normal quantile by Acklam's rational approximation, within a relative 1.2e-9.
RANVIER_HD inline double normalQuantile(double p) { return isCentral(p) ? centralQuantile(p) : tailQuantile(p); }

// Lets a decaying value reach zero instead of the denormals, which are slow on a CPU.
RANVIER_HD inline double flushTiny(double x) { return std::fabs(x) < 1e-30 ? 0 : x; }

RANVIER_HD inline int lowestBit(u64 bits) {
#ifdef __CUDA_ARCH__
  return __ffsll(static_cast<long long>(bits)) - 1;
#else
  return __builtin_ctzll(bits);
#endif
}

// Milliseconds as whole steps, half rounding up. The margin absorbs the error of quotients such as 0.35 / 0.1.
RANVIER_HD inline double roundToSteps(double ms, double dt) { return std::floor(ms / dt + 0.5 + 1e-6); }

}  // namespace ranvier::kernels::math
