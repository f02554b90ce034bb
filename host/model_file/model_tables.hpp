// The tables that a model file names.
#pragma once

#include <filesystem>

#include "network/directory.hpp"

namespace ranvier {

// The populations in whose joined list of neurons a column's names and indices are looked up.
struct NeuronScope {
  const Directory& directory;
  std::vector<kernels::u32> populations;

  kernels::u32 size() const;
  bool takesIndices() const;

  // Places in the joined list. Both throw InputError if two populations have the name.
  std::optional<kernels::u32> findName(std::string_view name) const;
  kernels::u32 index(std::string_view nameOrIndex) const;  // and this if there is no such neuron
};

enum class ConnectionColumns : std::uint8_t {
  kPairs,      // pre, post
  kHardwired,  // and weight and delay, where there are such columns
  kDynamic,    // and both of those
};

// With columns `from` and `to`, rows of other populations are left out.
ConnectionTable readConnections(const std::filesystem::path& file, const NeuronScope& from, const NeuronScope& to,
                                ConnectionColumns columns);

// Columns time and neuron. With a column `population`, rows of other populations are left out.
SpikeTimes readSpikeTimes(const std::filesystem::path& file, const NeuronScope& to);

// Columns time and `heading`.
Series readSeries(const std::filesystem::path& file, std::string_view heading);

// The column `name`, and all others as annotations.
void readNames(const std::filesystem::path& file, Population& population);

}  // namespace ranvier
