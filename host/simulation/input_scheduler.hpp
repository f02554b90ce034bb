// Turns timed stimuli, currents and what the user feeds into the events of each batch.
#pragma once

#include <unordered_map>
#include <vector>

#include "common/backend.hpp"
#include "network/blueprint.hpp"

namespace ranvier {

class InputScheduler {
 public:
  explicit InputScheduler(const Blueprint& blueprint);

  // Both take effect in the first step of the next batch.
  void force(kernels::u32 neuron) { forced_.push_back(neuron); }
  void setCurrent(kernels::u32 neuron, double current);

  // The events of the steps from `first` up to, but without, `end`. They last until the next call.
  std::span<const kernels::InputEvent> events(kernels::Step first, kernels::Step end);

 private:
  struct CurrentShare {
    kernels::u32 neuron;
    kernels::u32 stimulus;
    double amplitude;
  };

  void addTimed(const TimedStimulus& stimulus, kernels::Step first, kernels::Step end);
  void addCurrent(kernels::u32 neuron, kernels::Step step);

  const Blueprint& blueprint_;
  std::vector<CurrentShare> shares_;  // by neuron, then stimulus, which fixes the order of their sum
  std::unordered_map<kernels::u32, double> fedCurrents_;
  std::vector<kernels::u32> changed_;
  std::vector<kernels::u32> forced_;
  std::vector<kernels::InputEvent> events_;
};

}  // namespace ranvier
