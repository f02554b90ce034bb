#include "base/name_index.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "cpu/host_array.hpp"

namespace ranvier {

using kernels::u32;
using kernels::u64;

// The three words overlap where the name is shorter than they are.
NameIndex::Slot NameIndex::keyOf(std::string_view name) {
  Slot key{.size = static_cast<u32>(name.size())};
  if (name.size() > sizeof key.words) {
    key.words[0] = std::hash<std::string_view>()(name);
  } else if (name.size() >= sizeof(u64)) {
    const std::size_t last = name.size() - sizeof(u64);
    for (std::size_t i = 0; i < key.words.size(); ++i) std::memcpy(&key.words[i], &name[last * i / 2], sizeof(u64));
  } else {
    for (const unsigned char letter : name) key.words[0] = key.words[0] << 8 | letter;
  }
  return key;
}

// The name's slot, or the free one where it would go.
std::size_t NameIndex::placeFor(const Slot& key, std::string_view name) const {
  u64 hash = key.size;
  for (const u64 word : key.words) hash = (hash ^ hash >> 32 ^ word) * 0x9E3779B97F4A7C15;
  hash = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15;
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t place = hash >> std::countl_zero(mask);; place = (place + 1) & mask) {
    const Slot& slot = slots_[place];
    const u64 differences = (slot.words[0] ^ key.words[0]) | (slot.words[1] ^ key.words[1]) |
                            (slot.words[2] ^ key.words[2]) | (slot.size ^ key.size);
    if (slot.number == kFree) return place;
    if (differences == 0 && (name.size() <= sizeof key.words || names_[slot.number] == name)) return place;
  }
}

void NameIndex::spreadOver(std::size_t slots) {
  const std::vector<Slot> earlier = std::exchange(slots_, {});
  slots_.reserve(slots);
  kernels::cpu::adviseHugePages(slots_.data(), slots * sizeof(Slot));
  slots_.resize(slots);
  for (const Slot& slot : earlier) {
    if (slot.number != kFree) slots_[placeFor(slot, names_[slot.number])] = slot;
  }
}

void NameIndex::reserve(std::size_t names) {
  names_.reserve(names);
  if (5 * names > 3 * slots_.size()) spreadOver(std::bit_ceil(5 * names / 3 + 2));
}

std::pair<u32, bool> NameIndex::add(std::string_view name) {
  if (5 * names_.size() >= 3 * slots_.size()) spreadOver(std::max<std::size_t>(2 * slots_.size(), 8));
  Slot key = keyOf(name);
  Slot& slot = slots_[placeFor(key, name)];
  if (slot.number != kFree) return {slot.number, false};
  key.number = static_cast<u32>(names_.size());
  names_.emplace_back(name);
  slot = key;
  return {key.number, true};
}

std::optional<u32> NameIndex::find(std::string_view name) const {
  const u32 number = slots_.empty() ? kFree : slots_[placeFor(keyOf(name), name)].number;
  return number == kFree ? std::nullopt : std::optional(number);
}

}  // namespace ranvier
