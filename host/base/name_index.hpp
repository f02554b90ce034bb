#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/portable.hpp"

namespace ranvier {

// Numbers texts in the order in which they first come.
class NameIndex {
 public:
  // Returns the name's number, and whether it is new.
  std::pair<kernels::u32, bool> add(std::string_view name);
  std::optional<kernels::u32> find(std::string_view name) const;
  const std::vector<std::string>& names() const { return names_; }
  void reserve(std::size_t names);

 private:
  static constexpr kernels::u32 kFree = UINT32_MAX;

  // A name of up to 24 bytes stands in its slot, so finding it takes one access to memory.
  struct alignas(32) Slot {
    std::array<kernels::u64, 3> words{};
    kernels::u32 size = 0;
    kernels::u32 number = kFree;
  };

  static Slot keyOf(std::string_view name);
  std::size_t placeFor(const Slot& key, std::string_view name) const;
  void spreadOver(std::size_t slots);

  std::vector<Slot> slots_;
  std::vector<std::string> names_;
};

}  // namespace ranvier
