// Turns the user's options into the device, threads, instruction set and memory that one job gets.
#pragma once

#include <functional>
#include <string>

#include "cpu/instruction_set.hpp"
#include "ranks/peers.hpp"
#include "ranvier/simulation.hpp"

namespace ranvier {

// What a job knows about itself.
struct JobEstimate {
  std::uint32_t usefulThreads = UINT32_MAX;  // taken unless the user names a number, and if that many are available
  std::uint32_t mostThreads = UINT32_MAX;    // beyond which threads would have nothing to do
  // Whether a GPU, its start included, would be faster than so many threads. Left empty, it would not.
  std::function<bool(std::uint32_t)> gpuShouldWin{};
};

struct DeviceChoice {
  Device device = Device::kCpu;  // never kAuto
  std::string description;       // such as "cpu (avx2, 4 threads)"
  std::uint32_t threads = 1;
  kernels::cpu::InstructionSet instructions = kernels::cpu::InstructionSet::kBaseline;
  std::uint64_t memoryLimit = 0;  // bytes, on that device
};

// About what it takes to start CUDA.
inline constexpr double kGpuStartSeconds = 0.5;

// Unless the options name them, these are an even share for each rank on this machine.
std::uint64_t hostMemoryLimit(const SimulationOptions& options);
std::uint32_t hostThreads(const SimulationOptions& options);

// Throws InputError if the options ask for what this machine lacks.
DeviceChoice chooseDevice(const SimulationOptions& options, const JobEstimate& job);

// Returns `run(choice)`. If a GPU that the user did not ask for has too little memory, the CPU gets the job.
template <class Run>
auto onChosenDevice(SimulationOptions options, const JobEstimate& job, Run run) {
  const Peers peers(options.ranks);
  const auto choose = [&] { return peers.makeTogether([&] { return chooseDevice(options, job); }); };
  DeviceChoice choice = choose();
  const auto attempt = [&] { return peers.makeTogether([&] { return run(choice); }); };
  try {
    return attempt();
  } catch (const MemoryError&) {
    if (!peers.any(choice.device == Device::kGpu) || options.device == Device::kGpu) throw;
  }
  options.device = Device::kCpu;
  choice = choose();
  return attempt();
}

}  // namespace ranvier
