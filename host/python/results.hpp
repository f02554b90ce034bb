// What a simulation recorded or holds, as arrays over the vectors that it gave.
#pragma once

#include "python/bindings.hpp"
#include "ranvier/simulation.hpp"

namespace ranvier::python {

// A closed loop takes these in every step, so each array is made only when it is asked for.
struct SpikeList {
  std::vector<Spike> spikes;
  double start;
  double stop;
};

void bindSpikeList(nb::module_& module);

// Each of these is a tuple of columns, in the order of the row's members.
nb::tuple toColumns(std::vector<Sample> samples);  // and then the names that `variable` counts
nb::tuple toColumns(std::vector<DynamicConnection> connections);
nb::tuple toColumns(std::vector<PlasticSynapse> synapses);

nb::dict toDict(const Statistics& statistics);

}  // namespace ranvier::python
