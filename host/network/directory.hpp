// Finds populations and neurons by name, and numbers the neurons through.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "network/place.hpp"

namespace ranvier {

inline constexpr kernels::u32 kMostNeurons = 1U << 30;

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

// The value of a text that is digits alone.
std::optional<kernels::u64> parseIndex(std::string_view text);

}  // namespace ranvier
