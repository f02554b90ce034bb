#include "simulation/engine.hpp"

#include <fmt/format.h>

#include "cpu/cpu.hpp"
#include "cuda/gpu.hpp"
#include "reference/reference.hpp"
#include "simulation/machine.hpp"

namespace ranvier {
namespace {

using namespace kernels;

constexpr u32 kMostThreads = 1024;
constexpr std::array kInstructionSetNames{"baseline", "avx2", "avx512"};

u64 limitFor(const SimulationOptions& options, u64 available) {
  return options.memoryLimit > 0 ? options.memoryLimit : available / 5 * 4;
}

cpu::Options cpuOptions(const Plan& plan, const SimulationOptions& options) {
  if (options.threads > kMostThreads) throw InputError(fmt::format("at most {} threads can be used", kMostThreads));
  cpu::Options chosen{options.threads > 0 ? options.threads : cpu::usefulThreads(plan, hostMemoryLimit(options)),
                      cpu::bestInstructionSet()};
  if (options.simd == Simd::kAuto) return chosen;
  const auto wanted = static_cast<cpu::InstructionSet>(static_cast<int>(options.simd) - 1);
  if (wanted > chosen.instructions) {
    throw InputError(fmt::format("this processor has no {}", kInstructionSetNames[static_cast<int>(wanted)]));
  }
  chosen.instructions = wanted;
  return chosen;
}

// A step on a GPU takes some microseconds however small it is, and starting one takes a good part of a second.
bool gpuShouldWin(const Plan& plan, u32 threads, std::optional<double> duration) {
  constexpr double kNeuronUpdateSeconds = 1e-9;
  constexpr double kGpuStepSeconds = 1e-5;
  constexpr double kGpuStartSeconds = 0.5;
  const double saved = plan.workInStep() * kNeuronUpdateSeconds / threads - kGpuStepSeconds;
  return saved > 0 && (!duration || saved * *duration / plan.dt > kGpuStartSeconds);
}

template <class Build>
Engine start(const Blueprint& blueprint, Device device, std::string description, u64 limit, Build build) {
  Engine engine{device, std::move(description), std::make_unique<MemoryBudget>(limit), {}, {}, {}};
  try {
    if (device != Device::kGpu) {
      u64 bytes = std::span(blueprint.plan.plasticTargets).size_bytes();
      const auto count = [&](auto& /*unused*/, const auto& array) { bytes += std::span(array).size_bytes(); };
      HostNeurons().visit(blueprint.initial.neurons, count);
      HostPlastic().visit(blueprint.initial.plastic, count);
      engine.state = Lease(*engine.budget, bytes);
    }
    engine.circuit = build(*engine.budget);
    engine.trial = engine.circuit->start(blueprint.initial);
  } catch (const std::bad_alloc& cause) {
    throwDoesNotFit(cause, limit);
  }
  return engine;
}

}  // namespace

u64 hostMemoryLimit(const SimulationOptions& options) { return limitFor(options, availableHostBytes()); }

void throwDoesNotFit(const std::bad_alloc& cause, u64 limit) {
  const auto* exceeded = dynamic_cast<const BudgetExceeded*>(&cause);
  if (exceeded == nullptr) throw MemoryError("memory ran out while the network was being built");
  throw MemoryError(fmt::format("the network needs at least {}, but the memory limit is {}",
                                formatBytes(exceeded->needed), formatBytes(static_cast<double>(limit))));
}

Engine startEngine(const Blueprint& blueprint, std::optional<double> duration, const SimulationOptions& options) {
  const Plan& plan = blueprint.plan;
  const cpu::Options onCpu = cpuOptions(plan, options);
  if (options.device == Device::kReference) {
    return start(blueprint, Device::kReference, "reference", hostMemoryLimit(options),
                 [&](MemoryBudget& budget) { return reference::build(plan, budget); });
  }

  const bool mustUseGpu = options.device == Device::kGpu;
  if (mustUseGpu || (options.device == Device::kAuto && gpuShouldWin(plan, onCpu.threads, duration))) {
    const gpu::Status status = gpu::probe();
    if (mustUseGpu && !status.usable) throw InputError("there is no GPU to use: " + status.description);
    try {
      if (status.usable) {
        return start(blueprint, Device::kGpu, fmt::format("gpu ({})", status.description),
                     limitFor(options, status.freeBytes),
                     [&](MemoryBudget& budget) { return gpu::build(plan, budget, {}); });
      }
    } catch (const MemoryError&) {
      if (mustUseGpu) throw;  // or else the host may have the room
    }
  }

  const u32 threads = std::min(onCpu.threads, plan.neuronCount);
  return start(blueprint, Device::kCpu,
               fmt::format("cpu ({}, {} thread{})", kInstructionSetNames[static_cast<int>(onCpu.instructions)], threads,
                           threads == 1 ? "" : "s"),
               hostMemoryLimit(options), [&](MemoryBudget& budget) { return cpu::build(plan, budget, onCpu); });
}

}  // namespace ranvier
