#include "python/results.hpp"

#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "python/arrays.hpp"

namespace ranvier::python {
namespace {

template <auto Member>
nb::object spikeColumn(nb::pointer_and_handle<SpikeList> self) {
  return columnOf(self.p->spikes, Member, self.h);
}

}  // namespace

void bindSpikeList(nb::module_& module) {
  nb::class_<SpikeList>(module, "SpikeList")
      .def("__len__", [](const SpikeList& self) { return self.spikes.size(); })
      .def_ro("start", &SpikeList::start)
      .def_ro("stop", &SpikeList::stop)
      .def_prop_ro("times", spikeColumn<&Spike::time>)
      .def_prop_ro("populations", spikeColumn<&Spike::population>)
      .def_prop_ro("neurons", spikeColumn<&Spike::neuron>);
}

nb::tuple toColumns(std::vector<Sample> samples) {
  std::vector<std::string_view> names;
  std::vector<std::uint8_t> variables;
  variables.reserve(samples.size());
  for (const Sample& sample : samples) {
    variables.push_back(static_cast<std::uint8_t>(std::ranges::find(names, sample.variable) - names.begin()));
    if (variables.back() == names.size()) names.push_back(sample.variable);
  }
  const Shared rows(std::move(samples));
  return nb::make_tuple(rows.column(&Sample::time), rows.column(&Sample::population), rows.column(&Sample::neuron),
                        toArray(std::move(variables)), rows.column(&Sample::value), names);
}

nb::tuple toColumns(std::vector<DynamicConnection> connections) {
  using Row = DynamicConnection;
  const Shared rows(std::move(connections));
  return nb::make_tuple(rows.column(&Row::pre), rows.column(&Row::post), rows.column(&Row::delay),
                        rows.column(&Row::weight));
}

nb::tuple toColumns(std::vector<PlasticSynapse> synapses) {
  using Row = PlasticSynapse;
  const Shared rows(std::move(synapses));
  return nb::make_tuple(rows.column(&Row::from), rows.column(&Row::pre), rows.column(&Row::to), rows.column(&Row::post),
                        rows.column(&Row::delay), rows.column(&Row::weight));
}

nb::dict toDict(const Statistics& statistics) {
  nb::dict values;
  values["neurons"] = statistics.neurons;
  values["connections"] = statistics.connections;
  values["dynamic_connections"] = statistics.dynamicConnections;
  values["delays_raised"] = statistics.raisedDelays;
  values["spikes"] = statistics.spikes;
  values["synaptic_events"] = statistics.synapticEvents;
  values["network_bytes"] = statistics.peakBytes;
  values["build_seconds"] = statistics.buildSeconds;
  values["run_seconds"] = statistics.runSeconds;
  values["rates"] = statistics.rates;
  return values;
}

}  // namespace ranvier::python
