// Leaky integrate-and-fire neurons that are integrated exactly (Rotter and Diesmann 1999). Their defaults and their
// order of operations are those of NEST's iaf_psc_delta, iaf_psc_exp and iaf_psc_alpha.
#pragma once

#include <algorithm>

#include "model/neuron.hpp"

namespace ranvier::kernels {

// Variable 0 is the voltage above rest.
struct LifMembrane : NeuronDefaults {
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
      ParameterInfo{"noise", 0, Domain::kNotNegative},
  };
  static constexpr auto kCurrentParameters = withParameters(kParameters, ParameterInfo{"tau_exc", 2, Domain::kPositive},
                                                            ParameterInfo{"tau_inh", 2, Domain::kPositive});

  struct Membrane {
    double decay;
    double gain;  // mV in one step for each pA
    double offset;
    double rest;
    double reset;
    double threshold;
    double noise;
    i32 wait;
  };

  static std::optional<ParameterFault> check(const auto& given) {
    return requireBelow(given, "v_reset", "v_threshold");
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
            .noise = given("noise") * std::sqrt(dt),
            .wait = waitAfterSpike(given("refractory"), dt)};
  }

  // The mV that one pA of a decaying current adds in a step, in a form that holds when the two rates meet.
  static double decayingGain(const auto& given, double dt, double tau) {
    const double synapse = dt / tau;
    const double membrane = dt / given("tau_m");
    return dt / given("c_m") * math::exp(-std::min(synapse, membrane)) * math::exprel(-std::fabs(synapse - membrane));
  }

  static NeuronState initial(const auto& given) { return {.variables = {given("v_init") - given("v_rest")}}; }

  // `synaptic` is what the synaptic currents add to the voltage over the step.
  RANVIER_HD static void integrate(const Membrane& m, NeuronState& state, double synaptic, double current) {
    countDown(state);
    moveVoltage(state, state.variables[0] * m.decay + synaptic + (m.offset + current) * m.gain);
  }

  RANVIER_HD static bool crosses(const Membrane& m, const NeuronState& state, const NeuronInput& /*input*/) {
    return !(state.variables[0] < m.threshold);
  }

  RANVIER_HD static void fire(const Membrane& m, NeuronState& state) {
    state.variables[0] = m.reset;
    state.wait = m.wait;
  }

  RANVIER_HD static double voltageOffset(const Membrane& m) { return m.rest; }
};

// A spike moves the voltage at once, and is lost on a refractory neuron.
struct LifDelta : LifMembrane {
  static constexpr std::string_view kSynapse = "delta";
  static constexpr int kVariables = 1;
  static constexpr std::array<std::string_view, 1> kReadings{"v"};

  struct Constants : Membrane {
    double scale;
  };

  static Constants derive(const auto& given, Resolution resolution) {
    return {deriveMembrane(given, resolution.dt), resolution.scale};
  }

  RANVIER_HD static void advance(const Constants& c, NeuronState& state, const NeuronInput& input) {
    integrate(c, state, -0.0, input.current);
  }

  RANVIER_HD static void receive(const Constants& c, NeuronState& state, const NeuronInput& input) {
    // A division gives the weight's own double, so a jump that equals the threshold reaches it.
    moveVoltage(state, state.variables[0] + input.sums[0] / c.scale);
  }
};

// A spike adds to a current that decays. The plainer forms are faster: one current halves the ring of inputs.
// With kShadows that one current comes last, after two that serve only to be recorded.
template <u32 Channels, bool kMayFreeze = false, bool kShadows = false>
struct LifCurrent : LifMembrane {
  static constexpr std::string_view kSynapse = "current";
  static constexpr u32 kChannels = Channels;
  static constexpr u32 kCurrents = Channels + (kShadows ? 1 : 0);
  static constexpr int kVariables = 1 + kCurrents;
  static constexpr std::array<std::string_view, 3> kReadings{"v", "i_exc", "i_inh"};
  static constexpr auto kParameters =
      withParameters(kCurrentParameters, ParameterInfo{"reset_synapses", 0, Domain::kFlag},
                     ParameterInfo{"freeze_synapses", 0, Domain::kFlag});

  struct Constants : Membrane {
    double unit;
    std::array<double, Channels> currentDecay;
    std::array<double, Channels> currentGain;
    i32 resets;
    i32 freezes;
  };

  static bool suits(const auto& facts) {
    const bool oneCurrent = facts.equal("tau_exc", "tau_inh");
    const bool recorded = facts.records("i_exc") || facts.records("i_inh");
    return oneCurrent == (Channels == 1 || kShadows) && (Channels == 2 || !recorded) &&
           (kMayFreeze || !facts.anySet("freeze_synapses"));
  }

  static Constants derive(const auto& given, Resolution resolution) {
    const double dt = resolution.dt;
    Constants c{deriveMembrane(given, dt),
                1 / resolution.scale,
                {},
                {},
                static_cast<i32>(given("reset_synapses")),
                static_cast<i32>(given("freeze_synapses"))};
    for (u32 channel = 0; channel < Channels; ++channel) {
      const double tau = given(channel == 0 ? "tau_exc" : "tau_inh");
      c.currentDecay[channel] = math::exp(-dt / tau);
      c.currentGain[channel] = decayingGain(given, dt, tau);
    }
    return c;
  }

  RANVIER_HD static void advance(const Constants& c, NeuronState& state, const NeuronInput& input) {
    double synaptic = -0.0;
    for (u32 i = kShadows ? Channels : 0; i < kCurrents; ++i) {
      synaptic += state.variables[1 + i] * c.currentGain[kShadows ? 0 : i];
    }
    integrate(c, state, synaptic, input.current);
    for (u32 i = 0; i < kCurrents; ++i) {
      moveCurrent(c, state, i, state.variables[1 + i] * c.currentDecay[kShadows ? 0 : i]);
    }
  }

  RANVIER_HD static void receive(const Constants& c, NeuronState& state, const NeuronInput& input) {
    for (u32 i = 0; i < kCurrents; ++i) {
      const double sum = i < Channels ? input.sums[i % Channels] : input.sums[0] + input.sums[1];
      moveCurrent(c, state, i, state.variables[1 + i] + sum * c.unit);
    }
  }

  RANVIER_HD static void fire(const Constants& c, NeuronState& state) {
    LifMembrane::fire(c, state);
    if (c.resets == 0) return;
    for (int v = 1; v < kVariables; ++v) state.variables[v] = 0;
  }

 private:
  RANVIER_HD static void moveCurrent(const Constants& c, NeuronState& state, u32 channel, double current) {
    const bool frozen = kMayFreeze && state.wait * c.freezes != 0;
    state.variables[1 + channel] = frozen ? state.variables[1 + channel] : current;
  }
};

// A spike starts a current of the shape t exp(-t / tau), whose peak is the weight. Variables 3 and 4 are its slopes.
struct LifAlpha : LifMembrane {
  static constexpr std::string_view kSynapse = "alpha";
  static constexpr u32 kChannels = 2;
  static constexpr int kVariables = 5;
  static constexpr std::array<std::string_view, 3> kReadings{"v", "i_exc", "i_inh"};
  static constexpr auto kParameters = kCurrentParameters;

  struct Channel {
    double decay;
    double currentGain;
    double slopeGain;
    double unit;
  };

  struct Constants : Membrane {
    double dt;
    std::array<Channel, 2> channels;
  };

  static Constants derive(const auto& given, Resolution resolution) {
    const double dt = resolution.dt;
    const auto channel = [&](double tau) {
      const double slopeGain = dt * dt / given("c_m") * rampIntegral(dt / given("tau_m"), dt / tau);
      return Channel{math::exp(-dt / tau), decayingGain(given, dt, tau), slopeGain,
                     math::exp(1) / tau / resolution.scale};
    };
    return {deriveMembrane(given, dt), dt, {channel(given("tau_exc")), channel(given("tau_inh"))}};
  }

  RANVIER_HD static void advance(const Constants& c, NeuronState& state, const NeuronInput& input) {
    double synaptic = -0.0;
    for (u32 i = 0; i < 2; ++i) {
      const Channel channel = c.channels[i];
      double& current = state.variables[1 + i];
      double& slope = state.variables[3 + i];
      synaptic += current * channel.currentGain + slope * channel.slopeGain;
      current = (current + slope * c.dt) * channel.decay;
      slope *= channel.decay;
    }
    integrate(c, state, synaptic, input.current);
  }

  RANVIER_HD static void receive(const Constants& c, NeuronState& state, const NeuronInput& input) {
    for (u32 i = 0; i < 2; ++i) state.variables[3 + i] += input.sums[i] * c.channels[i].unit;
  }

 private:
  // The integral of s exp(-synapse s - membrane (1 - s)) from 0 to 1.
  static double rampIntegral(double membrane, double synapse) {
    const double z = membrane - synapse;
    if (std::fabs(z) > 0.5) return (math::exp(-synapse) * (z - 1) + math::exp(-membrane)) / (z * z);
    double sum = 0;
    double term = 1;
    for (int n = 0; n < 18; ++n) {
      sum += term / (n + 2);
      term *= z / (n + 1);
    }
    return math::exp(-membrane) * sum;
  }
};

}  // namespace ranvier::kernels
