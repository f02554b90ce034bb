// Chooses a back end, and builds and starts a network on it.
#pragma once

#include <memory>
#include <string>

#include "common/backend.hpp"
#include "network/blueprint.hpp"
#include "ranvier/simulation.hpp"
#include "simulation/device_choice.hpp"

namespace ranvier {

struct Engine {
  Device device = Device::kCpu;
  std::string description;
  std::unique_ptr<kernels::MemoryBudget> budget;
  kernels::Lease state;
  std::unique_ptr<kernels::Circuit> circuit;
  std::unique_ptr<kernels::Trial> trial;
};

// Turns what stopped the building of a network into a MemoryError.
[[noreturn]] void throwDoesNotFit(const std::bad_alloc& cause, std::uint64_t limit);

Engine startEngine(const Blueprint& blueprint, std::optional<double> duration, const SimulationOptions& options);

}  // namespace ranvier
