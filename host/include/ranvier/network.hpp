// The description of a network. It knows no hardware, and is checked when a Simulation is made from it.
// Units are ms, mV, pA, pF and Hz. docs/model-file.md explains each field under the same name.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <map>
#include <memory>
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

// For delays: the connections that a rule draws take each step from `low` to `high` in turn.
struct Spread {
  double low;
  double high;
};

// For rates and currents: each value holds from its time until the next. Before the first time it is zero.
struct Series {
  std::vector<double> times{};
  std::vector<double> values{};
  Origin origin{};
};

// One number, a distribution, a number for each neuron, or one of the two special forms above.
struct Value {
  Value(double number) : form(number) {}
  Value(Uniform uniform) : form(uniform) {}
  Value(Normal normal) : form(normal) {}
  Value(std::vector<double> each) : form(std::move(each)) {}
  Value(Spread spread) : form(spread) {}
  Value(Series series) : form(std::move(series)) {}

  std::variant<double, Uniform, Normal, std::vector<double>, Spread, Series> form;
};

// A neuron by index or by name. In a list, a query such as "type=MN9&side=left" stands for all that match.
struct Neuron {
  template <std::integral Index>
  Neuron(Index index) : id(static_cast<std::int64_t>(index)) {}
  Neuron(std::string name) : id(std::move(name)) {}
  Neuron(const char* name) : id(name) {}

  std::variant<std::int64_t, std::string> id;
};

// A fact about each neuron of a population, such as its cell type.
struct Annotation {
  std::string name{};
  std::vector<std::string> values{};
};

struct Population {
  std::string name{};
  std::uint32_t size = 0;  // 0: as many as there are names
  std::string model{};
  std::string synapse{};  // empty: the model's usual one
  std::map<std::string, Value, std::less<>> parameters{};
  std::vector<std::string> names{};
  Origin origin{};
  std::vector<Annotation> annotations{};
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

// Many connections in little memory, which copies of a network share. They are for a projection without plasticity from
// one population to one. Connections of one kind have the same weight and delay.
struct ConnectionRows {
  std::vector<std::uint64_t> starts{};  // of each source's connections, and the end of the last
  std::vector<std::uint32_t> post{};
  std::vector<std::uint32_t> kind{};
  std::vector<double> weight{};  // for each kind
  std::vector<double> delay{};   // for each kind, or empty if the projection has one for all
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

using Rule = std::variant<AllToAll, OneToOne, Probability, InDegree, OutDegree, Count, ConnectionTable,
                          std::shared_ptr<const ConnectionRows>>;

// Spike-timing-dependent plasticity. The defaults of what is left out depend on the rule.
struct Stdp {
  enum class Rule : std::uint8_t { kMultiplicative, kAdditive, kIzhikevich };

  Rule rule = Rule::kMultiplicative;
  double maxWeight = 0;
  std::optional<double> potentiation{};
  std::optional<double> depression{};
  std::optional<double> tauPre{};
  std::optional<double> tauPost{};
  double interval = 1000;  // these three are for Izhikevich's rule
  double drift = 0.01;
  double retention = 0.9;
  Origin origin{};
};

// Tsodyks and Markram's short-term depression and facilitation.
struct ShortTerm {
  double u = 0.5;
  double tauRec = 800;
  double tauFac = 0;
  Origin origin{};
};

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
  std::optional<Stdp> stdp{};
  std::optional<ShortTerm> shortTerm{};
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
  bool inhibitory = false;
  ConnectionTable connections{};  // in place at the start
  Origin origin{};
};

struct Poisson {
  Value rate;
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

// In each step, an event on each of so many neurons drawn at random.
struct Pick {
  std::uint32_t count = 1;
};

struct Stimulus {
  Populations to{};  // several only without `neurons`, and without events for single ones
  std::variant<SpikeTimes, Poisson, Current, Pick> source{};
  std::vector<Neuron> neurons{};  // empty: all
  std::optional<Value> weight{};  // without this or a kick, events force spikes
  std::optional<Value> kick{};    // mV, straight onto the voltage
  double start = 0;
  double stop = kInfinity;
  std::optional<double> repeat{};  // the period
  std::optional<std::uint64_t> cycles{};
  Origin origin{};
};

struct StateProbe {
  std::string population{};
  std::vector<Neuron> neurons{};  // empty: all
  std::string variable = "v";
  Origin origin{};
};

struct Recording {
  bool spikes = true;
  bool connections = true;
  std::vector<StateProbe> probes{};
  std::optional<double> interval{};        // between samples; every step without
  bool weights = true;                     // of projections with STDP, at the end
  std::optional<double> weightInterval{};  // and this often on the way
  Origin origin{};
  bool rates = true;
  bool sonata = false;  // spikes in SONATA's format too
};

// What is done to chosen cells of any population, and how many times.
struct Experiment {
  std::vector<Neuron> stimulate{};  // with Poisson events
  std::vector<Neuron> silence{};    // they fire, but reach no other cell
  std::vector<Neuron> remove{};     // they have no connections, and no spikes
  double rate = 100;
  std::optional<Value> weight{};  // without this or a kick, events force spikes
  std::optional<Value> kick{};
  std::optional<double> refractory{};  // of the stimulated cells
  double start = 0;
  double stop = kInfinity;
  std::optional<std::uint32_t> trials{};  // if given, results have a column for the trial
  std::uint32_t firstTrial = 0;           // which is the one that a Simulation runs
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
  std::vector<std::string> files{};  // that it was read from, which results never replace
  Experiment experiment{};
};

}  // namespace ranvier
