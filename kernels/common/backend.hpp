// What the host asks of a back end. A Circuit holds what never changes; any number of Trials run over it. Both concern
// only the neurons that the plan owns: what they say of the others means nothing.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "common/memory_budget.hpp"
#include "common/trial_state.hpp"

namespace ranvier::kernels {

// Something that the host does to one neuron in one step, or a current that it sets for neighbours in one population.
struct InputEvent {
  enum class Kind : u8 { kForce, kAddWeight, kKick, kSetCurrent };  // begins as Effect does

  Step step = 0;
  u32 neuron = 0;
  Kind kind = Kind::kForce;
  u16 count = 1;
  i64 weight = 0;
  double current = 0;

  RANVIER_HD Range neurons() const { return {neuron, neuron + count}; }
};

struct Batch {
  Step steps = 0;
  std::span<const InputEvent> events;  // by step; currents set for one neuron in one step are equal
  bool recordSpikes = true;
  Step probeInterval = 1;  // probes are read in the steps that are multiples of this

  // How many of the steps from `first` up to, but without, `end` read the probes.
  RANVIER_HD static Step samplesBetween(Step first, Step end, Step interval) {
    return divideRoundingUp(end, interval) - divideRoundingUp(first, interval);
  }
};

struct Failure {
  enum class Kind : u8 { kNotANumber, kOutOfMemory };

  Step step = 0;
  Kind kind = Kind::kNotANumber;
  u32 neuron = 0;

  auto operator<=>(const Failure&) const = default;
};

// What a batch produced. After a failure it holds the steps before the one that failed.
struct BatchOutput {
  std::vector<SpikeEvent> spikes;  // ascending
  std::vector<double> readings;    // [sample][probe]
  std::optional<Failure> failure;
};

class Trial {
 public:
  virtual ~Trial() = default;

  // Fills `output`, which comes empty. After a failure the trial can be read, but not advanced.
  virtual void advance(const Batch& batch, BatchOutput& output) = 0;

  // Where the plan does not own all neurons, no batch is longer than Plan::stepsApart, and this follows each. It gets
  // the spikes of all processes in the steps from `first` on, ascending.
  virtual void hear(Step first, std::span<const SpikeEvent> spikes) = 0;

  virtual Step step() const = 0;
  virtual u64 synapticEvents() const = 0;
  virtual HostNeurons neurons() const = 0;
  virtual std::vector<SpikeEvent> recentSpikes() const = 0;
  virtual u64 countDynamic(u32 pathway) const = 0;

  // The living connections from some of a pathway's sources, by pre, post and delay.
  std::vector<Connection> dynamic(u32 pathway, Range sources) const;

  HostPlastic plastic() const;
  TrialState save() const;

 protected:
  Trial(const Plan& plan, u32 trial) : plan_(plan), trial_(trial) {}

  // The same in any order.
  virtual void appendDynamic(u32 pathway, Range sources, std::vector<Connection>& connections) const = 0;

  // Its synapses need not have caught up.
  virtual HostPlastic copyPlastic() const = 0;

  const Plan& plan_;
  u32 trial_;
};

// Bytes that a back end expects to hold, apart from the state of neurons and synapses, and from what is learnt.
struct MemoryNeeds {
  double connections = 0;
  double trial = 0;
};

struct WiringCounts {
  u64 connections = 0;
  u64 raisedDelays = 0;
};

// The plan and the budget must outlive a circuit, and the circuit its trials.
class Circuit {
 public:
  virtual ~Circuit() = default;

  virtual WiringCounts counts() const = 0;
  virtual std::unique_ptr<Trial> start(const TrialState& state) const = 0;

  // A circuit for another plan with the same connections, which it shares with this one. This one must outlive it.
  virtual std::unique_ptr<Circuit> reuseFor(const Plan& plan) const = 0;
};

}  // namespace ranvier::kernels
