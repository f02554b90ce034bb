// How a network is spread over the device.
#pragma once

#include "common/synapse_layout.hpp"
#include "cuda/gpu.hpp"

namespace ranvier::kernels::gpu {

struct Geometry {
  Slicing blocks;  // of the owned neurons
  SynapseLayout layout;
  bool sharedRing = false;  // each block has its own ring of inputs, and rows are cut as the neurons are
  u32 threads = 0;
  u32 longestRound = 1;
  u32 sharedBytes = 0;  // for all but the arena
  u32 spareBytes = 0;   // which that may take

  u32 ringSteps() const { return layout.format.window + longestRound - 1; }
  MemoryNeeds needs(const Plan& plan) const;
};

Geometry chooseGeometry(const Plan& plan, Options options);

}  // namespace ranvier::kernels::gpu
