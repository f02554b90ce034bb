// Finds a scale for a connectome's weights at which activity is lively but calm.
#pragma once

#include "ranvier/simulation.hpp"

namespace ranvier::import {

struct Calibration {
  double scale = 1;
  double rate = 0;        // Hz, at that scale
  std::size_t cells = 0;  // that were simulated: all, or a sample of many
  double seconds = 0;
  Device device = Device::kCpu;
};

// For one population with one projection, under a drive.
Calibration calibrate(const Network& network, const SimulationOptions& options);

}  // namespace ranvier::import
