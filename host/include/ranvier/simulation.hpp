// Runs a network. The same network and seed give the same results on every device and with any number of threads.
#pragma once

#include <compare>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ranvier/error.hpp"
#include "ranvier/network.hpp"
#include "ranvier/ranks.hpp"

namespace ranvier {

enum class Device : std::uint8_t { kAuto, kGpu, kCpu, kReference };
enum class Simd : std::uint8_t { kAuto, kBaseline, kAvx2, kAvx512 };

struct SimulationOptions {
  Device device = Device::kAuto;
  std::uint32_t threads = 0;  // 0: as many as help
  Simd simd = Simd::kAuto;
  std::uint64_t memoryLimit = 0;   // bytes, for each rank; 0: 80% of what is available
  std::shared_ptr<Ranks> ranks{};  // null: this process alone
};

// Populations count in the order of Network::populations, and neurons within their population.
struct Spike {
  double time;
  std::uint32_t population;
  std::uint32_t neuron;

  bool operator==(const Spike&) const = default;
};

struct Cell {
  std::uint32_t population;
  std::uint32_t neuron;

  auto operator<=>(const Cell&) const = default;
};

// Those that an experiment chose, ascending.
struct ExperimentCells {
  std::vector<Cell> stimulated{};
  std::vector<Cell> silenced{};
  std::vector<Cell> removed{};
};

struct Sample {
  double time;
  std::uint32_t population;
  std::uint32_t neuron;
  std::string_view variable;  // it outlasts the simulation
  double value;

  bool operator==(const Sample&) const = default;
};

// A synapse of a projection with STDP or short-term plasticity.
struct PlasticSynapse {
  std::uint32_t from;  // a population
  std::uint32_t pre;
  std::uint32_t to;
  std::uint32_t post;
  double delay;
  float weight;

  bool operator==(const PlasticSynapse&) const = default;
};

struct DynamicConnection {
  std::uint32_t pre;
  std::uint32_t post;
  double delay;
  double weight;

  bool operator==(const DynamicConnection&) const = default;
};

struct Statistics {
  std::uint64_t neurons = 0;
  std::uint64_t connections = 0;   // hardwired
  std::uint64_t raisedDelays = 0;  // drawn below one step, and made one step
  std::uint64_t dynamicConnections = 0;
  std::uint64_t spikes = 0;
  std::uint64_t synapticEvents = 0;
  std::uint64_t peakBytes = 0;  // the most that the network has held, on its device
  double buildSeconds = 0;
  double runSeconds = 0;
  std::vector<double> rates;  // Hz, for each population
  std::uint64_t builds = 0;   // how many times connections were built for it: 0 if it took them over
  std::vector<std::uint64_t> connectionsByRank{};
};

// In bytes, for the rank that needs most. Dynamic connections that are yet to be learnt come on top.
struct MemoryEstimate {
  double connections = 0;
  double state = 0;  // of the neurons and plastic synapses, and input on its way
  double limit = 0;
  std::string device;

  double total() const { return connections + state; }
};

// Checks the network, and builds no connection. Throws InputError, or MemoryError if not even the neurons fit.
MemoryEstimate estimateMemory(const Network& network, const SimulationOptions& options = {});

class Simulation {
 public:
  // Checks and builds the network. Throws InputError or MemoryError.
  explicit Simulation(const Network& network, const SimulationOptions& options = {});
  // The same, but if `earlier` has the same connections it keeps those, with their device, instead of building them.
  Simulation(const Network& network, const SimulationOptions& options, Simulation earlier);
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;
  ~Simulation();

  // A trial of the same network from time 0, over the same copy of the connections. Trials differ in their stimuli's
  // events, their noise and their drawn initial values. Each may run on a thread of its own.
  Simulation trial(std::uint32_t number) const;
  // Becomes that trial, and needs no memory for two. If it throws, this can only be destroyed or assigned to.
  void restart(std::uint32_t number);

  // After a MemoryError or StateError from these, all up to time() can be read, but no further step runs.
  void step(std::int64_t steps = 1);
  void run(double duration);
  // Calls `proceed` after each stretch of steps, and stops early if it returns false.
  void run(double duration, const std::function<bool()>& proceed);

  // Asks `condition` after each `every` ms, or after each step, and returns whether it held within the duration.
  bool runUntil(double duration, const std::function<bool()>& condition, double every = 0);

  // Both act from the next step. A current stays until it is set again, and adds to those of the stimuli.
  void fire(std::string_view population, const Neuron& neuron);
  void setCurrent(std::string_view population, const Neuron& neuron, double current);

  // While learning is off, pathways and STDP change nothing. Traces and short-term plasticity go on.
  void setLearning(bool on);
  bool learning() const;

  // For a projection with STDP, in the order of `weights`. Each lies between 0 and its max_weight.
  void setWeights(std::size_t projection, std::span<const float> weights);

  // Replaces all connections of a pathway. Each is one that the pathway could have learnt, or was given at the start.
  void setConnections(std::size_t pathway, std::span<const DynamicConnection> connections);

  // A checkpoint holds all that a run depends on, and what waits to be taken. It replaces the file atomically.
  void save(const std::filesystem::path& file) const;
  // Takes the state of a checkpoint of the same network, from any device and any number of ranks. If the file is
  // damaged or of another network, it throws InputError and changes nothing.
  void restore(const std::filesystem::path& file);

  // The time of the next step.
  double time() const;

  // What was recorded since the last call, by time, population and neuron.
  std::vector<Spike> takeSpikes();
  std::vector<Sample> takeSamples();
  double spikesTakenAt() const;  // the time of that call

  std::vector<double> voltages(std::string_view population) const;
  std::vector<std::uint64_t> spikeCounts(std::string_view population) const;
  std::vector<std::vector<std::uint64_t>> spikeCounts() const;  // of each population

  // The living connections of one of Network::pathways, by pre, post and delay: all at once, or in pieces.
  std::vector<DynamicConnection> connections(std::size_t pathway) const;
  void connections(std::size_t pathway, const std::function<void(std::span<const DynamicConnection>)>& visit) const;

  // The synapses of one of Network::projections, if it has plasticity, by target population, pre, delay and post.
  std::vector<PlasticSynapse> weights(std::size_t projection) const;
  void weights(std::size_t projection, const std::function<void(std::span<const PlasticSynapse>)>& visit) const;

  Statistics statistics() const;
  const ExperimentCells& cells() const;

  // How many spikes and samples wait to be taken.
  std::size_t waiting() const;

  // Never kAuto.
  Device device() const;
  std::string deviceDescription() const;

  class Implementation;

 private:
  friend Implementation;
  explicit Simulation(std::unique_ptr<Implementation> implementation);

  std::unique_ptr<Implementation> implementation_;
};

std::string_view toString(Device device);
std::string_view version();

}  // namespace ranvier
