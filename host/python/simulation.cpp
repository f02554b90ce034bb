#include <fmt/format.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "model/random.hpp"
#include "python/arrays.hpp"
#include "python/guarded_simulation.hpp"
#include "python/keywords.hpp"
#include "python/network.hpp"
#include "python/neurons.hpp"
#include "python/results.hpp"
#include "python/watch.hpp"
#include "simulation/clock.hpp"

namespace ranvier::python {
namespace {

using namespace nb::literals;
using kernels::u32;

const Origin kNowhere;

struct Runner {
  GuardedSimulation simulation;
  std::shared_ptr<const Directory> directory;
  double dt;
  double sampleInterval;
  bool recordsSpikes;
};

Runner build(const SharedNetwork& shared, const nb::dict& given, Runner* earlier) {
  const SimulationOptions options = Keywords(given, "Simulation").hardware();
  const std::shared_ptr<const Network> network = shared.snapshot();
  std::optional<Simulation> reused;
  if (earlier != nullptr) {
    unlocked([&] { estimateMemory(*network, options); });  // so that a wrong network leaves it whole
    reused = earlier->simulation.take();
  }
  return unlocked([&] {
    Simulation simulation = reused ? Simulation(*network, options, std::move(*reused)) : Simulation(*network, options);
    const double dt = network->dt;
    const double interval = Clock(dt).ms(Place(kNowhere, "").steps(network->record.interval.value_or(dt), dt));
    return Runner{GuardedSimulation(std::move(simulation)), std::make_shared<Directory>(network->populations), dt,
                  interval, network->record.spikes};
  });
}

u32 trialNumber(std::int64_t number) {
  Place(kNowhere, "the trial")
      .at("its number")
      .require(number >= 0 && std::cmp_less(number, kernels::kMostTrials), "must be from 0 to 16777215",
               static_cast<double>(number));
  return static_cast<u32>(number);
}

Runner trial(Runner& self, std::int64_t number) {
  const auto held = self.simulation.toRead();
  return {GuardedSimulation(unlocked([&] { return held->trial(trialNumber(number)); })), self.directory, self.dt,
          self.sampleInterval, self.recordsSpikes};
}

void restart(Runner& self, std::int64_t number) {
  const u32 checked = trialNumber(number);
  Simulation simulation = self.simulation.take();
  unlocked([&] { simulation.restart(checked); });
  self.simulation.putBack(std::move(simulation));
}

void run(Runner& self, double duration, nb::handle progress) {
  const auto held = self.simulation.toAdvance();
  const double begun = held->time();
  Watch watch(progress);
  watch.during([&] { held->run(duration, [&] { return watch.proceed((held->time() - begun) / duration); }); });
}

void step(Runner& self, std::int64_t steps) {
  constexpr std::int64_t kFewUpdates = 4096;  // for which it does not pay to hand the lock over
  if (steps <= kFewUpdates / self.directory->neuronCount()) return self.simulation.toAdvance()->step(steps);
  run(self, static_cast<double>(steps) * self.dt, nb::none());
}

bool runUntil(Runner& self, double duration, nb::handle condition, double every, nb::handle progress) {
  const auto held = self.simulation.toAdvance();
  const double begun = held->time();
  Watch watch(progress);
  const auto ends = [&] {
    if (!watch.proceed((held->time() - begun) / duration)) return true;
    const nb::gil_scoped_acquire lock;
    return static_cast<bool>(nb::bool_(condition()));
  };
  bool met = false;
  watch.during([&] { met = held->runUntil(duration, ends, every); });
  return met;
}

// One neuron, a list, or None for all. Each is checked first, so that a call acts wholly or not at all.
std::vector<Neuron> chosenNeurons(const Runner& self, std::string_view population, nb::handle given, const char* call) {
  const Place place(kNowhere, call);
  const Directory& directory = *self.directory;
  const u32 index = directory.population(population, place);
  std::vector<Neuron> neurons;
  if (given.is_none()) {
    for (u32 neuron = 0; neuron < directory.neuronsOf(index).size(); ++neuron) {
      neurons.push_back(directory.takesIndices(index) ? Neuron(neuron) : Neuron(directory.nameOf(index, neuron)));
    }
  } else if (nb::isinstance<nb::list>(given)) {
    neurons.reserve(nb::len(given));
    for (const nb::handle each : nb::borrow<nb::list>(given)) neurons.push_back(neuronOf(each));
  } else {
    neurons.push_back(neuronOf(given));
  }
  for (const Neuron& neuron : neurons) directory.index(index, neuron, place);
  return neurons;
}

void fire(Runner& self, std::string_view population, nb::handle given) {
  const std::vector<Neuron> neurons = chosenNeurons(self, population, given, "fire");
  Simulation& simulation = self.simulation.get();
  for (const Neuron& neuron : neurons) simulation.fire(population, neuron);
}

void setCurrent(Runner& self, std::string_view population, nb::handle current, nb::handle given) {
  const std::vector<Neuron> neurons = chosenNeurons(self, population, given, "set_current");
  const Place place = Place(kNowhere, "set_current").at("current");
  const std::vector<double> currents = nb::isinstance<nb::float_>(current)
                                           ? std::vector(neurons.size(), nb::cast<double>(current))
                                           : copyOf(nb::cast<Input<double>>(current));
  if (currents.size() != neurons.size()) {
    place.fail(fmt::format("there are {} currents for {} neurons", currents.size(), neurons.size()));
  }
  for (const double value : currents) place.finite(value);
  Simulation& simulation = self.simulation.get();
  for (std::size_t i = 0; i < neurons.size(); ++i) simulation.setCurrent(population, neurons[i], currents[i]);
}

SpikeList takeSpikes(Runner& self) {
  Simulation& simulation = self.simulation.get();
  if (!self.recordsSpikes) throw InputError("this network only counts its spikes; read spike_counts instead");
  const double since = simulation.spikesTakenAt();
  return {simulation.takeSpikes(), since, simulation.time()};
}

void save(Runner& self, const std::filesystem::path& file) {
  const auto held = self.simulation.toRead();
  unlocked([&] { held->save(file); });
}

void restore(Runner& self, const std::filesystem::path& file) {
  const auto held = self.simulation.toAdvance();
  unlocked([&] { held->restore(file); });
}

nb::tuple estimate(const SharedNetwork& shared, const nb::dict& given) {
  const SimulationOptions options = Keywords(given, "estimate_memory").hardware();
  const std::shared_ptr<const Network> network = shared.snapshot();
  const MemoryEstimate bytes = unlocked([&] { return estimateMemory(*network, options); });
  return nb::make_tuple(bytes.total(), bytes.connections, bytes.state, bytes.limit, bytes.device);
}

nb::tuple connections(Runner& self, std::size_t pathway) {
  const auto held = self.simulation.toRead();
  return toColumns(unlocked([&] { return held->connections(pathway); }));
}

nb::tuple weights(Runner& self, std::size_t projection) {
  const auto held = self.simulation.toRead();
  return toColumns(unlocked([&] { return held->weights(projection); }));
}

void setWeights(Runner& self, std::size_t projection, const Input<float>& weights) {
  const auto held = self.simulation.toRead();
  unlocked([&] { held->setWeights(projection, spanOf(weights)); });
}

// The neurons are places in their populations.
void setConnections(Runner& self, std::size_t pathway, const Input<u32>& pre, const Input<u32>& post,
                    const Input<double>& delay, const Input<double>& weight) {
  if (post.size() != pre.size() || delay.size() != pre.size() || weight.size() != pre.size()) {
    throw InputError("set_connections: the columns differ in length");
  }
  std::vector<DynamicConnection> rows(pre.size());
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = {pre(i), post(i), delay(i), weight(i)};
  const auto held = self.simulation.toRead();
  unlocked([&] { held->setConnections(pathway, rows); });
}

nb::object indices(const Runner& self, u32 population, nb::handle given, const std::string& column) {
  return toArray(indicesOf({*self.directory, {population}}, given, column));
}

}  // namespace

void bindSimulation(nb::module_& module) {
  bindSpikeList(module);
  module.def("estimate_memory", estimate);
  nb::class_<Runner>(module, "Simulation")
      .def_static("build", build, "network"_a, "hardware"_a, "earlier"_a.none())
      .def("trial", trial)
      .def("restart", restart)
      .def("save", save)
      .def("restore", restore)
      .def("step", step)
      .def("run", run)
      .def("run_until", runUntil)
      .def("fire", fire, "population"_a, "neurons"_a.none())
      .def("set_current", setCurrent, "population"_a, "current"_a, "neurons"_a.none())
      .def("take_spikes", takeSpikes)
      .def("take_samples", [](Runner& self) { return toColumns(self.simulation.get().takeSamples()); })
      .def("voltages",
           [](Runner& self, std::string_view name) { return toArray(self.simulation.get().voltages(name)); })
      .def("spike_counts",
           [](Runner& self, std::string_view name) { return toArray(self.simulation.get().spikeCounts(name)); })
      .def("connections", connections)
      .def("weights", weights)
      .def("set_weights", setWeights)
      .def("set_connections", setConnections)
      .def_prop_rw(
          "learning", [](Runner& self) { return self.simulation.get().learning(); },
          [](Runner& self, bool on) { self.simulation.get().setLearning(on); })
      .def_ro("sample_interval", &Runner::sampleInterval)
      .def("indices", indices)
      .def("statistics", [](Runner& self) { return toDict(self.simulation.get().statistics()); })
      .def_prop_ro("time", [](Runner& self) { return self.simulation.get().time(); })
      .def_prop_ro("device", [](Runner& self) { return toString(self.simulation.get().device()); })
      .def_prop_ro("description", [](Runner& self) { return self.simulation.get().deviceDescription(); });
}

}  // namespace ranvier::python
