#include "network/directory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <utility>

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

std::optional<u64> parseIndex(std::string_view text) {
  u64 value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

Place placeOf(const Population& population) { return {population.origin, "population " + inQuotes(population.name)}; }

Directory::Directory(std::span<const Population> populations) {
  u64 first = 0;
  for (const Population& population : populations) {
    const Place place = placeOf(population);
    if (population.name.empty()) place.fail("a population needs a name");
    if (!populations_.add(population.name).second) place.fail("another population has the same name");
    const u64 size = population.size > 0 ? population.size : population.names.size();
    if (size == 0) place.at("size").fail("a population needs a size of 1 or more, or names");
    if (!population.names.empty() && population.names.size() != size) {
      place.at("size").fail(fmt::format("size is {}, but there are {} names", size, population.names.size()));
    }
    if (first + size > kMostNeurons) {
      place.at("size").fail(fmt::format("a network has at most {} neurons", kMostNeurons));
    }

    Entry& entry = entries_.emplace_back();
    entry.neurons = {static_cast<u32>(first), static_cast<u32>(first + size)};
    first += size;
    entry.names.reserve(population.names.size());
    for (const std::string& name : population.names) {
      if (name.empty()) place.at("names").fail("a neuron's name is empty");
      if (!entry.names.add(name).second) place.at("names").fail("two neurons have the name " + inQuotes(name));
      entry.hasNumericNames = entry.hasNumericNames || parseIndex(name).has_value();
    }
  }
}

std::string Directory::nameOf(u32 population, u32 index) const {
  const std::vector<std::string>& names = entries_[population].names.names();
  return names.empty() ? std::to_string(index) : names[index];
}

u32 Directory::population(std::string_view name, const Place& place) const {
  const std::optional<u32> found = populations_.find(name);
  if (!found) place.fail(unknownName("population", name, populations_.names()));
  return *found;
}

std::optional<u32> Directory::find(u32 population, std::string_view text) const {
  if (const std::optional<u32> named = findName(population, text)) return named;
  const std::optional<u64> index = takesIndices(population) ? parseIndex(text) : std::nullopt;
  if (index && *index < neuronsOf(population).size()) return static_cast<u32>(*index);
  return std::nullopt;
}

std::string Directory::whyUnknown(u32 population, std::string_view text) const {
  const Entry& entry = entries_[population];
  if (entry.names.names().empty() || (takesIndices(population) && parseIndex(text))) {
    return fmt::format("population {} has no neuron {}: its neurons are 0 to {}", inQuotes(nameOf(population)),
                       inQuotes(text), entry.neurons.size() - 1);
  }
  return fmt::format("population {}: {}", inQuotes(nameOf(population)),
                     unknownName("neuron", text, entry.names.names()));
}

u32 Directory::index(u32 population, const Neuron& neuron, const Place& place) const {
  const auto* number = std::get_if<std::int64_t>(&neuron.id);
  if (number != nullptr && takesIndices(population) && *number >= 0 &&
      std::cmp_less(*number, neuronsOf(population).size())) {
    return static_cast<u32>(*number);
  }
  const std::string text = std::visit([](const auto& id) { return fmt::to_string(id); }, neuron.id);
  const std::optional<u32> found = find(population, text);
  if (!found) place.fail(whyUnknown(population, text));
  return *found;
}

}  // namespace ranvier
