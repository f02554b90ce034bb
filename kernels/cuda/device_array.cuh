// An array in device memory that counts against the budget.
#pragma once

#include <cuda_runtime.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/memory_budget.hpp"

namespace ranvier::kernels::gpu {

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  if (status == cudaErrorMemoryAllocation) throw std::bad_alloc();
  throw std::runtime_error(std::string("CUDA failed: ") + cudaGetErrorString(status));
}

inline int currentDevice() {
  int device = 0;
  check(cudaGetDevice(&device));
  return device;
}

inline u32 deviceAttribute(cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, currentDevice()));
  return static_cast<u32>(value);
}

template <class T>
void upload(T* to, const T* from, u64 count) {
  if (count > 0) check(cudaMemcpy(to, from, count * sizeof(T), cudaMemcpyHostToDevice));
}

template <class T>
void download(T* to, const T* from, u64 count) {
  if (count > 0) check(cudaMemcpy(to, from, count * sizeof(T), cudaMemcpyDeviceToHost));
}

template <class T>
T downloadOne(const T* from) {
  T value{};
  download(&value, from, 1);
  return value;
}

template <class Work>
void forEachIndex(u64 count, Work work) {
  thrust::for_each_n(thrust::device, thrust::counting_iterator<u64>(0), count, work);
}

template <class T>
class DeviceArray {
 public:
  DeviceArray() = default;

  // Zeroed.
  DeviceArray(MemoryBudget& budget, u64 size) : lease_(budget, size * sizeof(T)), bytes_(size * sizeof(T)) {}

  DeviceArray(MemoryBudget& budget, std::span<const T> values) : DeviceArray(budget, values.size()) {
    upload(data(), values.data(), values.size());
  }

  u64 size() const { return bytes_.size() / sizeof(T); }
  T* data() const { return bytes_.empty() ? nullptr : reinterpret_cast<T*>(thrust::raw_pointer_cast(bytes_.data())); }
  T* begin() const { return data(); }
  T* end() const { return data() + size(); }

  // Loses the contents if it must grow.
  void ensure(MemoryBudget& budget, u64 count) {
    if (count > size()) *this = DeviceArray(budget, count + count / 2);
  }

 private:
  Lease lease_;
  mutable thrust::device_vector<u8> bytes_;  // one element type, so that Thrust's kernels are compiled once
};

// Adds in two's complement, since CUDA's 64-bit addition is unsigned.
__device__ inline void atomicAddTo(i64* sum, i64 value) {
  atomicAdd(reinterpret_cast<unsigned long long*>(sum), static_cast<unsigned long long>(value));
}

__device__ inline void atomicAddTo(i32* sum, i64 value) { atomicAdd(sum, static_cast<i32>(value)); }

// Returns the value before.
__device__ inline u64 atomicAddTo(u64* counter, u64 value) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(counter), value);
}

}  // namespace ranvier::kernels::gpu
