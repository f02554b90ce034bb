#include "cpu/threads.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>

namespace ranvier::kernels::cpu {
namespace {

// No exception may leave an OpenMP thread or task.
class FirstFailure {
 public:
  void guard(const auto& work) {
    try {
      work();
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  bool failed() const { return failed_; }

  void throwAgain() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace

u32 availableThreads() { return static_cast<u32>(omp_get_max_threads()); }

void forEachTask(u64 tasks, u32 threads, const std::function<void(u64, u32)>& work) {
  std::atomic<u64> next = 0;
  FirstFailure failure;
#pragma omp parallel num_threads(static_cast<int>(std::max<u64>(std::min<u64>(tasks, threads), 1)))
  failure.guard([&] {
    for (u64 task = next++; task < tasks && !failure.failed(); task = next++) {
      work(task, static_cast<u32>(omp_get_thread_num()));
    }
  });
  failure.throwAgain();
}

void workAsTeam(u32 threads, u32 workers, const std::function<void()>& work) {
  FirstFailure failure;
#pragma omp parallel num_threads(static_cast<int>(threads))
  {
    if (omp_get_thread_num() < static_cast<int>(workers)) failure.guard(work);
    // Threads take tasks while they wait here. At the end of the region, GCC's would leave without.
#pragma omp barrier
  }
  failure.throwAgain();
}

void shareOut(u32 count, const std::function<void(u32)>& work) {
  FirstFailure failure;
  const u32 tasks = std::min(count, 4 * static_cast<u32>(omp_get_num_threads()));
#pragma omp taskloop default(shared) num_tasks(std::max(tasks, 1U))
  for (u32 i = 0; i < count; ++i) failure.guard([&] { work(i); });
  failure.throwAgain();
}

}  // namespace ranvier::kernels::cpu
