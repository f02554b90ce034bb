// Fits or queries on the device, with everything that they point to, in one copy each way.
#pragma once

#include <cstring>
#include <map>

#include "cuda/device_array.cuh"

namespace ranvier::kernels::drn {

template <class Task>
class Mirror {
 public:
  Mirror(MemoryBudget& budget, std::span<const Task> originals) {
    std::vector<Task> tasks(originals.begin(), originals.end());
    u64 size = 0;
    for (Task& task : tasks) {
      task.forEachArray([&]<class T>(T* array, u64 count) {
        const Stretch stretch{const_cast<std::remove_const_t<T>*>(array), count * sizeof(T)};
        if (!offsets_.try_emplace(stretch, size).second) return;
        size += divideRoundingUp<u64>(stretch.second, 32) * 32;
        if (!std::is_const_v<T>) writable_.push_back(stretch);
      });
    }
    arrays_ = gpu::DeviceArray<u8>(budget, size);
    staged_.resize(size);
    for (const auto& [stretch, offset] : offsets_) std::memcpy(&staged_[offset], stretch.first, stretch.second);
    gpu::upload(arrays_.data(), staged_.data(), size);
    for (Task& task : tasks) {
      task.forEachArray([&]<class T>(T*& array, u64 count) {
        array = reinterpret_cast<T*>(arrays_.data() +
                                     offsets_.at({const_cast<std::remove_const_t<T>*>(array), count * sizeof(T)}));
      });
    }
    tasks_ = gpu::DeviceArray<Task>(budget, std::span<const Task>(tasks));
  }

  Task* tasks() const { return tasks_.data(); }

  // Updates the host's arrays that are not constant.
  void copyBack() {
    gpu::download(staged_.data(), arrays_.data(), staged_.size());
    for (const Stretch& stretch : writable_) std::memcpy(stretch.first, &staged_[offsets_.at(stretch)], stretch.second);
  }

 private:
  using Stretch = std::pair<void*, u64>;  // tasks share many

  std::map<Stretch, u64> offsets_;
  std::vector<Stretch> writable_;
  std::vector<u8> staged_;
  gpu::DeviceArray<u8> arrays_;
  gpu::DeviceArray<Task> tasks_;
};

}  // namespace ranvier::kernels::drn
