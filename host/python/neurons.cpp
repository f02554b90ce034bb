#include "python/neurons.hpp"

#include <fmt/format.h>
#include <nanobind/stl/string.h>

#include "python/arrays.hpp"
#include "python/watch.hpp"

namespace ranvier::python {

using kernels::u32;

Neuron neuronOf(nb::handle given) {
  if (std::string name; nb::try_cast(given, name)) return name;
  if (PyIndex_Check(given.ptr()) == 0 || PyBool_Check(given.ptr())) {
    const nb::str shown = nb::repr(given);
    throw nb::type_error(fmt::format("a neuron is given by its name or index, not by {:.60}", shown.c_str()).c_str());
  }
  if (std::int64_t index = 0; nb::try_cast(given, index)) return index;
  return nb::str(given).c_str();  // an id beyond 63 bits
}

std::vector<u32> indicesOf(const NeuronScope& scope, nb::handle given, const std::string& column) {
  std::vector<u32> indices;
  reserveLarge(indices, nb::len(given));
  const std::int64_t limit = scope.takesIndices() ? scope.size() : 0;
  const auto addNumber = [&](std::int64_t number) {
    if (number >= 0 && number < limit) return indices.push_back(static_cast<u32>(number));
    const fmt::format_int digits(number);
    indices.push_back(scope.index({digits.data(), digits.size()}));
  };
  try {
    if (nb::isinstance<nb::list>(given)) {
      for (const nb::handle each : given) {
        const Neuron neuron = neuronOf(each);
        if (const auto* name = std::get_if<std::string>(&neuron.id)) indices.push_back(scope.index(*name));
        if (const auto* number = std::get_if<std::int64_t>(&neuron.id)) addNumber(*number);
      }
    } else {
      const auto numbers = nb::cast<Input<std::int64_t>>(given);
      unlocked([&] {
        for (const std::int64_t number : spanOf(numbers)) addNumber(number);
      });
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}, row {}", column, indices.size()), 0, error.what());
  }
  return indices;
}

}  // namespace ranvier::python
