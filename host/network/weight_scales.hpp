// Chooses for each population the power of ten that turns the weights into it into whole numbers.
#pragma once

#include <optional>
#include <vector>

#include "common/plan.hpp"
#include "network/place.hpp"

namespace ranvier {

// A stored weight is within this share of the given one.
inline constexpr double kWeightTolerance = 1e-4;

class WeightScales {
 public:
  explicit WeightScales(std::size_t populations) : needs_(populations) {}

  // Each returns true if the weight asks for a finer scale than all before; `blame` should then say where it stands.
  bool admit(kernels::u32 population, double weight);
  bool admitDrawn(kernels::u32 population, double tolerance);
  void blame(kernels::u32 population, const Place& place) { needs_[population].finest = place; }

  // For single weights, where making the place costs nothing.
  void admit(kernels::u32 population, double weight, const Place& place) {
    if (admit(population, weight)) blame(population, place);
  }

  // Allows for this much more input to one neuron in one step, signs aside.
  void addLoad(kernels::u32 population, double load, const Place& place);

  // Sets the populations' scales and the width of sums.
  void settle(kernels::Plan& plan) const;

 private:
  struct Needs {
    int decimals = 0;       // that keep the promise
    int exactDecimals = 0;  // that keep every given digit
    double load = 0;
    double largestLoad = 0;
    std::optional<Place> finest;
    std::optional<Place> heaviest;
  };

  std::vector<Needs> needs_;
};

}  // namespace ranvier
