#pragma once

#include <algorithm>
#include <vector>

namespace ranvier {

// Sorts by a key and keeps the order of equals. GCC 12's stable_sort calls a deprecated function, which Clang reports.
template <class T, class Key>
void sortStably(std::vector<T>& items, Key key) {
  const std::vector<T> before = items;
  std::vector<std::pair<decltype(key(items[0])), std::size_t>> order;
  order.reserve(items.size());
  for (const T& item : before) order.emplace_back(key(item), order.size());
  std::ranges::sort(order);
  std::ranges::transform(order, items.begin(), [&](const auto& place) { return before[place.second]; });
}

}  // namespace ranvier
