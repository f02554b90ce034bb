#include "cpu/threads.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>

namespace ranvier::kernels::cpu {

u32 availableThreads() { return static_cast<u32>(omp_get_max_threads()); }

void forEachTask(u64 tasks, u32 threads, const std::function<void(u64, u32)>& work) {
  std::atomic<u64> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
#pragma omp parallel num_threads(static_cast<int>(std::max<u64>(std::min<u64>(tasks, threads), 1)))
  try {
    for (u64 task = next++; task < tasks && !failed; task = next++) work(task, static_cast<u32>(omp_get_thread_num()));
  } catch (...) {
    if (!failed.exchange(true)) failure = std::current_exception();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace ranvier::kernels::cpu
