// Synapses whose strength changes. Delays are axonal: a synapse sees a spike when it arrives.
#pragma once

#include "model/math.hpp"

namespace ranvier::kernels {

// Pair-based STDP. Each side keeps a trace of its spikes, and a spike of the other side changes a value by
// (constant + slope × value) × trace. That covers the additive rule (Song et al. 2000) and the multiplicative one
// (Rubin et al. 2001), whose value is the weight, and Izhikevich's (2006), whose value is a change still to be made.
struct StdpRule {
  struct Change {
    float constant = 0;
    float slope = 0;
  };

  Change potentiation;
  Change depression;
  float leastValue = 0;
  float mostValue = 0;
  float traceKept = 1;  // 0 if only the nearest spike counts

  bool deferred = false;
  float drift = 0;
  float retention = 0;
  float leastWeight = 0;
  float mostWeight = 0;
  bool frozen = false;

  // Traces go on, and changes that are still to be made wait.
  void freeze() {
    potentiation = depression = {};
    frozen = true;
  }

  RANVIER_HD float bump(float trace) const { return trace * traceKept + 1; }
  RANVIER_HD float atTargetSpike(float value, float sourceTrace) const {
    return apply(potentiation, value, sourceTrace);
  }
  RANVIER_HD float atArrival(float value, float targetTrace) const { return apply(depression, value, targetTrace); }

  // For a deferred rule, once in each interval.
  RANVIER_HD void commit(float& weight, float& change) const {
    if (frozen) return;
    weight = clamp(weight + drift + change, leastWeight, mostWeight);
    change = flushTiny(change * retention);
  }

  RANVIER_HD static float flushTiny(float x) { return std::fabs(x) < 1e-15F ? 0 : x; }

 private:
  RANVIER_HD static float clamp(float x, float least, float most) {
    x = x > least ? x : least;
    return x < most ? x : most;
  }

  RANVIER_HD float apply(Change change, float value, float trace) const {
    return clamp(value + (change.constant + change.slope * value) * trace, leastValue, mostValue);
  }
};

// Short-term depression and facilitation (Tsodyks and Markram 1997; Fuhrmann et al. 2002), as NEST's tsodyks2_synapse.
struct ShortTermRule {
  struct State {
    double used = 0;  // by the last spike
    double resources = 1;
    Step lastArrival = 0;

    bool operator==(const State&) const = default;
  };

  double release = 0;
  double recoveryRate = 0;  // for each step
  double fadingRate = 0;    // of facilitation

  // Returns the share of the weight that this spike delivers.
  RANVIER_HD double arrive(State& state, Step step) const {
    const auto elapsed = static_cast<double>(step - state.lastArrival);
    state.resources = 1 + (state.resources - state.resources * state.used - 1) * math::exp(-elapsed * recoveryRate);
    state.used = release + state.used * (1 - release) * math::exp(-elapsed * fadingRate);
    state.lastArrival = step;
    return state.resources * state.used;
  }
};

}  // namespace ranvier::kernels
