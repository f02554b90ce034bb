#include "ranvier/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <exception>

#include "simulation/clock.hpp"
#include "simulation/engine.hpp"
#include "simulation/input_scheduler.hpp"
#include "simulation/machine.hpp"

namespace ranvier {
namespace {

using namespace kernels;
using WallClock = std::chrono::steady_clock;

double secondsSince(WallClock::time_point start) {
  return std::chrono::duration<double>(WallClock::now() - start).count();
}

const Origin kNoOrigin;

}  // namespace

class Simulation::Implementation {
 public:
  // `started` makes the engine, and is timed.
  explicit Implementation(const std::function<Engine()>& started, WallClock::time_point begun = WallClock::now())
      : engine(started()),
        built(*engine.built),
        blueprint(*built.blueprint),
        plan(blueprint.plan),
        clock(plan.dt),
        inputs(blueprint, engine.trialNumber),
        buildSeconds(secondsSince(begun)),
        recordsSpikes_(blueprint.recordsSpikes),
        recordedCounts_(plan.populations.size()) {}

  void advance(Step steps, const std::function<bool()>& proceed) {
    if (failure_) std::rethrow_exception(failure_);
    if (steps < 0 || steps > kMostSteps - engine.trial->step()) {
      throw InputError(fmt::format("cannot run {} steps: a simulation has from 0 to 2^40 in all", steps));
    }
    while (steps > 0) {
      steps -= runBatch(std::min(batchSteps_, steps));
      if (proceed && !proceed()) return;
    }
  }

  u32 neuronOf(std::string_view population, const Neuron& neuron, const Place& place) const {
    const u32 index = blueprint.directory.population(population, place);
    return plan.populations[index].neurons.begin + blueprint.directory.index(index, neuron, place);
  }

  Spike locate(Step step, u32 neuron) const {
    const u32 population = plan.populationIndex[neuron];
    return {clock.ms(step), population, neuron - plan.populations[population].neurons.begin};
  }

  // A removed cell is cut off from all others, so it is enough to drop its spikes here.
  bool isRemoved(u32 neuron) const { return !plan.silence.empty() && (plan.silence[neuron] & kNoInput) != 0; }

  Vector<u64> spikeCounts() const {
    Vector<u64> counts = engine.trial->neurons().spikeCounts;
    for (const Cell cell : blueprint.cells.removed) {
      counts[plan.populations[cell.population].neurons.begin + cell.neuron] = 0;
    }
    return counts;
  }

  std::vector<u64> spikesByPopulation() const {
    // A back end's own counts may include part of a step that failed.
    if (recordsSpikes_) return recordedCounts_;
    const Vector<u64> counts = spikeCounts();
    std::vector<u64> sums(plan.populations.size());
    for (u32 neuron = 0; neuron < plan.neuronCount; ++neuron) sums[plan.populationIndex[neuron]] += counts[neuron];
    return sums;
  }

  Engine engine;
  const BuiltNetwork& built;
  const Blueprint& blueprint;
  const Plan& plan;
  Clock clock;
  InputScheduler inputs;
  double buildSeconds;
  double runSeconds = 0;
  std::vector<Spike> spikes;
  std::vector<Sample> samples;

 private:
  static constexpr double kBatchSeconds = 0.05;

  // Returns how many of the steps it ran.
  Step runBatch(Step wanted) {
    const WallClock::time_point begun = WallClock::now();
    const Step first = engine.trial->step();
    const Step steps = inputs.prepare(first, wanted);
    output_.spikes.clear();
    output_.readings.clear();
    engine.trial->advance({steps, inputs.events(), recordsSpikes_, blueprint.probeInterval}, output_);
    record(first);
    const double seconds = secondsSince(begun);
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
  Step batchStepsNear(Step wanted) const {
    const bool onGpu = built.device == Device::kGpu;
    const u64 inStep = (recordsSpikes_ ? plan.neuronCount : 0) + plan.probes.size();
    const u64 longest = std::clamp<u64>((onGpu ? 1 << 24 : 1 << 21) / std::max<u64>(inStep, 1), 1, 1 << 14);
    // A launch has a price, and no GPU takes long over this much work.
    const double shortest = onGpu ? std::clamp(0x1p28 / plan.workInStep(), 1.0, 1024.0) : 1;
    return std::min(std::max(wanted, static_cast<Step>(shortest)), static_cast<Step>(longest));
  }

  void record(Step first) {
    for (const SpikeEvent spike : output_.spikes) {
      if (isRemoved(spike.neuron)) continue;
      spikes.push_back(locate(spike.step, spike.neuron));
      ++recordedCounts_[spikes.back().population];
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

  std::exception_ptr explain(const Failure& failure) const {
    const Directory& directory = blueprint.directory;
    const Spike where = locate(failure.step, failure.neuron);
    if (failure.kind == Failure::Kind::kNotANumber) {
      return std::make_exception_ptr(StateError(
          fmt::format("at {} ms the state of neuron {} of population {} became NaN", where.time,
                      directory.nameOf(where.population, where.neuron), inQuotes(directory.nameOf(where.population)))));
    }

    std::string message = fmt::format("at {} ms the run needed more memory than it can have (the limit is {})",
                                      where.time, formatBytes(static_cast<double>(built.budget->limit())));
    std::vector<u64> counts(plan.pathways.size());
    for (u32 pathway = 0; pathway < plan.pathways.size(); ++pathway) {
      counts[pathway] = engine.trial->countDynamic(pathway);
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

  bool recordsSpikes_;
  std::vector<u64> recordedCounts_;
  Step batchSteps_ = batchStepsNear(1);
  BatchOutput output_;
  std::exception_ptr failure_;
};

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
  const Place place = Place(kNoOrigin, "run").at("duration");
  implementation_->advance(duration == 0 ? 0 : place.someSteps(duration, implementation_->plan.dt), proceed);
}

void Simulation::fire(std::string_view population, const Neuron& neuron) {
  implementation_->inputs.force(implementation_->neuronOf(population, neuron, {kNoOrigin, "fire"}));
}

void Simulation::setCurrent(std::string_view population, const Neuron& neuron, double current) {
  const Place place = Place(kNoOrigin, "setCurrent").at("current");
  implementation_->inputs.setCurrent(implementation_->neuronOf(population, neuron, place), place.finite(current));
}

double Simulation::time() const { return implementation_->clock.ms(implementation_->engine.trial->step()); }

std::vector<Spike> Simulation::takeSpikes() { return std::exchange(implementation_->spikes, {}); }

std::vector<Sample> Simulation::takeSamples() { return std::exchange(implementation_->samples, {}); }

std::vector<double> Simulation::voltages(std::string_view population) const {
  const Implementation& self = *implementation_;
  const Place place(kNoOrigin, "voltages");
  const PopulationPlan& own = self.plan.populations[self.blueprint.directory.population(population, place)];
  if (!hasVoltage(own)) place.fail(fmt::format("the neurons of {} have no voltage", inQuotes(population)));
  HostNeurons neurons = self.engine.trial->neurons();
  const PlanView view = self.plan.view();
  std::vector<double> values;
  for (u32 neuron = own.neurons.begin; neuron < own.neurons.end; ++neuron) {
    values.push_back(readProbe(view, neurons.view(), {neuron, 0}));
  }
  return values;
}

std::vector<std::uint64_t> Simulation::spikeCounts(std::string_view population) const {
  return spikeCounts()[implementation_->blueprint.directory.population(population, {kNoOrigin, "spikeCounts"})];
}

std::vector<std::vector<std::uint64_t>> Simulation::spikeCounts() const {
  const Vector<u64> counts = implementation_->spikeCounts();
  std::vector<std::vector<u64>> all;
  for (const PopulationPlan& own : implementation_->plan.populations) {
    all.emplace_back(counts.begin() + own.neurons.begin, counts.begin() + own.neurons.end);
  }
  return all;
}

std::vector<DynamicConnection> Simulation::connections(std::size_t pathway) const {
  std::vector<DynamicConnection> all;
  connections(pathway,
              [&](std::span<const DynamicConnection> piece) { all.insert(all.end(), piece.begin(), piece.end()); });
  return all;
}

void Simulation::connections(std::size_t pathway,
                             const std::function<void(std::span<const DynamicConnection>)>& visit) const {
  const Implementation& self = *implementation_;
  if (pathway >= self.plan.pathways.size()) {
    throw InputError(fmt::format("there is no pathway {}: the network has {}", pathway, self.plan.pathways.size()));
  }
  const PathwayPlan& plan = self.plan.pathways[pathway];
  const double scale = self.plan.view().populationOf(plan.to.begin).scale;
  const u64 pieceSize = device() == Device::kGpu ? 1 << 18 : 1 << 13;  // worth a launch, or within the cache
  const u64 pieces = self.engine.trial->countDynamic(static_cast<u32>(pathway)) / pieceSize + 1;
  const auto width = static_cast<u32>(divideRoundingUp<u64>(plan.from.size(), pieces));
  std::vector<DynamicConnection> piece;
  for (u32 first = plan.from.begin; first < plan.from.end; first += width) {
    piece.clear();
    for (const Connection& c :
         self.engine.trial->dynamic(static_cast<u32>(pathway), plan.from.overlap({first, first + width}))) {
      piece.push_back({c.pre - plan.from.begin, c.post - plan.to.begin, self.clock.ms(c.delay),
                       static_cast<double>(c.weight * plan.unit) / scale});
    }
    visit(piece);
  }
}

std::vector<PlasticSynapse> Simulation::weights(std::size_t projection) const {
  std::vector<PlasticSynapse> all;
  weights(projection,
          [&](std::span<const PlasticSynapse> piece) { all.insert(all.end(), piece.begin(), piece.end()); });
  return all;
}

void Simulation::weights(std::size_t projection,
                         const std::function<void(std::span<const PlasticSynapse>)>& visit) const {
  const Implementation& self = *implementation_;
  const Plan& plan = self.plan;
  const Vector<float> weights = self.engine.trial->plastic().weights;
  std::vector<PlasticSynapse> piece;
  for (const PlasticPlan& own : plan.plastic) {
    if (own.projection != projection) continue;
    forEachSynapse(plan, own, [&](u64 row, u64 synapse) {
      const Spike pre = self.locate(plan.plasticRows[row].delay, plan.plasticRows[row].source);
      piece.push_back({pre.population, pre.neuron, plan.populationIndex[own.to.begin],
                       plan.plasticTargets[synapse] - own.to.begin, pre.time, weights[synapse]});
      if (synapse + 1 < plan.plasticRows[row + 1].first) return;
      visit(piece);
      piece.clear();
    });
  }
}

Statistics Simulation::statistics() const {
  const Implementation& self = *implementation_;
  const Trial& trial = *self.engine.trial;
  Statistics statistics{.neurons = self.plan.neuronCount,
                        .connections = self.built.circuit->counts().connections + self.plan.plasticTargets.size(),
                        .raisedDelays = self.built.circuit->counts().raisedDelays + self.blueprint.raisedDelays,
                        .synapticEvents = trial.synapticEvents(),
                        .peakBytes = self.built.budget->peak(),
                        .buildSeconds = self.buildSeconds,
                        .runSeconds = self.runSeconds,
                        .rates = {},
                        .builds = self.engine.builtConnections ? 1U : 0U};
  for (u32 pathway = 0; pathway < self.plan.pathways.size(); ++pathway) {
    statistics.dynamicConnections += trial.countDynamic(pathway);
  }
  for (u32 population = 0; const u64 spikes : self.spikesByPopulation()) {
    const double neuronMs = time() * self.plan.populations[population++].neurons.size();
    statistics.spikes += spikes;
    statistics.rates.push_back(neuronMs > 0 ? static_cast<double>(spikes) * 1000 / neuronMs : 0);
  }
  return statistics;
}

const ExperimentCells& Simulation::cells() const { return implementation_->blueprint.cells; }

std::size_t Simulation::waiting() const { return implementation_->spikes.size() + implementation_->samples.size(); }

Device Simulation::device() const { return implementation_->built.device; }

std::string Simulation::deviceDescription() const { return implementation_->built.description; }

std::string_view toString(Device device) {
  return std::array{"auto", "gpu", "cpu", "reference"}[static_cast<std::size_t>(device)];
}

std::string_view version() { return RANVIER_VERSION; }

}  // namespace ranvier
