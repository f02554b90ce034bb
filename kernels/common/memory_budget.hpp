// Counts the memory that a simulation holds, so that it stops with a message before the system stops it without one.
#pragma once

#include <atomic>
#include <new>
#include <utility>

#include "model/portable.hpp"

namespace ranvier::kernels {

struct BudgetExceeded : std::bad_alloc {
  explicit BudgetExceeded(double bytes) : needed(bytes) {}
  double needed;  // in all, at least
};

class MemoryBudget {
 public:
  explicit MemoryBudget(u64 limit) : limit_(limit) {}

  u64 limit() const { return limit_; }
  u64 peak() const { return peak_; }

  // Throws unless so many more bytes would fit.
  void require(double bytes) const {
    const double needed = static_cast<double>(used_) + bytes;
    if (needed > static_cast<double>(limit_)) throw BudgetExceeded(needed);
  }

  void take(u64 bytes) {
    const u64 used = used_ += bytes;
    if (used > limit_) {
      used_ -= bytes;
      throw BudgetExceeded(static_cast<double>(used));
    }
    u64 peak = peak_;
    while (used > peak && !peak_.compare_exchange_weak(peak, used)) {
    }
  }

  void giveBack(u64 bytes) { used_ -= bytes; }

 private:
  u64 limit_;
  std::atomic<u64> used_ = 0;
  std::atomic<u64> peak_ = 0;
};

// A share of a budget that returns when its holder goes.
class Lease {
 public:
  Lease() = default;
  Lease(MemoryBudget& budget, u64 bytes) : budget_(&budget) { resize(bytes); }
  Lease(Lease&& other) noexcept : budget_(other.budget_), bytes_(std::exchange(other.bytes_, 0)) {}
  Lease& operator=(Lease&& other) noexcept {
    std::swap(budget_, other.budget_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Lease() {
    if (bytes_ > 0) budget_->giveBack(bytes_);
  }

  u64 bytes() const { return bytes_; }

  void resize(u64 bytes) {
    if (bytes > bytes_) budget_->take(bytes - bytes_);
    if (bytes < bytes_) budget_->giveBack(bytes_ - bytes);
    bytes_ = bytes;
  }

 private:
  MemoryBudget* budget_ = nullptr;
  u64 bytes_ = 0;
};

}  // namespace ranvier::kernels
