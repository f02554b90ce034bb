#include "network/directory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace ranvier {

using kernels::u32;
using kernels::u64;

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
