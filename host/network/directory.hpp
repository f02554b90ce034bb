// Finds populations and neurons by name, and numbers the neurons through.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/name_index.hpp"
#include "network/place.hpp"

namespace ranvier {

inline constexpr kernels::u32 kMostNeurons = 1U << 30;

Place placeOf(const Population& population);

class Directory {
 public:
  explicit Directory(std::span<const Population> populations);

  kernels::u32 neuronCount() const { return entries_.back().neurons.end; }
  kernels::Range neuronsOf(kernels::u32 population) const { return entries_[population].neurons; }
  const std::string& nameOf(kernels::u32 population) const { return populations_.names()[population]; }
  std::string nameOf(kernels::u32 population, kernels::u32 index) const;

  bool hasPopulation(std::string_view name) const { return populations_.find(name).has_value(); }
  kernels::u32 population(std::string_view name, const Place& place) const;

  // A name wins. A number is an index, unless some of the population's names are numbers too.
  std::optional<kernels::u32> find(kernels::u32 population, std::string_view text) const;
  bool takesIndices(kernels::u32 population) const { return !entries_[population].hasNumericNames; }
  std::string whyUnknown(kernels::u32 population, std::string_view text) const;

  // The index in the population.
  kernels::u32 index(kernels::u32 population, const Neuron& neuron, const Place& place) const;

  std::optional<kernels::u32> findName(kernels::u32 population, std::string_view text) const {
    return entries_[population].names.find(text);
  }

 private:
  struct Entry {
    kernels::Range neurons;
    NameIndex names;
    bool hasNumericNames = false;
  };

  NameIndex populations_;
  std::vector<Entry> entries_;
};

}  // namespace ranvier
