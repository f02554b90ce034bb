// A network that has been checked and made discrete: the back ends' plan, and what the host keeps to itself.
#pragma once

#include <functional>
#include <tuple>
#include <vector>

#include "checkpoint/facts.hpp"
#include "common/trial_state.hpp"
#include "network/directory.hpp"
#include "ranvier/simulation.hpp"

namespace ranvier {

// A stimulus whose events the host lists.
struct TimedStimulus {
  struct Event {
    kernels::Step offset;  // from the start of each repetition
    kernels::u32 place;    // in `neurons`, or kNoNeuron for all of them

    auto operator<=>(const Event&) const = default;
  };

  // Events at random in each step, among a list of which `neurons` is the part from `first` on.
  struct Picks {
    kernels::u32 count = 0;
    kernels::u32 first = 0;
    kernels::u32 among = 0;
    kernels::RandomKey key;
  };

  kernels::Schedule schedule;
  std::vector<kernels::u32> neurons;
  kernels::Effect effect = kernels::Effect::kForce;
  std::vector<kernels::i64> weights;  // one, or one for each neuron
  std::vector<Event> events;          // ascending
  Picks picks;
};

struct CurrentStimulus {
  kernels::Schedule schedule;  // of the steps that feel it
  std::vector<kernels::u32> neurons;
  std::vector<double> amplitudes;        // one, or one for each neuron; or, with offsets, one for each of those
  std::vector<kernels::Step> offsets{};  // into each repetition, ascending from 0
};

// What every rank knows of a projection with plasticity, whether or not it has any of its synapses.
struct PlasticProjection {
  kernels::Range from;                // covers the sources
  std::vector<kernels::u32> targets;  // populations
  bool learns = false;
};

struct Blueprint {
  Directory directory;
  kernels::Plan plan{};
  kernels::TrialState initial{};                                                              // of trial 0
  std::vector<std::function<void(kernels::u32, const kernels::NeuronView&)>> initialDraws{};  // for any trial
  std::vector<std::shared_ptr<const ConnectionRows>> rows{};  // into which the plan points
  ExperimentCells cells{};
  std::vector<TimedStimulus> timed{};
  std::vector<CurrentStimulus> currents{};
  bool recordsSpikes = true;
  kernels::Step probeInterval = 1;
  kernels::u64 raisedDelays = 0;         // among those drawn for tables
  kernels::u64 raisedPlasticDelays = 0;  // into the owned neurons
  double expectedPlastic = 0;            // synapses into them
  std::map<std::size_t, PlasticProjection> plasticProjections{};
  Facts facts{};
};

// What tells the dynamic connections of a pathway apart, and orders them.
inline auto identityOf(const kernels::Connection& c) { return std::tuple(c.pre, c.post, c.delay); }

// The variables that can be recorded.
std::span<const std::string_view> readingsOf(const kernels::PopulationPlan& population);

// The keys that a population of any model can have in a model file.
const std::vector<std::string>& populationKeys();

// Whether a parameter is true or false, rather than a number.
bool isFlag(std::string_view key);

// What the host holds at most: for a neuron the plan's tables, the first state, and a back end's copy of that; for a
// plastic synapse a weight, its change and its target in both states, and a connection while it is sorted.
inline constexpr kernels::u64 kBytesForEachNeuron = 100;
inline constexpr kernels::u64 kBytesForEachPlasticSynapse = 20 + sizeof(kernels::Connection);

// Which part of a network a process builds. If there are fewer neurons than ranks, each has them all.
struct Portion {
  kernels::u32 rank = 0;
  kernels::u32 ranks = 1;
  bool sketch = false;  // good for an estimate alone: no plastic synapse is drawn
};

// Throws InputError, or BudgetExceeded before it would allocate more than `memoryLimit` for the neurons.
Blueprint makeBlueprint(const Network& network, kernels::u64 memoryLimit = ~kernels::u64{0}, Portion portion = {});

// The synapses of a projection into one population, or null if this process has none.
const kernels::PlasticPlan* findPlastic(const kernels::Plan& plan, std::size_t projection, kernels::u32 target);

kernels::TrialState initialState(const Blueprint& blueprint, kernels::u32 trial);

}  // namespace ranvier
