// A zeroed array that counts against the budget. Large ones ask for huge pages, since rows are read at random.
#pragma once

#include <cstddef>
#include <memory>

#include "common/memory_budget.hpp"

namespace ranvier::kernels::cpu {

struct ReleasePages {
  std::size_t bytes = 0;
  void operator()(void* memory) const;
};

using Pages = std::unique_ptr<void, ReleasePages>;

Pages allocatePages(std::size_t bytes);

// For memory that has not been touched yet.
void adviseHugePages(void* memory, std::size_t bytes);

template <class T>
class HostArray {
 public:
  HostArray() = default;
  HostArray(MemoryBudget& budget, u64 size)
      : lease_(budget, size * sizeof(T)), pages_(allocatePages(size * sizeof(T))), size_(size) {}

  u64 size() const { return size_; }
  T* data() const { return static_cast<T*>(pages_.get()); }
  T* begin() const { return data(); }
  T* end() const { return data() + size_; }
  T& operator[](u64 index) const { return data()[index]; }

 private:
  Lease lease_;
  Pages pages_;
  u64 size_ = 0;
};

// For a line that is read once, and should push nothing else out of the cache.
[[gnu::always_inline]] inline void prefetchOnce(const void* line) { __builtin_prefetch(line, 0, 0); }

// Asks for the cache lines of the `bytes` from `first`. GCC would drop a call that does nothing else.
[[gnu::always_inline]] inline void prefetch(const void* first, std::size_t bytes) {
  for (std::size_t offset = 0; offset < bytes; offset += 64) {
    __builtin_prefetch(static_cast<const char*>(first) + offset);
  }
}

}  // namespace ranvier::kernels::cpu
