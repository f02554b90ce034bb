// Where the threads meet between steps. Sleeping would cost more than a step, and OpenMP's barrier spins through its
// whole time slice when a busy machine puts two threads on one core; this one offers the core while it waits.
#pragma once

#include <atomic>
#include <thread>

#include "model/portable.hpp"

namespace ranvier::kernels::cpu {

class StepBarrier {
 public:
  // Returns the round to wait for. Work between the two calls evens out the threads' pace.
  u32 arrive(u32 threads) {
    const u32 round = round_.load(std::memory_order_relaxed);
    if (arrived_.fetch_add(1, std::memory_order_acq_rel) + 1 == threads) {
      arrived_.store(0, std::memory_order_relaxed);
      round_.store(round + 1, std::memory_order_release);
    }
    return round;
  }

  void wait(u32 round) const {
    constexpr u32 kSpins = 30000;  // about 10 µs
    for (u32 spins = 0; round_.load(std::memory_order_acquire) == round; ++spins) {
      if (spins > kSpins) std::this_thread::yield();
    }
  }

 private:
  alignas(64) std::atomic<u32> arrived_ = 0;
  alignas(64) std::atomic<u32> round_ = 0;
};

}  // namespace ranvier::kernels::cpu
