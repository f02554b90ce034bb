// A network's fixed parts in device memory. Connections are drawn there.
#pragma once

#include "cuda/device_array.cuh"
#include "cuda/geometry.cuh"
#include "cuda/views.cuh"

namespace ranvier::kernels::gpu {

class Wiring {
 public:
  Wiring(const Plan& plan, MemoryBudget& budget, Options options);

  // With the connections of `base`, which must outlive it.
  Wiring(const Plan& plan, const Wiring& base);

  const CircuitView& view() const { return view_; }
  const Geometry& geometry() const { return geometry_; }
  WiringCounts counts() const { return counts_; }
  const std::vector<PathwayRows>& pathwayRows() const { return pathwayRows_; }  // and the end of the last

 private:
  void uploadTables();
  void drawConnections();
  void indexSources();
  u64 indexDrives();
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
