#include "ranvier/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/options.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "simulation/implementation.hpp"
#include "simulation/machine.hpp"

namespace ranvier {
namespace {

using namespace kernels;

constexpr double kBatchSeconds = 0.05;

Step stepsOf(const char* call, const char* argument, double ms, double dt) {
  return ms == 0 ? 0 : placeOfCall(call).at(argument).someSteps(ms, dt);
}

}  // namespace

Place placeOfCall(std::string call) {
  static const Origin kNoOrigin;
  return {kNoOrigin, std::move(call)};
}

Simulation::Implementation::Implementation(const std::function<Engine()>& started, Stopwatch building)
    : engine(started()),
      built(*engine.built),
      blueprint(*built.blueprint),
      plan(blueprint.plan),
      trial(engine),
      clock(plan.dt),
      inputs(blueprint, engine.trialNumber),
      buildSeconds(building.seconds()),
      recordedCounts(plan.populations.size()),
      batchSteps_(batchStepsNear(1)) {}

void Simulation::Implementation::advance(Step steps, const std::function<bool()>& proceed) {
  requireSound();
  if (steps < 0 || steps > kMostSteps - trial.step()) {
    throw InputError(fmt::format("cannot run {} steps: a simulation has from 0 to 2^40 in all", steps));
  }
  const Peers peers(built.ranks);
  peers.together([&] {
    while (steps > 0) {
      steps -= runBatch(std::min(batchSteps_, steps));
      if (peers.any(proceed && !proceed())) return;
    }
  });
}

// Returns how many of the steps it ran.
Step Simulation::Implementation::runBatch(Step wanted) {
  engine.weightsRead = Vector<float>();
  const Stopwatch stepping;
  const Step first = trial.step();
  const Step steps = inputs.prepare(first, wanted);
  output_.spikes.clear();
  output_.readings.clear();
  output_.failure.reset();
  trial.advance({steps, inputs.events(), blueprint.recordsSpikes, blueprint.probeInterval}, output_);
  record(first);
  const double seconds = stepping.seconds();
  runSeconds += seconds;
  if (output_.failure) {
    failure_ = explain(*output_.failure);
    std::rethrow_exception(failure_);
  }
  if (wanted == batchSteps_) {
    batchSteps_ = steps < wanted ? steps : batchStepsNear(seconds < kBatchSeconds ? 2 * steps : steps / 2);
  }
  return steps;
}

// A batch is over soon enough for an interrupt, and its record stays small even if every neuron fires in every step.
Step Simulation::Implementation::batchStepsNear(Step wanted) const {
  const bool onGpu = built.device == Device::kGpu;
  const u64 inStep = (blueprint.recordsSpikes ? plan.neuronCount : 0) + plan.probes.size();
  const u64 longest = std::clamp<u64>((onGpu ? 1 << 24 : 1 << 21) / std::max<u64>(inStep, 1), 1, 1 << 14);
  // A launch has a price, and no GPU takes long over this much work.
  const double shortest = onGpu ? std::clamp(0x1p28 / plan.workInStep(), 1.0, 1024.0) : 1;
  const Step steps = std::min(std::max(wanted, static_cast<Step>(shortest)), static_cast<Step>(longest));
  return Peers(built.ranks).least(steps);
}

void Simulation::Implementation::record(Step first) {
  for (const SpikeEvent spike : output_.spikes) {
    // A removed cell is cut off from all others, so it is enough to drop its spikes here.
    if (!plan.silence.empty() && (plan.silence[spike.neuron] & kNoInput) != 0) continue;
    spikes.push_back(locate(spike.step, spike.neuron));
    ++recordedCounts[spikes.back().population];
  }
  const Step interval = blueprint.probeInterval;
  auto value = output_.readings.begin();
  for (Step step = divideRoundingUp(first, interval) * interval; value != output_.readings.end(); step += interval) {
    for (const Probe probe : plan.probes) {
      const Spike where = locate(step, probe.neuron);
      const std::string_view variable = readingsOf(plan.populations[where.population])[probe.reading];
      samples.push_back({where.time, where.population, where.neuron, variable, *value++});
    }
  }
}

std::exception_ptr Simulation::Implementation::explain(const Failure& failure) const {
  const Directory& directory = blueprint.directory;
  const Spike where = locate(failure.step, failure.neuron);
  if (failure.kind == Failure::Kind::kNotANumber) {
    return std::make_exception_ptr(StateError(fmt::format("at {} ms the state of neuron {} of population {} became NaN",
                                                          where.time, directory.nameOf(where.population, where.neuron),
                                                          inQuotes(directory.nameOf(where.population)))));
  }

  std::string message = fmt::format("at {} ms the run needed more memory than it can have (the limit is {})",
                                    where.time, formatBytes(static_cast<double>(built.budget->limit())));
  std::vector<u64> counts(plan.pathways.size());
  for (u32 pathway = 0; pathway < plan.pathways.size(); ++pathway) {
    counts[pathway] = trial.countDynamic(pathway);
  }
  if (const auto largest = std::ranges::max_element(counts); largest != counts.end() && *largest > 0) {
    const PathwayPlan& pathway = plan.pathways[static_cast<std::size_t>(largest - counts.begin())];
    message += fmt::format(
        ": the pathway from {} to {} has grown to {} connections. If it ran away, raise the threshold or weaken more",
        inQuotes(directory.nameOf(plan.populationIndex[pathway.from.begin])),
        inQuotes(directory.nameOf(plan.populationIndex[pathway.to.begin])), *largest);
  }
  return std::make_exception_ptr(MemoryError(message));
}

Simulation::Simulation(std::unique_ptr<Implementation> implementation) : implementation_(std::move(implementation)) {}

Simulation::Simulation(const Network& network, const SimulationOptions& options)
    : Simulation(std::make_unique<Implementation>([&] { return startEngine(network, options, nullptr); })) {}

Simulation::Simulation(const Network& network, const SimulationOptions& options, Simulation earlier)
    : Simulation(std::make_unique<Implementation>([&] {
        std::shared_ptr<const BuiltNetwork> built = earlier.implementation_->engine.built;
        earlier.implementation_.reset();
        return startEngine(network, options, std::move(built));
      })) {}

Simulation Simulation::trial(std::uint32_t number) const {
  return Simulation(
      std::make_unique<Implementation>([&] { return startTrial(implementation_->engine.built, number); }));
}

void Simulation::restart(std::uint32_t number) {
  const std::shared_ptr<const BuiltNetwork> built = implementation_->engine.built;
  implementation_.reset();
  implementation_ = std::make_unique<Implementation>([&] { return startTrial(built, number); });
}

Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

void Simulation::step(std::int64_t steps) { implementation_->advance(steps, {}); }

void Simulation::run(double duration) { run(duration, {}); }

void Simulation::run(double duration, const std::function<bool()>& proceed) {
  implementation_->advance(stepsOf("run", "duration", duration, implementation_->plan.dt), proceed);
}

bool Simulation::runUntil(double duration, const std::function<bool()>& condition, double every) {
  Implementation& self = *implementation_;
  const Step stride = std::max<Step>(stepsOf("runUntil", "every", every, self.plan.dt), 1);
  for (Step left = stepsOf("runUntil", "duration", duration, self.plan.dt); left > 0; left -= stride) {
    self.advance(std::min(stride, left), {});
    if (Peers(self.built.ranks).any(condition())) return true;
  }
  return false;
}

double Simulation::time() const { return implementation_->clock.ms(implementation_->trial.step()); }

std::vector<Spike> Simulation::takeSpikes() {
  implementation_->spikesTakenAt = time();
  return std::exchange(implementation_->spikes, {});
}

double Simulation::spikesTakenAt() const { return implementation_->spikesTakenAt; }

std::vector<Sample> Simulation::takeSamples() { return std::exchange(implementation_->samples, {}); }

const ExperimentCells& Simulation::cells() const { return implementation_->blueprint.cells; }

std::size_t Simulation::waiting() const { return implementation_->spikes.size() + implementation_->samples.size(); }

Device Simulation::device() const { return implementation_->built.device; }

std::string Simulation::deviceDescription() const { return implementation_->built.description; }

std::string_view toString(Device device) { return nameOfChoice(device, kDeviceNames); }

std::string_view version() { return RANVIER_VERSION; }

}  // namespace ranvier
