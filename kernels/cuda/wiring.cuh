// A network's fixed parts in device memory. Connections are drawn there.
#pragma once

#include "cuda/device_array.cuh"
#include "cuda/gpu.hpp"
#include "cuda/views.cuh"

namespace ranvier::kernels::gpu {

struct Geometry {
  u32 blocks = 1;
  u32 threads = kWarp;
  u32 sharedBytes = 0;  // 0 if the ring of inputs is in global memory
};

class Wiring {
 public:
  Wiring(const Plan& plan, MemoryBudget& budget, Options options);

  const CircuitView& view() const { return view_; }
  const Geometry& geometry() const { return geometry_; }
  WiringCounts counts() const { return counts_; }
  const std::vector<PathwayRows>& pathwayRows() const { return pathwayRows_; }  // and the end of the last

 private:
  SynapseLayout chooseLayout(Options options);
  void indexDrives();
  void indexPathways();
  void drawSynapses();
  void drawPermittedPairs();

  template <class T>
  T* allocate(u64 count);
  template <class T>
  T* copyToDevice(const std::vector<T>& table);

  const Plan& plan_;
  MemoryBudget& budget_;
  std::vector<DeviceArray<std::byte>> arrays_;
  std::vector<PathwayRows> pathwayRows_;
  Geometry geometry_;
  CircuitView view_;
  WiringCounts counts_;
};

}  // namespace ranvier::kernels::gpu
