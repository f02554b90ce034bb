// The McCulloch-Pitts neuron with a refractory time: it keeps nothing of earlier input.
#pragma once

#include <algorithm>

#include "model/neuron.hpp"

namespace ranvier::kernels {

struct Threshold : NeuronDefaults {
  static constexpr std::string_view kModel = "threshold";
  static constexpr std::array kParameters{
      ParameterInfo{"threshold", 1},
      ParameterInfo{"refractory", 0, ParameterInfo::Domain::kDuration},
  };

  struct Constants {
    double threshold;
    double scale;
    i32 wait;
  };

  static Constants derive(const auto& given, Resolution resolution) {
    // The margin undoes the rounding of decimal thresholds and currents, so that equal values compare equal.
    const double threshold = given("threshold") * resolution.scale;
    return {threshold - std::min(std::fabs(threshold) * 1e-12, 0.25), resolution.scale,
            waitAfterSpike(given("refractory"), resolution.dt)};
  }

  RANVIER_HD static void advance(const Constants& /*c*/, NeuronState& state, const NeuronInput& /*input*/) {
    countDown(state);
  }

  RANVIER_HD static void receive(const Constants& /*c*/, NeuronState& /*state*/, const NeuronInput& /*input*/) {}

  RANVIER_HD static bool crosses(const Constants& c, const NeuronState& state, const NeuronInput& input) {
    const bool excited = input.sums[0] + input.current * c.scale >= c.threshold;
    return excited && state.wait == 0;
  }

  RANVIER_HD static void fire(const Constants& c, NeuronState& state) { state.wait = c.wait; }
};

}  // namespace ranvier::kernels
