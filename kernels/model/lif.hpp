// Leaky integrate-and-fire neurons, integrated exactly (Rotter and Diesmann 1999). Their defaults and their order of
// operations are those of NEST's iaf_psc_delta and iaf_psc_exp.
#pragma once

#include <algorithm>
#include <tuple>

#include "model/neuron.hpp"

namespace ranvier::kernels {

// Variable 0 is the voltage above rest.
struct LifMembrane : NeuronDefaults {
  using Domain = ParameterInfo::Domain;

  static constexpr std::string_view kModel = "lif";
  static constexpr bool kContinuous = true;
  static constexpr std::array kParameters{
      ParameterInfo{"c_m", 250, Domain::kPositive},
      ParameterInfo{"tau_m", 10, Domain::kPositive},
      ParameterInfo{"v_rest", -70},
      ParameterInfo{"v_reset", -70},
      ParameterInfo{"v_threshold", -55},
      ParameterInfo{"refractory", 2, Domain::kDuration},
      ParameterInfo{"i_offset", 0},
      ParameterInfo{"v_init", 0, Domain::kInitialValue, "v_rest"},
  };

  struct Membrane {
    double decay;
    double gain;  // mV in one step for each pA
    double offset;
    double rest;
    double reset;
    double threshold;
    i32 wait;
  };

  static std::optional<ParameterFault> check(const auto& given) {
    if (given("v_reset") < given("v_threshold")) return std::nullopt;
    return ParameterFault{"v_reset", "below", "v_threshold"};
  }

  static Membrane deriveMembrane(const auto& given, double dt) {
    const double leak = -dt / given("tau_m");
    const double rest = given("v_rest");
    return {.decay = math::exp(leak),
            .gain = dt / given("c_m") * math::exprel(leak),
            .offset = given("i_offset"),
            .rest = rest,
            .reset = given("v_reset") - rest,
            .threshold = given("v_threshold") - rest,
            .wait = waitAfterSpike(given("refractory"), dt)};
  }

  static NeuronState initial(const auto& given) { return {.variables = {given("v_init") - given("v_rest")}}; }

  // `synaptic` is what the synaptic currents add to the voltage over the step.
  RANVIER_HD static void integrate(const Membrane& m, NeuronState& state, double synaptic, double current) {
    countDown(state);
    const double v = state.variables[0];
    const double next = math::flushTiny(v * m.decay + synaptic + (m.offset + current) * m.gain);
    state.variables[0] = state.wait == 0 ? next : v;
  }

  RANVIER_HD static bool crosses(const Membrane& m, const NeuronState& state, const NeuronInput& /*input*/) {
    return !(state.variables[0] < m.threshold);
  }

  RANVIER_HD static void fire(const Membrane& m, NeuronState& state) {
    state.variables[0] = m.reset;
    state.wait = m.wait;
  }

  RANVIER_HD static double voltage(const Membrane& m, const NeuronState& state) { return state.variables[0] + m.rest; }
};

// A spike moves the voltage at once, and is lost on a refractory neuron.
struct LifDelta : LifMembrane {
  static constexpr std::string_view kSynapse = "delta";
  static constexpr int kVariables = 1;

  struct Constants : Membrane {
    double scale;
  };

  static Constants derive(const auto& given, Resolution resolution) {
    return {deriveMembrane(given, resolution.dt), resolution.scale};
  }

  RANVIER_HD static void advance(const Constants& c, NeuronState& state, const NeuronInput& input) {
    integrate(c, state, -0.0, input.current);  // adding -0 costs nothing, unlike adding 0
  }

  RANVIER_HD static void receive(const Constants& c, NeuronState& state, const NeuronInput& input) {
    // A division gives the weight's own double, so a jump that equals the threshold reaches it.
    const double jump = input.sums[0] / c.scale;
    state.variables[0] += state.wait == 0 ? jump : 0;
  }
};

// A spike adds to a current that decays. Equal time constants need only one current, which halves the input ring.
template <u32 Channels>
struct LifCurrent : LifMembrane {
  static constexpr std::string_view kSynapse = "current";
  static constexpr u32 kChannels = Channels;
  static constexpr int kVariables = 1 + Channels;
  static constexpr auto kParameters = std::apply(
      [](auto... membrane) {
        return std::array{membrane..., ParameterInfo{"tau_exc", 2, Domain::kPositive},
                          ParameterInfo{"tau_inh", 2, Domain::kPositive}};
      },
      LifMembrane::kParameters);

  struct Constants : Membrane {
    double unit;
    std::array<double, Channels> currentDecay;
    std::array<double, Channels> currentGain;
  };

  static bool suits(const auto& equal) { return Channels == 2 || equal("tau_exc", "tau_inh"); }

  static Constants derive(const auto& given, Resolution resolution) {
    const double dt = resolution.dt;
    Constants c{deriveMembrane(given, dt), 1 / resolution.scale, {}, {}};
    for (u32 channel = 0; channel < Channels; ++channel) {
      const double synapse = dt / given(channel == 0 ? "tau_exc" : "tau_inh");
      const double membrane = dt / given("tau_m");
      c.currentDecay[channel] = math::exp(-synapse);
      // In this form the propagator stays accurate when the two time constants meet.
      c.currentGain[channel] =
          dt / given("c_m") * math::exp(-std::min(synapse, membrane)) * math::exprel(-std::fabs(synapse - membrane));
    }
    return c;
  }

  RANVIER_HD static void advance(const Constants& c, NeuronState& state, const NeuronInput& input) {
    double synaptic = -0.0;
    for (u32 channel = 0; channel < Channels; ++channel) {
      double& current = state.variables[1 + channel];
      synaptic += current * c.currentGain[channel];
      current = math::flushTiny(current * c.currentDecay[channel]);
    }
    integrate(c, state, synaptic, input.current);
  }

  RANVIER_HD static void receive(const Constants& c, NeuronState& state, const NeuronInput& input) {
    for (u32 channel = 0; channel < Channels; ++channel) state.variables[1 + channel] += input.sums[channel] * c.unit;
  }
};

}  // namespace ranvier::kernels
