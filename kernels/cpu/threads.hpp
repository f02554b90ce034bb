// Threads for jobs that are made of independent tasks.
#pragma once

#include <functional>

#include "model/portable.hpp"

namespace ranvier::kernels::cpu {

// As many as this process may use, which OMP_NUM_THREADS can lower.
u32 availableThreads();

// Calls `work(task, thread)` for each task, on whichever thread is free. Thread 0 is the caller's. After an exception
// no further task starts, and the first one is thrown again.
void forEachTask(u64 tasks, u32 threads, const std::function<void(u64, u32)>& work);

// Calls `work` on `workers` of `threads` threads. The others, and those that are done, help with what is shared out.
// The first exception is thrown again.
void workAsTeam(u32 threads, u32 workers, const std::function<void()>& work);

// Calls `work` for 0 to count - 1, with the help of the team if there is one.
void shareOut(u32 count, const std::function<void(u32)>& work);

}  // namespace ranvier::kernels::cpu
