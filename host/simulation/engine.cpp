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

}  // namespace

void checkNetwork(const Network& network, const SimulationOptions& options) {
  const u64 limit = hostMemoryLimit(options);
  withinMemory(limit, [&] { makeBlueprint(network, limit); });
}

Engine startTrial(std::shared_ptr<const BuiltNetwork> built, u32 number) {
  if (number >= kMostTrials) throw InputError(fmt::format("trials are numbered from 0 to {}", kMostTrials - 1));
  const Blueprint& blueprint = *built->blueprint;
  return withinMemory(built->budget->limit(), [&] {
    Engine engine{built, number, Lease(*built->budget, built->device == Device::kGpu ? 0 : stateBytes(blueprint)), {}};
    engine.trial =
        number == 0 ? built->circuit->start(blueprint.initial) : built->circuit->start(initialState(blueprint, number));
    return engine;
  });
}

Engine startEngine(const Network& network, const SimulationOptions& options,
                   std::shared_ptr<const BuiltNetwork> earlier) {
  const u64 hostLimit = hostMemoryLimit(options);
  const auto blueprint =
      withinMemory(hostLimit, [&] { return std::make_shared<const Blueprint>(makeBlueprint(network, hostLimit)); });
  const Plan& plan = blueprint->plan;
  const auto start = [&](BuiltNetwork built, const auto& makeCircuit) {
    built.circuit = withinMemory(built.budget->limit(), [&] { return makeCircuit(*built.budget); });
    Engine engine = startTrial(std::make_shared<const BuiltNetwork>(std::move(built)), network.experiment.firstTrial);
    engine.builtConnections = !engine.built->base;
    return engine;
  };

  if (earlier && earlier->base) earlier = earlier->base;
  if (earlier && haveSameConnections(earlier->blueprint->plan, plan)) {
    return start({blueprint, earlier->device, earlier->description, earlier->budget, earlier, {}},
                 [&](MemoryBudget& /*budget*/) { return earlier->circuit->reuseFor(plan); });
  }
  earlier.reset();

  std::optional<double> duration = network.duration;
  if (duration) *duration *= network.experiment.trials.value_or(1);
  const JobEstimate job{cpu::usefulThreads(plan, hostLimit), plan.neuronCount,
                        [&](u32 threads) { return gpuShouldWin(plan, threads, duration); }};
  return onChosenDevice(options, job, [&](const DeviceChoice& choice) {
    return start(
        {blueprint, choice.device, choice.description, std::make_shared<MemoryBudget>(choice.memoryLimit), {}, {}},
        [&](MemoryBudget& budget) { return build(plan, budget, choice); });
  });
}

}  // namespace ranvier
