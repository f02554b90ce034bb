#include "cpu/host_array.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

namespace ranvier::kernels::cpu {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr std::size_t kMappedFrom = SIZE_MAX;  // the sanitizer guards the heap alone
#else
constexpr std::size_t kMappedFrom = std::size_t{1} << 20;
#endif
constexpr std::size_t kHugePage = std::size_t{2} << 20;
constexpr std::size_t kPage = 65536;  // a multiple of every system's page
constexpr std::align_val_t kCacheLine{64};

}  // namespace

void adviseHugePages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (std::align(kPage, kPage, memory, bytes) != nullptr) madvise(memory, bytes / kPage * kPage, MADV_HUGEPAGE);
#endif
}

Pages allocatePages(std::size_t bytes) {
  if (bytes < kMappedFrom) return {std::memset(operator new(bytes, kCacheLine), 0, bytes), {bytes}};

  // Only an aligned mapping is sure of huge pages, so map more and cut off both ends.
  bytes = divideRoundingUp(bytes, kPage) * kPage;
  std::size_t space = bytes + kHugePage;
  void* const mapping = mmap(nullptr, space, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  void* memory = mapping;
  std::align(kHugePage, bytes, memory, space);
  if (memory != mapping) munmap(mapping, bytes + kHugePage - space);
  munmap(static_cast<char*>(memory) + bytes, space - bytes);
  adviseHugePages(memory, bytes);
  return {memory, {bytes}};
}

void ReleasePages::operator()(void* memory) const {
  if (bytes < kMappedFrom) {
    operator delete(memory, kCacheLine);
  } else {
    munmap(memory, bytes);
  }
}

}  // namespace ranvier::kernels::cpu
