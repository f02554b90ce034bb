// A network that has been checked and made discrete: the back ends' plan, and what the host keeps to itself.
#pragma once

#include <vector>

#include "common/trial_state.hpp"
#include "network/directory.hpp"

namespace ranvier {

// A stimulus that gives events at listed times.
struct TimedStimulus {
  struct Event {
    kernels::Step offset;  // from the start of each repetition
    kernels::u32 place;    // in `neurons`, or kNoNeuron for all of them

    auto operator<=>(const Event&) const = default;
  };

  kernels::Schedule schedule;
  std::vector<kernels::u32> neurons;
  std::vector<kernels::i64> weights;  // one, or one for each neuron; none if events force spikes
  std::vector<Event> events;          // ascending
};

struct CurrentStimulus {
  kernels::Schedule schedule;  // of the steps that feel it
  std::vector<kernels::u32> neurons;
  std::vector<double> amplitudes;  // one, or one for each neuron
};

struct Blueprint {
  Directory directory;
  kernels::Plan plan{};
  kernels::TrialState initial{};
  std::vector<TimedStimulus> timed{};
  std::vector<CurrentStimulus> currents{};
  kernels::Step probeInterval = 1;
  kernels::u64 raisedDelays = 0;  // among those drawn for tables
};

// The keys that a population of any model can have in a model file.
const std::vector<std::string>& populationKeys();

// Throws InputError, or BudgetExceeded before it would allocate more than `memoryLimit` for the neurons.
Blueprint makeBlueprint(const Network& network, kernels::u64 memoryLimit = ~kernels::u64{0}, kernels::u32 trial = 0);

}  // namespace ranvier
