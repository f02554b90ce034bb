#include "simulation/engine.hpp"

#include <fmt/format.h>

#include "cpu/cpu.hpp"
#include "cuda/gpu.hpp"
#include "reference/reference.hpp"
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

Engine start(const Blueprint& blueprint, const DeviceChoice& choice) {
  Engine engine{choice.device, choice.description, std::make_unique<MemoryBudget>(choice.memoryLimit), {}, {}, {}};
  try {
    if (choice.device != Device::kGpu) {
      u64 bytes = std::span(blueprint.plan.plasticTargets).size_bytes();
      const auto count = [&](auto& /*unused*/, const auto& array) { bytes += std::span(array).size_bytes(); };
      HostNeurons().visit(blueprint.initial.neurons, count);
      HostPlastic().visit(blueprint.initial.plastic, count);
      engine.state = Lease(*engine.budget, bytes);
    }
    engine.circuit = build(blueprint.plan, *engine.budget, choice);
    engine.trial = engine.circuit->start(blueprint.initial);
  } catch (const std::bad_alloc& cause) {
    throwDoesNotFit(cause, choice.memoryLimit);
  }
  return engine;
}

}  // namespace

void throwDoesNotFit(const std::bad_alloc& cause, u64 limit) {
  const auto* exceeded = dynamic_cast<const BudgetExceeded*>(&cause);
  if (exceeded == nullptr) throw MemoryError("memory ran out while the network was being built");
  throw MemoryError(fmt::format("the network needs at least {}, but the memory limit is {}",
                                formatBytes(exceeded->needed), formatBytes(static_cast<double>(limit))));
}

Engine startEngine(const Blueprint& blueprint, std::optional<double> duration, const SimulationOptions& options) {
  const Plan& plan = blueprint.plan;
  const JobEstimate job{cpu::usefulThreads(plan, hostMemoryLimit(options)), plan.neuronCount,
                        [&](u32 threads) { return gpuShouldWin(plan, threads, duration); }};
  return onChosenDevice(options, job, [&](const DeviceChoice& choice) { return start(blueprint, choice); });
}

}  // namespace ranvier
