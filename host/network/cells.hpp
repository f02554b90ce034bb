// Finds the cells that a list of names, indices and queries such as "type=MN9&side=left" stands for.
#pragma once

#include "network/directory.hpp"

namespace ranvier {

// Indices in one population, in the order of the list; all for an empty one. A name must not come twice.
std::vector<kernels::u32> chooseNeurons(const Network& network, const Directory& directory, kernels::u32 population,
                                        std::span<const Neuron> terms, const Place& place);

// Among all populations: for each of them, ascending indices.
std::vector<std::vector<kernels::u32>> chooseCells(const Network& network, const Directory& directory,
                                                   std::span<const Neuron> terms, const Place& place);

}  // namespace ranvier
