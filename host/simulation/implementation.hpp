// What a Simulation holds. simulation.cpp runs it, readings.cpp reads it, edits.cpp changes it, and saving.cpp keeps
// it.
#pragma once

#include <exception>

#include "base/stopwatch.hpp"
#include "simulation/clock.hpp"
#include "simulation/input_scheduler.hpp"
#include "simulation/shared_trial.hpp"

namespace ranvier {

// For the arguments of a call.
Place placeOfCall(std::string call);

class Simulation::Implementation {
 public:
  // `started` makes the engine, and is timed.
  explicit Implementation(const std::function<Engine()>& started, Stopwatch building = {});

  void advance(kernels::Step steps, const std::function<bool()>& proceed);

  // Throws again what stopped it, if anything has.
  void requireSound() const {
    if (failure_) std::rethrow_exception(failure_);
  }

  Spike locate(kernels::Step step, kernels::u32 neuron) const {
    const kernels::u32 population = plan.populationIndex[neuron];
    return {clock.ms(step), population, neuron - plan.populations[population].neurons.begin};
  }

  // Throws InputError if there is none.
  const kernels::PathwayPlan& pathwayAt(std::size_t index) const;

  // The records of a checkpoint. Every rank gets all of them, and needs all of them.
  static void save(const Simulation& simulation, const RecordSink& sink);
  // Throws Malformed. `finish` may throw too, as the last thing before anything changes.
  static void restore(Simulation& simulation, const RecordSource& source, const std::function<void()>& finish = {});
  // For `finish`, so that a restore needs no memory for two trials. If that fails, the simulation can only be
  // destroyed.
  static void dropTrial(Simulation& simulation) { simulation.implementation_->engine.trial.reset(); }
  static const Facts& factsOf(const Simulation& simulation) { return simulation.implementation_->blueprint.facts; }

  Engine engine;
  const BuiltNetwork& built;
  const Blueprint& blueprint;
  const kernels::Plan& plan;
  SharedTrial trial;
  Clock clock;
  InputScheduler inputs;
  double buildSeconds;
  double runSeconds = 0;
  std::vector<Spike> spikes;
  double spikesTakenAt = 0;
  std::vector<Sample> samples;
  std::vector<kernels::u64> recordedCounts;  // of each population's spikes

 private:
  kernels::Step runBatch(kernels::Step wanted);
  kernels::Step batchStepsNear(kernels::Step wanted) const;
  void record(kernels::Step first);
  std::exception_ptr explain(const kernels::Failure& failure) const;

  kernels::Step batchSteps_;
  kernels::BatchOutput output_;
  std::exception_ptr failure_;
};

}  // namespace ranvier
