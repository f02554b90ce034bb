#include "simulation/device_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "base/options.hpp"
#include "base/text.hpp"
#include "cpu/threads.hpp"
#include "cuda/gpu.hpp"
#include "simulation/machine.hpp"

namespace ranvier {
namespace {

using namespace kernels;

u64 limitFor(const SimulationOptions& options, u64 available) {
  return options.memoryLimit > 0 ? options.memoryLimit : available / 5 * 4;
}

Ranks::Seat seatOf(const SimulationOptions& options) { return options.ranks ? options.ranks->seat() : Ranks::Seat(); }

u32 threadsFor(const SimulationOptions& options, const JobEstimate& job) {
  if (options.threads > kMostThreads) throw InputError(fmt::format("at most {} threads can be used", kMostThreads));
  const u32 wanted = options.threads > 0 ? options.threads : std::min(job.usefulThreads, hostThreads(options));
  return std::max(std::min(wanted, job.mostThreads), 1U);
}

cpu::InstructionSet instructionsFor(const SimulationOptions& options) {
  if (options.simd == Simd::kAuto) return cpu::bestInstructionSet();
  const auto wanted = static_cast<cpu::InstructionSet>(static_cast<int>(options.simd) - 1);
  if (wanted > cpu::bestInstructionSet()) {
    throw InputError(fmt::format("this processor has no {}", nameOfChoice(options.simd, kSimdNames)));
  }
  return wanted;
}

}  // namespace

u64 hostMemoryLimit(const SimulationOptions& options) {
  return limitFor(options, availableHostBytes() / seatOf(options).countOnMachine);
}

// A launcher that binds each rank to its cores has shared them out already.
u32 hostThreads(const SimulationOptions& options) {
  if (options.threads > 0) return options.threads;
  const u32 sharing = seatOf(options).countOnMachine;
  if (sharing == 1) return cpu::availableThreads();
  return std::clamp(std::thread::hardware_concurrency() / sharing, 1U, cpu::availableThreads());
}

DeviceChoice chooseDevice(const SimulationOptions& options, const JobEstimate& job) {
  const u32 threads = threadsFor(options, job);
  const cpu::InstructionSet instructions = instructionsFor(options);
  const Ranks::Seat seat = seatOf(options);
  const std::string ranks = seat.count > 1 ? fmt::format(" on each of {} ranks", seat.count) : "";
  if (options.device == Device::kReference) {
    return {Device::kReference, "reference" + ranks, 1, cpu::InstructionSet::kBaseline, hostMemoryLimit(options)};
  }

  const bool mustUseGpu = options.device == Device::kGpu;
  if (mustUseGpu || (options.device == Device::kAuto && job.gpuShouldWin && job.gpuShouldWin(threads))) {
    if (seat.countOnMachine > 1) gpu::useDevice(seat.rankOnMachine);
    const gpu::Status status = gpu::probe();
    if (status.usable) {
      return {Device::kGpu, fmt::format("gpu ({}){}", status.description, ranks), threads, instructions,
              limitFor(options, status.freeBytes)};
    }
    if (mustUseGpu) throw InputError("there is no GPU to use: " + status.description);
  }
  return {Device::kCpu,
          fmt::format("cpu ({}, {}){}", kSimdNames[1 + static_cast<std::size_t>(instructions)],
                      counted(threads, "thread"), ranks),
          threads, instructions, hostMemoryLimit(options)};
}

}  // namespace ranvier
