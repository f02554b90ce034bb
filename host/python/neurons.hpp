// Neurons as Python gives them: by name or by index.
#pragma once

#include "model_file/model_tables.hpp"
#include "python/bindings.hpp"

namespace ranvier::python {

// A text, or a whole number of any type but bool.
Neuron neuronOf(nb::handle given);

// The places in the scope of a list of those, or of an array of 64-bit integers. `column` names it in messages.
std::vector<kernels::u32> indicesOf(const NeuronScope& scope, nb::handle given, const std::string& column);

}  // namespace ranvier::python
