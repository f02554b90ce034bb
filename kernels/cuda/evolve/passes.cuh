// Launches the passes of many orders together.
#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <vector>

#include "model/evolve/desk.hpp"

namespace ranvier::kernels::gpu {

// Orders of one kind are played by one kernel: there is one for each size of dense network and one for all others, each
// for generations and for checks.
inline u32 kindOf(const evolve::Order& order) {
  const u32 circuit = order.wiring.matrix.empty() ? 0 : order.wiring.neurons - evolve::kFewestDenseNeurons + 1;
  return 2 * circuit + (order.task == evolve::Task::kCheck ? 1 : 0);
}

inline constexpr u32 kKinds = 2 * (evolve::kMostDenseNeurons - evolve::kFewestDenseNeurons + 2);

// On the device.
struct DeviceOrders {
  const evolve::Desk* desks;  // by kind
  const u32* firstTiles;      // of each order, among those of all
};

class PassLauncher {
 public:
  PassLauncher();

  // With the host's copies of the round. Later work in the default stream waits for it.
  void launch(DeviceOrders round, std::span<const evolve::Desk> desks, std::span<const u32> firstTiles) const;

 private:
  // The kinds play side by side, since one alone seldom fills the device.
  std::vector<std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)>> streams_;
};

}  // namespace ranvier::kernels::gpu
