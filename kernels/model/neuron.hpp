// What every neuron model has in common. docs/neuron-model.md says how to add one.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <tuple>

#include "model/math.hpp"

namespace ranvier::kernels {

inline constexpr int kMostVariables = 5;
inline constexpr int kMostChannels = 2;

// Kicks to the voltage are summed in units of 1 / this mV.
inline constexpr double kKickScale = 1e6;

// Equations that evolution shares are written with these, and its vectors have their own. Only floats are fused.
RANVIER_HD inline double multiplyAdd(double a, double b, double c) { return a * b + c; }
RANVIER_HD inline float multiplyAdd(float a, float b, float c) { return std::fma(a, b, c); }

template <class Real>
RANVIER_HD Real largerPositive(const Real& a, const Real& b) {
  return a > b ? a : b;
}

struct NeuronState {
  std::array<double, kMostVariables> variables{};
  i32 wait = 0;  // steps until the neuron is no longer refractory
};

// What reaches a neuron in one step.
struct NeuronInput {
  std::array<double, kMostChannels> sums{};  // whole numbers: weights times the population's scale
  double current = 0;
  double jump = -0.0;  // mV from kicks and noise; adding -0 costs nothing, unlike adding 0
};

// A model with two channels takes inhibition in the second.
RANVIER_HD inline u32 channelOf(i64 weight, u32 channels) { return weight < 0 ? channels - 1 : 0; }

// How a population is made discrete.
struct Resolution {
  double dt;
  double scale;  // a weight of 1 is stored as this power of ten
};

struct ParameterInfo {
  enum class Domain : u8 { kAny, kPositive, kNotNegative, kDuration, kFlag, kInitialValue };

  std::string_view name;
  double standard;
  Domain domain = Domain::kAny;
  std::string_view follows = {};  // a parameter that serves as the default instead
};

template <std::size_t Count, class... More>
constexpr auto withParameters(const std::array<ParameterInfo, Count>& base, More... more) {
  return std::apply([=](auto... each) { return std::array{each..., more...}; }, base);
}

// `name` must be as `relation` says to `other`, and is not.
struct ParameterFault {
  std::string_view name;
  std::string_view relation;
  std::string_view other;
};

// The members that a model need not define.
struct NeuronDefaults {
  using Domain = ParameterInfo::Domain;

  static constexpr std::string_view kSynapse{};
  static constexpr u32 kChannels = 1;
  static constexpr int kVariables = 0;
  // A continuous neuron has a voltage and a constant `noise`, and its step t integrates from t - dt to t.
  static constexpr bool kContinuous = false;
  static constexpr bool kTakesInputFirst = false;
  // The names of the first variables, which can be recorded. The voltage comes first.
  static constexpr std::array<std::string_view, 0> kReadings{};

  // Whether this form of the model can serve a population, of which `facts` knows `equal`, `anySet` and `records`.
  static bool suits(const auto& /*facts*/) { return true; }
  static std::optional<ParameterFault> check(const auto& /*given*/) { return std::nullopt; }
  static NeuronState initial(const auto& /*given*/) { return {}; }

  // What to add to variable 0 for the voltage.
  RANVIER_HD static double voltageOffset(const auto& /*constants*/) { return 0; }
};

inline std::optional<ParameterFault> requireBelow(const auto& given, std::string_view name, std::string_view other) {
  return given(name) < given(other) ? std::nullopt : std::optional(ParameterFault{name, "below", other});
}

inline i32 waitAfterSpike(double refractory, double dt) {
  return static_cast<i32>(math::roundToSteps(refractory, dt)) + 1;
}

RANVIER_HD inline void countDown(NeuronState& state) { state.wait = state.wait > 1 ? state.wait - 1 : 0; }

// Sets the voltage, which is variable 0, unless the neuron is refractory.
RANVIER_HD inline void moveVoltage(NeuronState& state, double voltage) {
  state.variables[0] = state.wait == 0 ? voltage : state.variables[0];
}

// Before these steps, values that have decayed to nearly nothing become zero: denormals are slow on a CPU.
RANVIER_HD inline bool flushesBefore(Step step) { return step % 256 == 255; }

// One step up to the threshold test. True means that the neuron fires, or that its state is NaN.
template <class Model>
RANVIER_HD bool stepNeuron(const typename Model::Constants& constants, NeuronState& state, const NeuronInput& input,
                           bool firstStep) {
  if constexpr (Model::kTakesInputFirst) {
    Model::receive(constants, state, input);
    Model::advance(constants, state, input);
  } else {
    if (!firstStep) Model::advance(constants, state, input);
    Model::receive(constants, state, input);
  }
  if constexpr (Model::kContinuous) moveVoltage(state, state.variables[0] + input.jump);
  return Model::crosses(constants, state, input);
}

template <class Model>
RANVIER_HD bool isBroken(const NeuronState& state) {
  bool broken = false;
  for (int v = 0; v < Model::kVariables; ++v) broken = broken || std::isnan(state.variables[v]);
  return broken;
}

}  // namespace ranvier::kernels
