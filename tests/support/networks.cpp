#include "support/networks.hpp"

#include <random>

namespace ranvier::test {
namespace {

class NetworkDraw {
 public:
  explicit NetworkDraw(std::uint64_t seed) : random_(seed), network_{.dt = pick({1.0, 0.1, 0.25}), .seed = seed} {}

  Network draw() {
    for (std::uint32_t i = 0, count = 1 + below(4); i < count; ++i) addPopulation("p" + std::to_string(i));
    for (std::uint32_t i = below(5); i > 0; --i) addProjection();
    for (std::uint32_t i = below(3); i > 0; --i) addPathway();
    for (std::uint32_t i = 1 + below(4); i > 0; --i) addStimulus();
    network_.record.interval = ms(1 + below(3));
    return network_;
  }

 private:
  std::uint32_t below(std::size_t bound) { return static_cast<std::uint32_t>(random_() % bound); }
  double ms(double steps) const { return steps * network_.dt; }
  const Population& anyPopulation() { return network_.populations[below(network_.populations.size())]; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  void addPopulation(const std::string& name) {
    const auto size = pick<std::uint32_t>({2, 7, 33, 64, 130});
    Population population = thresholdCells(name, size, pick({1.0, 4.0, 20.0}), ms(below(4)));
    const std::uint32_t kind = below(8);
    if (kind >= 2) {
      population = lifCells(name, size, pick({"delta", "current", "current", "alpha", "conductance"}), {{"c_m", 2}});
      if (kind == 2) {
        population = {name, size, "adex", "", {{"c_m", 20}, {"g_leak", 1}, {"b", pick<Value>({5, Uniform{0, 9}})}}};
      }
      if (kind == 3) population = {name, size, "izhikevich"};
      auto& parameters = population.parameters;
      parameters.emplace("v_init", Uniform{-70, -54});
      parameters.emplace("noise", pick({0.0, 0.0, 1.5}));
      if (kind != 3) parameters.emplace("refractory", pick<Value>({0, ms(3), Uniform{0, ms(5)}}));
      if (population.synapse == "current") {
        parameters.insert(
            {{"tau_inh", pick({2.0, 5.0})}, {"reset_synapses", below(2)}, {"freeze_synapses", below(3) / 2}});
      }
      if (population.synapse == "alpha") network_.record.probes.push_back({name, {1}, "i_inh"});
      network_.record.probes.push_back({name, {0, size - 1}});
    }
    network_.populations.push_back(population);
    network_.stimuli.push_back({.to = name, .source = Poisson{pick({10, 30, 100}) / network_.dt}});
  }

  Rule anyRule(std::uint32_t sources, std::uint32_t targets) {
    ConnectionTable table;
    for (std::uint32_t row = below(200); row > 0; --row) {
      table.pre.push_back(below(sources));
      table.post.push_back(below(targets));
    }
    return pick<Rule>({AllToAll{}, Probability{0.2}, InDegree{below(sources)}, OutDegree{below(targets)},
                       Count{below(std::size_t{sources - 1} * targets)}, table});
  }

  void addProjection() {
    const Population& from = anyPopulation();
    const Population& to = anyPopulation();
    Projection projection{.from = from.name, .to = to.name, .rule = anyRule(from.size, to.size)};
    // The tiny and the huge weight lead to wide sums and wide words.
    projection.weight = pick<Value>({0.5, -1.25, Normal{0.2, 1}, Uniform{-2, 1}, 1e-7});
    if (to.model == "threshold" && network_.populations[0].model == "threshold" && below(3) == 0) {
      projection.weight = Uniform{-3e3, 1e-3};
    }
    projection.delay = pick<Value>({ms(1), ms(7), Uniform{0, ms(12)}, Normal{ms(5), ms(3)}, Uniform{ms(3), ms(700)}});
    if (!std::holds_alternative<ConnectionTable>(projection.rule)) {
      projection.autapses = below(2) == 0;
      projection.multapses = below(2) == 0;
      if (&to != &network_.populations.front()) projection.to.names.push_back(network_.populations.front().name);
    }
    if (below(2) == 0) addPlasticity(projection);
    network_.projections.push_back(projection);
  }

  void addPlasticity(Projection& projection) {
    const std::uint32_t kind = below(4);
    if (kind == 3 || below(3) == 0) projection.shortTerm = {.u = 0.3, .tauRec = ms(20), .tauFac = pick({0.0, ms(9)})};
    if (kind == 3) return;
    const double limit = pick({3.0, -2.0});
    projection.weight = Uniform{std::min(limit, 0.0), std::max(limit, 0.0)};
    projection.stdp = {.rule = static_cast<Stdp::Rule>(kind),
                       .maxWeight = limit,
                       .potentiation = 0.2,
                       .tauPost = ms(7),
                       .interval = ms(33)};
  }

  void addPathway() {
    const Population& from = anyPopulation();
    const Population& to = anyPopulation();
    Pathway pathway{from.name, to.name, ms(pick({1, 3, 8, 9, 20})), anyRule(from.size, to.size)};
    pathway.weaken = pick({0.1, 0.0, 0.333, 5.0});
    pathway.initialWeight = pick({0.8, 0.05, 3.5});
    pathway.inhibitory = below(3) == 0;
    pathway.connections = {{below(from.size)}, {below(to.size)}, {pick({0.3, 7.0})}, {ms(1)}};
    network_.pathways.push_back(pathway);
  }

  void addStimulus() {
    const Population& to = anyPopulation();
    Stimulus stimulus{.to = to.name, .start = ms(below(20))};
    for (std::uint32_t neuron = 0, gap = below(4); gap > 0 && neuron < to.size; neuron += gap) {
      stimulus.neurons.emplace_back(neuron);
    }
    stimulus.stop = stimulus.start + ms(1 + below(30));
    if (below(2) == 0) stimulus.repeat = ms(30);
    const std::uint32_t kind = below(4);
    const double kilohertz = 1000 / network_.dt;
    const std::vector<double> times{stimulus.start, ms(21), ms(25)};
    if (kind == 0) stimulus.source = Current{pick<Value>({Uniform{-1, 4}, Series{times, {2, -1, 5}}})};
    if (kind == 1) {
      stimulus.source = Poisson{pick<Value>({0.02 * kilohertz, 0.5 * kilohertz, 300 * kilohertz, Uniform{0, kilohertz},
                                             Series{times, {kilohertz, 0, 0.03 * kilohertz}}})};
    }
    if (kind == 2) stimulus.source = SpikeTimes{{ms(below(30)), ms(below(30)), stimulus.start, stimulus.start}};
    if (kind == 3) stimulus.source = Pick{stimulus.neurons.empty() ? 1 + below(2) : 1};
    const std::uint32_t effect = kind == 0 ? 0 : below(4);
    if (effect == 1 && to.model != "threshold") stimulus.kick = pick<Value>({0.05, Normal{0, 0.1}});
    if (effect > 1) stimulus.weight = pick<Value>({0.4, -0.01, Normal{0, 1}});
    network_.stimuli.push_back(stimulus);
  }

  std::mt19937_64 random_;
  Network network_;
};

}  // namespace

Population thresholdCells(std::string name, std::uint32_t size, double threshold, double refractory) {
  return {std::move(name), size, "threshold", "", {{"threshold", threshold}, {"refractory", refractory}}};
}

Population lifCells(std::string name, std::uint32_t size, std::string synapse,
                    std::map<std::string, Value, std::less<>> parameters) {
  return {std::move(name), size, "lif", std::move(synapse), std::move(parameters)};
}

Stimulus forcedAt(std::string population, std::vector<double> times) {
  return {.to = std::move(population), .source = SpikeTimes{std::move(times)}};
}

std::vector<double> timesOf(std::span<const Spike> spikes, std::uint32_t population, std::uint32_t neuron) {
  std::vector<double> times;
  for (const Spike& spike : spikes) {
    if (spike.population == population && spike.neuron == neuron) times.push_back(spike.time);
  }
  return times;
}

Network chaoticNetwork() {
  const Uniform anyVoltage{-70, -55};
  Network network{.dt = 0.1, .seed = 7};
  network.populations = {
      lifCells("exc", 400, "current", {{"v_init", anyVoltage}, {"tau_inh", 4}}),
      lifCells("inh", 100, "current", {{"v_init", anyVoltage}, {"tau_m", Normal{10, 1, 5}}}),
      lifCells("fast", 77, "delta", {{"v_init", anyVoltage}, {"i_offset", 300}}),
  };
  network.projections = {
      {.from = "exc",
       .to = {"exc", "inh"},
       .rule = InDegree{60},
       .weight = Normal{120, 12, 0},
       .delay = Normal{1.5, 0.75}},
      {.from = "inh", .to = {"exc", "inh"}, .rule = Count{10000}, .weight = Normal{-400, 40}, .delay = Uniform{0.1, 2}},
      {.from = "exc", .to = "fast", .rule = Probability{0.1}, .weight = Uniform{0, 1}, .delay = Uniform{1, 40}},
      {.from = "fast", .to = "inh", .rule = OutDegree{10}, .weight = 87.8085, .delay = 0.3},
  };
  network.pathways = {
      {.from = "exc",
       .to = "exc",
       .horizon = 2,
       .rule = InDegree{40},
       .initialWeight = 8,
       .strengthen = 2,
       .weaken = 3,
       .maxWeight = 30},
      {.from = "inh", .to = "fast", .horizon = 0.5},
  };
  network.stimuli = {
      {.to = "exc", .source = Poisson{8000}, .weight = 35},
      {.to = "inh", .source = Poisson{200}, .weight = 600},
  };
  network.record.probes = {{"exc", {0, 399}}, {"fast", {5}}};
  return network;
}

Network randomNetwork(std::uint64_t seed) { return NetworkDraw(seed).draw(); }

}  // namespace ranvier::test
