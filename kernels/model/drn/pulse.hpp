// The classifier's definition in the time domain, in double precision. Times are in ticks.
#pragma once

#include <algorithm>
#include <numbers>
#include <span>

#include "model/math.hpp"

namespace ranvier::kernels::drn {

// A double Gaussian: one lobe up, then one down.
struct Pulse {
  double width;   // σ
  double offset;  // μ

  // Beyond it the pulse is below 1e-14.
  double reach() const { return offset + 8 * width; }

  double at(double t) const { return bell(t + offset, 2) - bell(t - offset, 2); }
  double slope(double t) const { return bellSlope(t + offset, 2) - bellSlope(t - offset, 2); }

  // R: the integral of the product of two pulses that are `gap` apart.
  double overlap(double gap) const {
    return area() * (2 * bell(gap, 4) - bell(gap - 2 * offset, 4) - bell(gap + 2 * offset, 4));
  }
  double overlapSlope(double gap) const {
    return area() * (2 * bellSlope(gap, 4) - bellSlope(gap - 2 * offset, 4) - bellSlope(gap + 2 * offset, 4));
  }

  double response(std::span<const double> arrivals, double t) const {
    double sum = 0;
    for (const double arrival : arrivals) sum += at(t - arrival);
    return sum;
  }

 private:
  double area() const { return width / std::numbers::inv_sqrtpi; }
  double bell(double t, double breadth) const { return math::exp(-t * t / (breadth * width * width)); }
  double bellSlope(double t, double breadth) const { return -2 * t / (breadth * width * width) * bell(t, breadth); }
};

// Both forms of the energy of a neuron, to which the tests hold the fast ones. Each also adds its slope in every
// arrival to `gradient`.
inline double summedEnergy(const Pulse& pulse, std::span<const double> arrivals, std::span<double> gradient) {
  const auto [first, last] = std::ranges::minmax(arrivals);
  double energy = 0;
  for (auto tick = static_cast<i64>(first - pulse.reach()); tick <= static_cast<i64>(last + pulse.reach()); ++tick) {
    const auto t = static_cast<double>(tick);
    const double response = pulse.response(arrivals, t);
    energy += response * response;
    for (std::size_t l = 0; l < arrivals.size(); ++l) gradient[l] -= 2 * response * pulse.slope(t - arrivals[l]);
  }
  return energy;
}

inline double integratedEnergy(const Pulse& pulse, std::span<const double> arrivals, std::span<double> gradient) {
  double energy = 0;
  for (std::size_t l = 0; l < arrivals.size(); ++l) {
    for (const double other : arrivals) {
      energy += pulse.overlap(arrivals[l] - other);
      gradient[l] += 2 * pulse.overlapSlope(arrivals[l] - other);
    }
  }
  return energy;
}

}  // namespace ranvier::kernels::drn
