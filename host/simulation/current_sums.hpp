// Sums the currents into each neuron, once for all neighbours that get the same.
#pragma once

#include <map>
#include <vector>

#include "common/backend.hpp"
#include "network/blueprint.hpp"

namespace ranvier {

// What the user has set, by neuron.
using FedCurrents = std::map<kernels::u32, double>;

class CurrentSums {
 public:
  explicit CurrentSums(std::span<const CurrentStimulus> stimuli);

  // Both append the events that set the currents of some neurons to what they are in `step`.
  void setOne(kernels::u32 neuron, const FedCurrents& fed, kernels::Step step,
              std::vector<kernels::InputEvent>& events) const;
  void setAllOf(std::span<const kernels::u32> stimuli, const FedCurrents& fed, kernels::Step step,
                std::vector<kernels::InputEvent>& events);

 private:
  struct Term {
    kernels::u32 run;
    kernels::u32 stimulus;
    kernels::u32 place;  // of the run's first neuron in the stimulus

    auto operator<=>(const Term&) const = default;
  };

  double sumOf(kernels::u32 run, double fed, kernels::Step step) const;
  void setRun(kernels::u32 run, const FedCurrents& fed, kernels::Step step,
              std::vector<kernels::InputEvent>& events) const;

  std::span<const CurrentStimulus> stimuli_;
  std::vector<kernels::u32> cuts_{0};              // where each run of such neighbours begins
  std::vector<Term> terms_;                        // ascending
  std::vector<std::vector<kernels::u32>> runsOf_;  // for each stimulus
  std::vector<kernels::u32> changing_;
};

}  // namespace ranvier
