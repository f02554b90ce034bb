// What every back end does for Delayed Response Networks. All pointers in fits and queries are the host's.
#pragma once

#include <atomic>
#include <memory>
#include <span>

#include "common/memory_budget.hpp"
#include "model/drn/training.hpp"

namespace ranvier::kernels::drn {

// Lets another thread follow a training, and stop it between steps.
struct Watch {
  std::atomic<u64> steps = 0;  // of all fits
  std::atomic<bool> stop = false;
};

class Backend {
 public:
  virtual ~Backend() = default;

  // Takes each fit to its last step, or to step `until` if that comes first.
  virtual void train(std::span<Fit> fits, u32 until, Watch& watch) = 0;

  virtual void answer(std::span<const Query> queries) = 0;
};

// A measure of the time of one step, in multiplications.
inline double stepCost(const Fit& fit) {
  const Shape& shape = fit.model.shape;
  const double forward = 4.0 * fit.model.frequencyCount * shape.neurons() * (shape.inputs + 2) * fit.recipe.batch;
  return (fit.recipe.evolves ? 6 : 1.5) * forward + (10.0 * fit.model.frequencyCount + 50) * shape.delays();
}

// The samples and the budget must outlast a back end.
std::unique_ptr<Backend> referenceBackend(const Samples& samples);
std::unique_ptr<Backend> gpuBackend(const Samples& samples, MemoryBudget& budget);

}  // namespace ranvier::kernels::drn
