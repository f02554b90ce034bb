// Room for millions of connections. In huge pages it fills several times as fast.
#pragma once

#include <algorithm>
#include <vector>

#include "cpu/host_array.hpp"

namespace ranvier {

template <class T>
void reserveLarge(std::vector<T>& array, std::size_t size) {
  if (size <= array.capacity()) return;
  array.reserve(std::max(size, 2 * array.size()));
  kernels::cpu::adviseHugePages(array.data(), array.capacity() * sizeof(T));
}

}  // namespace ranvier
