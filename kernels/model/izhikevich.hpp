// Izhikevich's (2003) neuron, with the two half steps of his programs. A spike is a current for one step that would
// move the voltage by its weight.
#pragma once

#include "model/neuron.hpp"

namespace ranvier::kernels {

struct Izhikevich : NeuronDefaults {
  static constexpr std::string_view kModel = "izhikevich";
  static constexpr int kVariables = 2;
  static constexpr bool kContinuous = true;
  static constexpr bool kTakesInputFirst = true;
  static constexpr std::array<std::string_view, 2> kReadings{"v", "u"};
  static constexpr std::array kParameters{
      ParameterInfo{"a", 0.02},
      ParameterInfo{"b", 0.2},
      ParameterInfo{"c", -65},
      ParameterInfo{"d", 8},
      ParameterInfo{"v_peak", 30},
      ParameterInfo{"i_offset", 0},
      ParameterInfo{"noise", 0, Domain::kNotNegative},
      ParameterInfo{"v_init", -65, Domain::kInitialValue},
      ParameterInfo{"u_init", -13, Domain::kInitialValue},
  };

  struct Constants {
    double halfStep;
    double recoveryRate;
    double coupling;
    double reset;
    double jump;
    double peak;
    double offset;
    double noise;
    double unit;
  };

  static std::optional<ParameterFault> check(const auto& given) { return requireBelow(given, "c", "v_peak"); }

  static Constants derive(const auto& given, Resolution resolution) {
    const double dt = resolution.dt;
    return {dt / 2,
            dt * given("a"),
            given("b"),
            given("c"),
            given("d"),
            given("v_peak"),
            given("i_offset"),
            given("noise") * std::sqrt(dt),
            1 / (resolution.scale * dt)};
  }

  static NeuronState initial(const auto& given) { return {.variables = {given("v_init"), given("u_init")}}; }

  RANVIER_HD static void receive(const Constants& /*c*/, NeuronState& /*state*/, const NeuronInput& /*input*/) {}

  RANVIER_HD static void advance(const Constants& c, NeuronState& state, const NeuronInput& input) {
    double& v = state.variables[0];
    double& u = state.variables[1];
    const double drive = 140 - u + (input.sums[0] * c.unit + (c.offset + input.current));
    for (int half = 0; half < 2; ++half) {
      // Far below rest a whole half step is unstable, and inhibition would bounce into a spike. Newton's step is not.
      const double pull = -(0.08 * v + 5);
      v += (c.halfStep * pull > 2 ? 1 / pull : c.halfStep) * ((0.04 * v + 5) * v + drive);
    }
    u += c.recoveryRate * (c.coupling * v - u);
  }

  RANVIER_HD static bool crosses(const Constants& c, const NeuronState& state, const NeuronInput& /*input*/) {
    return !(state.variables[0] < c.peak);
  }

  RANVIER_HD static void fire(const Constants& c, NeuronState& state) {
    state.variables[0] = c.reset;
    state.variables[1] += c.jump;
  }
};

}  // namespace ranvier::kernels
