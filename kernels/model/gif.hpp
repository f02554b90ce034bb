// The generalised integrate-and-fire neuron of Mihalas and Niebur (2009): a threshold that follows the voltage, and two
// currents that its own spikes start. Each variable takes an exact step with the others held, so any dt is stable.
#pragma once

#include "model/neuron.hpp"

namespace ranvier::kernels {

// Variables 0 and 1 are the voltage above rest, and the threshold.
struct Gif : NeuronDefaults {
  static constexpr std::string_view kModel = "gif";
  static constexpr int kVariables = 4;
  static constexpr bool kContinuous = true;
  static constexpr std::array<std::string_view, 4> kReadings{"v", "theta", "i_fast", "i_slow"};
  static constexpr std::array kParameters{
      ParameterInfo{"c_m", 250, Domain::kPositive},
      ParameterInfo{"tau_m", 20, Domain::kPositive},
      ParameterInfo{"v_rest", -70},
      ParameterInfo{"v_reset", -70},
      ParameterInfo{"v_threshold", -50},
      ParameterInfo{"theta_reset", -60},
      ParameterInfo{"tau_theta", 100, Domain::kPositive},
      ParameterInfo{"a", 0},
      ParameterInfo{"tau_fast", 5, Domain::kPositive},
      ParameterInfo{"tau_slow", 50, Domain::kPositive},
      ParameterInfo{"fast_jump", 0},
      ParameterInfo{"slow_jump", 0},
      ParameterInfo{"i_offset", 0},
      ParameterInfo{"noise", 0, Domain::kNotNegative},
      ParameterInfo{"v_init", 0, Domain::kInitialValue, "v_rest"},
  };

  struct Constants {
    std::array<double, kVariables> decay;
    double gain;       // mV in one step for each pA
    double following;  // of the threshold in one step, for each mV
    double rest;
    double reset;
    double threshold;
    double leastThreshold;
    double fastJump;
    double slowJump;
    double offset;
    double noise;
    double scale;
  };

  static std::optional<ParameterFault> check(const auto& given) {
    return requireBelow(given, "v_reset", "theta_reset");
  }

  static Constants derive(const auto& given, Resolution resolution) {
    const double dt = resolution.dt;
    const auto decay = [&](std::string_view tau) { return math::exp(-dt / given(tau)); };
    return {{decay("tau_m"), decay("tau_theta"), decay("tau_fast"), decay("tau_slow")},
            dt / given("c_m") * math::exprel(-dt / given("tau_m")),
            dt * given("a") * math::exprel(-dt / given("tau_theta")),
            given("v_rest"),
            given("v_reset") - given("v_rest"),
            given("v_threshold"),
            given("theta_reset"),
            given("fast_jump"),
            given("slow_jump"),
            given("i_offset"),
            given("noise") * std::sqrt(dt),
            resolution.scale};
  }

  static NeuronState initial(const auto& given) {
    return {.variables = {given("v_init") - given("v_rest"), given("v_threshold")}};
  }

  RANVIER_HD static void advance(const Constants& c, NeuronState& state, const NeuronInput& input) {
    std::array<double, kMostVariables>& x = state.variables;
    x[1] = c.threshold + (x[1] - c.threshold) * c.decay[1] + x[0] * c.following;
    x[0] = x[0] * c.decay[0] + (x[2] + x[3] + (c.offset + input.current)) * c.gain;
    x[2] *= c.decay[2];
    x[3] *= c.decay[3];
  }

  RANVIER_HD static void receive(const Constants& c, NeuronState& state, const NeuronInput& input) {
    state.variables[0] += input.sums[0] / c.scale;
  }

  RANVIER_HD static bool crosses(const Constants& c, const NeuronState& state, const NeuronInput& /*input*/) {
    return !(state.variables[0] + c.rest < state.variables[1]);
  }

  RANVIER_HD static void fire(const Constants& c, NeuronState& state) {
    std::array<double, kMostVariables>& x = state.variables;
    x[0] = c.reset;
    x[1] = x[1] > c.leastThreshold ? x[1] : c.leastThreshold;
    x[2] = c.fastJump;
    x[3] += c.slowJump;
  }

  RANVIER_HD static double voltageOffset(const Constants& c) { return c.rest; }
};

}  // namespace ranvier::kernels
