// Turns timed stimuli, currents and what the user feeds into the events of each batch.
#pragma once

#include <vector>

#include "simulation/current_sums.hpp"

namespace ranvier {

class InputScheduler {
 public:
  InputScheduler(const Blueprint& blueprint, kernels::u32 trial)
      : blueprint_(blueprint), trial_(trial), sums_(blueprint.currents) {}

  // Both take effect in the first step of the next batch.
  void force(kernels::u32 neuron) { forced_.push_back(neuron); }
  void setCurrent(kernels::u32 neuron, double current);

  // For a checkpoint: what has been fed. Reading throws Malformed, and then changes nothing.
  Bytes save() const;
  void restore(Record record, kernels::u32 trial);

  // Lists the events of the steps from `first` on, for at most `steps` and fewer if there would be too many.
  // Returns how many steps it covered.
  kernels::Step prepare(kernels::Step first, kernels::Step steps);
  std::span<const kernels::InputEvent> events() const { return events_; }

 private:
  bool tryToList(kernels::Step first, kernels::Step end);
  bool addTimed(const TimedStimulus& stimulus, kernels::Step first, kernels::Step end);
  bool addCurrents(kernels::Step first, kernels::Step end);
  bool hasRoom() const { return events_.size() <= mostEvents_; }

  const Blueprint& blueprint_;
  kernels::u32 trial_;
  CurrentSums sums_;
  FedCurrents fedCurrents_;
  std::vector<kernels::u32> fed_;  // the neurons whose fed current is new
  std::vector<kernels::u32> forced_;
  std::vector<kernels::InputEvent> events_;
  std::size_t mostEvents_ = 0;

  std::vector<std::pair<kernels::Step, kernels::u32>> changes_;  // of the stimuli with currents
  std::vector<kernels::u32> changing_;                           // those of one step
};

}  // namespace ranvier
