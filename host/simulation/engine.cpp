#include "simulation/engine.hpp"

#include <fmt/format.h>

#include "cpu/cpu.hpp"
#include "cuda/gpu.hpp"
#include "reference/reference.hpp"
#include "simulation/device_choice.hpp"
#include "simulation/machine.hpp"

namespace ranvier {
namespace {

using namespace kernels;

// A step on a GPU takes some microseconds however small it is, and starting one takes a good part of a second.
bool gpuShouldWin(const Plan& plan, u32 threads, std::optional<double> duration) {
  constexpr double kNeuronUpdateSeconds = 1e-9;
  constexpr double kGpuStepSeconds = 1e-5;
  const double saved = plan.workInStep() * kNeuronUpdateSeconds / threads - kGpuStepSeconds;
  return saved > 0 && (!duration || saved * *duration / plan.dt > kGpuStartSeconds);
}

JobEstimate jobOf(const Network& network, const Plan& plan, u64 hostLimit) {
  std::optional<double> duration = network.duration;
  if (duration) *duration *= network.experiment.trials.value_or(1);
  return {cpu::usefulThreads(plan, hostLimit), plan.owned.size(),
          [&plan, duration](u32 threads) { return gpuShouldWin(plan, threads, duration); }};
}

MemoryNeeds needsOf(const Plan& plan, const DeviceChoice& choice) {
  if (choice.device == Device::kReference) return reference::needsOf(plan);
  if (choice.device == Device::kGpu) return gpu::needsOf(plan, {});
  return cpu::needsOf(plan, {choice.threads, choice.instructions});
}

std::unique_ptr<Circuit> build(const Plan& plan, MemoryBudget& budget, const DeviceChoice& choice) {
  if (choice.device == Device::kReference) return reference::build(plan, budget);
  if (choice.device == Device::kGpu) return gpu::build(plan, budget, {});
  return cpu::build(plan, budget, {choice.threads, choice.instructions});
}

// Turns what stops `work` into a MemoryError.
template <class Work>
auto withinMemory(u64 limit, Work work) {
  try {
    return work();
  } catch (const BudgetExceeded& exceeded) {
    throw MemoryError(fmt::format("the network needs at least {}, but the memory limit is {}",
                                  formatBytes(exceeded.needed), formatBytes(static_cast<double>(limit))));
  } catch (const std::bad_alloc&) {
    throw MemoryError("memory ran out while the network was being built");
  }
}

u64 stateBytes(const Blueprint& blueprint) {
  u64 bytes = std::span(blueprint.plan.plasticTargets).size_bytes();
  const auto count = [&](auto& /*unused*/, const auto& array) { bytes += std::span(array).size_bytes(); };
  HostNeurons().visit(blueprint.initial.neurons, count);
  HostPlastic().visit(blueprint.initial.plastic, count);
  return bytes;
}

Portion portionOf(const SimulationOptions& options, bool sketch) {
  const Peers peers(options.ranks);
  return {peers.rank(), peers.count(), sketch};
}

// `room` is for the sketch's neurons.
MemoryEstimate estimateOwn(const Network& network, const SimulationOptions& options, u64 room) {
  constexpr double kGpuBytesForEachPlasticSynapse = 12;
  const u64 hostLimit = hostMemoryLimit(options);
  const Blueprint sketch = makeBlueprint(network, room, portionOf(options, true));
  const DeviceChoice choice = chooseDevice(options, jobOf(network, sketch.plan, hostLimit));
  const MemoryNeeds needs = needsOf(sketch.plan, choice);
  const bool onGpu = choice.device == Device::kGpu;
  const u64 neuronBytes = onGpu ? stateBytes(sketch) : kBytesForEachNeuron * sketch.plan.neuronCount;
  return {needs.connections +
              sketch.expectedPlastic * (onGpu ? kGpuBytesForEachPlasticSynapse : kBytesForEachPlasticSynapse),
          needs.trial + static_cast<double>(neuronBytes), static_cast<double>(choice.memoryLimit), choice.description};
}

// If the first part does not fit, the error names what the whole would need.
Blueprint blueprintWithin(const Network& network, const SimulationOptions& options, u64 limit) {
  return withinMemory(limit, [&] {
    try {
      return makeBlueprint(network, limit, portionOf(options, false));
    } catch (const BudgetExceeded& exceeded) {
      throw BudgetExceeded(std::max(exceeded.needed, estimateOwn(network, options, limit).total()));
    }
  });
}

void countOverRanks(BuiltNetwork& built) {
  const Peers sharers = built.sharers();
  const Blueprint& blueprint = *built.blueprint;
  const WiringCounts counts = built.circuit->counts();
  built.stepsApart = sharers.least(blueprint.plan.stepsApart());
  built.connectionsByRank = sharers.fromEach<u64>(counts.connections + blueprint.plan.plasticTargets.size());
  built.connectionsByRank.resize(Peers(built.ranks).count());
  built.raisedDelays = blueprint.raisedDelays + sharers.sum(counts.raisedDelays + blueprint.raisedPlasticDelays);
}

}  // namespace

FrozenNetwork::FrozenNetwork(const BuiltNetwork& built) : plan(built.blueprint->plan) {
  for (PathwayPlan& pathway : plan.pathways) pathway.rule = {};
  for (PlasticPlan& plastic : plan.plastic) plastic.stdp.freeze();
  circuit = built.circuit->reuseFor(plan);
}

void Engine::replace(const TrialState& next, bool learning) {
  weightsRead = Vector<float>();
  trial = Peers(built->ranks).makeTogether([&] {
    return withinMemory(built->budget->limit(), [&] {
      if (learning || !built->blueprint->plan.learns()) return built->circuit->start(next);
      if (!frozen) frozen = std::make_shared<const FrozenNetwork>(*built);
      return frozen->circuit->start(next);
    });
  });
  trialNumber = next.trial;
  learns = learning;
}

MemoryEstimate estimateMemory(const Network& network, const SimulationOptions& options) {
  const Peers peers(options.ranks);
  const u64 room = std::max(hostMemoryLimit(options), hostMemoryLimit({.ranks = options.ranks}));
  MemoryEstimate estimate =
      peers.makeTogether([&] { return withinMemory(room, [&] { return estimateOwn(network, options, room); }); });
  const auto all = peers.fromEach(std::array{estimate.total(), estimate.connections, estimate.state});
  estimate.connections = std::ranges::max(all)[1];
  estimate.state = std::ranges::max(all)[2];
  estimate.limit = peers.least(estimate.limit);
  return estimate;
}

void checkNetwork(const Network& network, const SimulationOptions& options) {
  blueprintWithin(network, options, hostMemoryLimit(options));
}

Engine startTrial(std::shared_ptr<const BuiltNetwork> built, u32 number) {
  if (number >= kMostTrials) throw InputError(fmt::format("trials are numbered from 0 to {}", kMostTrials - 1));
  const Blueprint& blueprint = *built->blueprint;
  return Peers(built->ranks).makeTogether([&] {
    return withinMemory(built->budget->limit(), [&] {
      Engine engine{built, number, Lease(*built->budget, built->device == Device::kGpu ? 0 : stateBytes(blueprint))};
      engine.trial = number == 0 ? built->circuit->start(blueprint.initial)
                                 : built->circuit->start(initialState(blueprint, number));
      return engine;
    });
  });
}

Engine startEngine(const Network& network, const SimulationOptions& options,
                   std::shared_ptr<const BuiltNetwork> earlier) {
  const Peers peers(options.ranks);
  const u64 hostLimit = hostMemoryLimit(options);
  const auto blueprint = peers.makeTogether(
      [&] { return std::make_shared<const Blueprint>(blueprintWithin(network, options, hostLimit)); });
  const Plan& plan = blueprint->plan;
  const auto start = [&](BuiltNetwork built, const auto& makeCircuit) {
    built.circuit = peers.makeTogether(
        [&] { return withinMemory(built.budget->limit(), [&] { return makeCircuit(*built.budget); }); });
    countOverRanks(built);
    Engine engine = startTrial(std::make_shared<const BuiltNetwork>(std::move(built)), network.experiment.firstTrial);
    engine.builtConnections = !engine.built->base;
    return engine;
  };

  if (earlier && earlier->base) earlier = earlier->base;
  if (!peers.any(!earlier || !haveSameConnections(earlier->blueprint->plan, plan))) {
    return start({blueprint, earlier->device, earlier->description, earlier->budget, earlier, options.ranks},
                 [&](MemoryBudget& /*budget*/) { return earlier->circuit->reuseFor(plan); });
  }
  earlier.reset();

  return onChosenDevice(options, jobOf(network, plan, hostLimit), [&](const DeviceChoice& choice) {
    const auto budget = std::make_shared<MemoryBudget>(choice.memoryLimit);
    // No rank begins to build unless all can.
    peers.together([&] {
      const MemoryNeeds needs = needsOf(plan, choice);
      withinMemory(choice.memoryLimit, [&] {
        budget->require(needs.connections + needs.trial + static_cast<double>(stateBytes(*blueprint)));
      });
    });
    return start({blueprint, choice.device, choice.description, budget, {}, options.ranks},
                 [&](MemoryBudget& own) { return build(plan, own, choice); });
  });
}

}  // namespace ranvier
