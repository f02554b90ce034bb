// Neurons whose synapses open conductances. They take Euler steps, shortened where strong conductances would make one
// overshoot. Their defaults are those of NEST's iaf_cond_exp and aeif_cond_exp. The equations take any kind of number,
// since evolution runs them on vectors of floats.
#pragma once

#include <algorithm>

#include "model/neuron.hpp"

namespace ranvier::kernels {

// Variable 0 is the voltage, and 1 and 2 are the conductances.
struct ConductanceMembrane : NeuronDefaults {
  static constexpr std::string_view kSynapse = "conductance";
  static constexpr u32 kChannels = 2;
  static constexpr bool kContinuous = true;
  static constexpr std::array kSharedParameters{
      ParameterInfo{"tau_exc", 0.2, Domain::kPositive},
      ParameterInfo{"tau_inh", 2, Domain::kPositive},
      ParameterInfo{"e_exc", 0},
      ParameterInfo{"e_inh", -85},
      ParameterInfo{"v_reset", -60},
      ParameterInfo{"i_offset", 0},
      ParameterInfo{"noise", 0, Domain::kNotNegative},
  };

  struct Membrane {
    double inertia;  // capacitance over dt
    double leak;
    double rest;
    double reset;
    double peak;  // at which it fires
    double offset;
    double noise;
    std::array<double, 2> reversal;
    std::array<double, 2> decay;
    std::array<double, 2> unit;
    i32 wait;
  };

  static Membrane deriveMembrane(const auto& given, Resolution resolution, double leak, double peak) {
    const double dt = resolution.dt;
    return {.inertia = given("c_m") / dt,
            .leak = leak,
            .rest = given("v_rest"),
            .reset = given("v_reset"),
            .peak = peak,
            .offset = given("i_offset"),
            .noise = given("noise") * std::sqrt(dt),
            .reversal = {given("e_exc"), given("e_inh")},
            .decay = {std::max(0.0, 1 - dt / given("tau_exc")), std::max(0.0, 1 - dt / given("tau_inh"))},
            // A conductance that is briefer than a step acts for a whole one, and so must be as much weaker.
            .unit = {std::min(1.0, given("tau_exc") / dt) / resolution.scale,
                     -std::min(1.0, given("tau_inh") / dt) / resolution.scale},
            .wait = waitAfterSpike(given("refractory"), dt)};
  }

  static NeuronState initial(const auto& given) { return {.variables = {given("v_init")}}; }

  // `current` is all that does not flow through the leak or the synapses.
  template <class Real>
  RANVIER_HD static void integrateVoltage(const auto& m, auto& state, const Real& current) {
    const Real v = state.variables[0];
    Real flow = multiplyAdd(Real(m.leak), m.rest - v, m.offset + current);
    Real total = m.leak;
    for (u32 i = 0; i < 2; ++i) {
      flow = multiplyAdd(state.variables[1 + i], m.reversal[i] - v, flow);
      total += state.variables[1 + i];
    }
    countDown(state);
    moveVoltage(state, v + flow / largerPositive(Real(m.inertia), total));
  }

  RANVIER_HD static void decay(const auto& m, auto& state) {
    for (u32 i = 0; i < 2; ++i) state.variables[1 + i] *= m.decay[i];
  }

  RANVIER_HD static void receive(const Membrane& m, NeuronState& state, const NeuronInput& input) {
    for (u32 i = 0; i < 2; ++i) state.variables[1 + i] += input.sums[i] * m.unit[i];
  }

  RANVIER_HD static auto crosses(const auto& m, const auto& state, const auto& /*input*/) {
    return !(state.variables[0] < m.peak);
  }

  RANVIER_HD static void fire(const auto& m, auto& state) {
    state.variables[0] = m.reset;
    state.wait = m.wait;
  }
};

struct LifConductance : ConductanceMembrane {
  static constexpr std::string_view kModel = "lif";
  static constexpr int kVariables = 3;
  static constexpr std::array<std::string_view, 3> kReadings{"v", "g_exc", "g_inh"};
  static constexpr auto kParameters = withParameters(
      kSharedParameters, ParameterInfo{"c_m", 250, Domain::kPositive}, ParameterInfo{"tau_m", 15, Domain::kPositive},
      ParameterInfo{"v_rest", -70}, ParameterInfo{"v_threshold", -55},
      ParameterInfo{"refractory", 2, Domain::kDuration}, ParameterInfo{"v_init", 0, Domain::kInitialValue, "v_rest"});

  using Constants = Membrane;

  static std::optional<ParameterFault> check(const auto& given) {
    return requireBelow(given, "v_reset", "v_threshold");
  }

  static Constants derive(const auto& given, Resolution resolution) {
    return deriveMembrane(given, resolution, given("c_m") / given("tau_m"), given("v_threshold"));
  }

  RANVIER_HD static void advance(const Constants& c, NeuronState& state, const NeuronInput& input) {
    integrateVoltage(c, state, input.current);
    decay(c, state);
  }
};

// The adaptive exponential neuron (Brette and Gerstner 2005). Variable 3 is its adaptation current.
struct Adex : ConductanceMembrane {
  static constexpr std::string_view kModel = "adex";
  static constexpr int kVariables = 4;
  static constexpr bool kTakesInputFirst = true;
  static constexpr std::array<std::string_view, 4> kReadings{"v", "g_exc", "g_inh", "w"};
  static constexpr auto kParameters = withParameters(
      kSharedParameters, ParameterInfo{"c_m", 281, Domain::kPositive}, ParameterInfo{"g_leak", 30, Domain::kPositive},
      ParameterInfo{"v_rest", -70.6}, ParameterInfo{"v_threshold", -50.4}, ParameterInfo{"slope", 2, Domain::kPositive},
      ParameterInfo{"v_peak", 0}, ParameterInfo{"a", 4}, ParameterInfo{"b", 80.5},
      ParameterInfo{"tau_w", 144, Domain::kPositive}, ParameterInfo{"refractory", 0, Domain::kDuration},
      ParameterInfo{"v_init", 0, Domain::kInitialValue, "v_rest"});

  struct Constants : Membrane {
    double threshold;
    double steepness;
    double upswing;  // pA at the threshold
    double coupling;
    double jump;
    double adaptationRate;

    // Adds the upswing at `x` slopes above the threshold.
    RANVIER_HD double addUpswing(double x, double current) const {
      return upswing * math::exp(x < 600 ? x : 600) + current;
    }
  };

  static std::optional<ParameterFault> check(const auto& given) { return requireBelow(given, "v_reset", "v_peak"); }

  static Constants derive(const auto& given, Resolution resolution) {
    return {deriveMembrane(given, resolution, given("g_leak"), given("v_peak")),
            given("v_threshold"),
            1 / given("slope"),
            given("g_leak") * given("slope"),
            given("a"),
            given("b"),
            std::min(1.0, resolution.dt / given("tau_w"))};
  }

  // Advances the adaptation, and returns the current that it and the upswing made before.
  RANVIER_HD static auto adapt(const auto& c, auto& state) {
    const auto v = state.variables[0];
    const auto w = state.variables[3];
    using Real = decltype(v);
    state.variables[3] = multiplyAdd(Real(-c.adaptationRate), multiplyAdd(Real(c.coupling), c.rest - v, w), w);
    return c.addUpswing((v - c.threshold) * c.steepness, -w);
  }

  RANVIER_HD static void advance(const Constants& c, NeuronState& state, const NeuronInput& input) {
    integrateVoltage(c, state, adapt(c, state) + input.current);
    decay(c, state);
  }

  RANVIER_HD static void fire(const auto& c, auto& state) {
    ConductanceMembrane::fire(c, state);
    state.variables[3] += c.jump;
  }
};

}  // namespace ranvier::kernels
