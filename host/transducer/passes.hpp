// Small jobs, such as reading a transducer, stay on the host.
#pragma once

#include "cpu/evolve/passes.hpp"
#include "reference/evolve/passes.hpp"
#include "simulation/device_choice.hpp"

namespace ranvier::recognisers {

inline kernels::evolve::HostPasses passesFor(const DeviceChoice& choice) {
  if (choice.device == Device::kReference) return kernels::reference::evolutionPasses();
  return kernels::cpu::evolutionPasses(choice.instructions);
}

// Asking for a GPU that is not there is still an error.
inline DeviceChoice chooseHost(SimulationOptions options) {
  if (chooseDevice(options, {}).device == Device::kGpu) options.device = Device::kCpu;
  return chooseDevice(options, {});
}

}  // namespace ranvier::recognisers
