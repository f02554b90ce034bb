// The description of a network. It knows no hardware, and is checked when a Simulation is made from it.
// Units are ms, mV, pA, pF and Hz. docs/model-file.md explains each field under the same name.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace ranvier {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Where a part was read from, for error messages. Parts made in code leave it empty.
struct Origin {
  std::string file{};
  std::uint64_t line = 0;
  std::map<std::string, std::uint64_t, std::less<>> keyLines{};
  std::vector<std::uint64_t> rowLines{};
};

struct Uniform {
  double low;
  double high;
};

// A draw outside `min` and `max` is drawn again.
struct Normal {
  double mean;
  double sd;
  double min = -kInfinity;
  double max = kInfinity;
};

// One number, a distribution, or a number for each neuron.
struct Value {
  Value(double number) : form(number) {}
  Value(Uniform uniform) : form(uniform) {}
  Value(Normal normal) : form(normal) {}
  Value(std::vector<double> each) : form(std::move(each)) {}

  std::variant<double, Uniform, Normal, std::vector<double>> form;
};

// A neuron of some population, by index or by name.
struct Neuron {
  template <std::integral Index>
  Neuron(Index index) : id(static_cast<std::int64_t>(index)) {}
  Neuron(std::string name) : id(std::move(name)) {}
  Neuron(const char* name) : id(name) {}

  std::variant<std::int64_t, std::string> id;
};

struct Population {
  std::string name{};
  std::uint32_t size = 0;  // 0: as many as there are names
  std::string model{};
  std::string synapse{};  // empty: the model's usual one
  std::map<std::string, Value, std::less<>> parameters{};
  std::vector<std::string> names{};
  Origin origin{};
};

// One population, or several that count as one list of neurons.
struct Populations {
  Populations() = default;
  Populations(const char* name) : names{name} {}
  Populations(std::string name) : names{std::move(name)} {}
  Populations(std::initializer_list<std::string> list) : names(list) {}

  std::vector<std::string> names;
};

// Columns of equal length, with neurons by index. `weight` and `delay` stay empty where they are given otherwise.
struct ConnectionTable {
  std::vector<std::uint32_t> pre{};
  std::vector<std::uint32_t> post{};
  std::vector<double> weight{};
  std::vector<double> delay{};
  Origin origin{};
};

struct AllToAll {};
struct OneToOne {};
struct Probability {
  double value;
};
struct InDegree {
  std::uint32_t value;
};
struct OutDegree {
  std::uint32_t value;
};
struct Count {
  std::uint64_t value;
};

using Rule = std::variant<AllToAll, OneToOne, Probability, InDegree, OutDegree, Count, ConnectionTable>;

// Hardwired connections.
struct Projection {
  Populations from{};
  Populations to{};
  Rule rule{};
  Value weight = 1;
  Value delay = 1;
  double weightScale = 1;  // multiplies a table's weights
  bool autapses = true;
  bool multapses = true;
  Origin origin{};
};

// Where activity may create, strengthen, weaken and remove connections.
struct Pathway {
  std::string from{};
  std::string to{};
  double horizon = 0;
  Rule rule{};  // the permitted pairs
  double initialWeight = 0.8;
  double strengthen = 0.2;
  double weaken = 0.1;
  double maxWeight = 3;
  ConnectionTable connections{};  // in place at the start
  Origin origin{};
};

struct Poisson {
  double rate;
};

// Without `neurons`, each time is an event on every chosen neuron.
struct SpikeTimes {
  std::vector<double> times{};
  std::vector<std::uint32_t> neurons{};
  Origin origin{};
};

struct Current {
  Value amplitude;
};

struct Stimulus {
  std::string to{};
  std::variant<SpikeTimes, Poisson, Current> source{};
  std::vector<Neuron> neurons{};  // empty: all
  std::optional<Value> weight{};  // without one, events force spikes
  double start = 0;
  double stop = kInfinity;
  std::optional<double> repeat{};  // the period
  std::optional<std::uint64_t> cycles{};
  Origin origin{};
};

struct VoltageProbe {
  std::string population{};
  std::vector<Neuron> neurons{};  // empty: all
  Origin origin{};
};

struct Recording {
  bool spikes = true;
  bool connections = true;
  std::vector<VoltageProbe> voltages{};
  std::optional<double> interval{};  // between voltages; every step without
  Origin origin{};
};

struct Network {
  double dt = 1;
  std::optional<double> duration{};
  std::uint64_t seed = 1;
  std::vector<Population> populations{};
  std::vector<Projection> projections{};
  std::vector<Pathway> pathways{};
  std::vector<Stimulus> stimuli{};
  Recording record{};
  Origin origin{};
};

}  // namespace ranvier
