// A thread's place in its warp and in the grid.
#pragma once

#include "model/portable.hpp"

namespace ranvier::kernels::gpu {

inline constexpr u32 kWarp = 32;
inline constexpr u32 kAllLanes = 0xFFFFFFFF;

__device__ inline u32 lane() { return threadIdx.x % kWarp; }

// Neighbouring warps lie in different blocks, so that a little work still reaches all multiprocessors.
__device__ inline u32 warpInGrid() { return threadIdx.x / kWarp * gridDim.x + blockIdx.x; }
__device__ inline u32 warpsInGrid() { return gridDim.x * (blockDim.x / kWarp); }

// How many lanes before this one are in `mask`.
__device__ inline u32 rankIn(u32 mask) { return __popc(mask & ((1U << lane()) - 1)); }

// With this lane's own value.
__device__ inline u32 sumUpToLane(u32 value) {
  for (u32 distance = 1; distance < kWarp; distance *= 2) {
    const u32 before = __shfl_up_sync(kAllLanes, value, distance);
    value += lane() >= distance ? before : 0;
  }
  return value;
}

}  // namespace ranvier::kernels::gpu
