// The CUDA back end: one cooperative kernel runs many steps, and each block owns a slice of the neurons.
#pragma once

#include <string>

#include "common/backend.hpp"

namespace ranvier::kernels::gpu {

struct Status {
  bool usable = false;
  std::string description;  // the device's name, or why there is none
  u64 freeBytes = 0;
};

// Of the device that this thread uses.
Status probe();

// Makes it use the device of this number, counting round all that there are. Without any, it does nothing.
void useDevice(u32 number);

// The defaults choose from the network and the device. Tests and benchmarks force each path.
struct Options {
  enum class Ring : u8 { kAutomatic, kShared, kGlobal };

  u32 blocks = 0;
  Ring ring = Ring::kAutomatic;
};

MemoryNeeds needsOf(const Plan& plan, Options options);
std::unique_ptr<Circuit> build(const Plan& plan, MemoryBudget& budget, Options options);

}  // namespace ranvier::kernels::gpu
