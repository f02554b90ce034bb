#include "network/network_facts.hpp"

#include "base/text.hpp"

namespace ranvier {
namespace {

// Adds the facts of one part, each named as its key in a model file.
class Part {
 public:
  Part(Facts& facts, std::string name) : facts_(facts), suffix_(" of " + std::move(name)) {}

  template <class T>
  void show(std::string_view key, const T& shown) const {
    facts_.add(nameOf(key), shown);
  }

  template <class... Values>
  void digest(std::string_view key, const Values&... values) const {
    facts_.addDigest(nameOf(key), values...);
  }

  void add(std::string_view key, const Populations& given) const {
    show(key, fmt::to_string(fmt::join(given.names, ", ")));
  }
  void add(std::string_view key, const Value& given) const { add(key, given.form); }
  void add(std::string_view key, double given) const { show(key, given); }
  void add(std::string_view key, Uniform given) const { range(key, "uniform", given.low, given.high); }
  void add(std::string_view key, Spread given) const { range(key, "spread", given.low, given.high); }
  void add(std::string_view key, const std::vector<double>& given) const { digest(key, given); }
  void add(std::string_view key, const Series& given) const { digest(key, given.times, given.values); }

  void add(std::string_view key, Normal given) const {
    const bool bounded = given.min > -kInfinity || given.max < kInfinity;
    show(key, fmt::format("normal [{}, {}]{}", given.mean, given.sd,
                          bounded ? fmt::format(" from {} to {}", given.min, given.max) : ""));
  }

  void add(std::string_view key, const std::vector<Neuron>& given) const {
    std::vector<std::string> ids;
    ids.reserve(given.size());
    for (const Neuron& neuron : given) {
      ids.push_back(std::visit([](auto& id) { return fmt::to_string(id); }, neuron.id));
    }
    digest(key, ids);
  }

  void add(std::string_view key, AllToAll /*given*/) const { show(key, "all_to_all"); }
  void add(std::string_view key, OneToOne /*given*/) const { show(key, "one_to_one"); }
  void add(std::string_view key, Probability given) const { rule(key, "probability", given.value); }
  void add(std::string_view key, InDegree given) const { rule(key, "in_degree", given.value); }
  void add(std::string_view key, OutDegree given) const { rule(key, "out_degree", given.value); }
  void add(std::string_view key, Count given) const { rule(key, "count", given.value); }

  void add(std::string_view key, const ConnectionTable& given) const {
    digest(key, given.pre, given.post, given.weight, given.delay);
  }

  void add(std::string_view key, const std::shared_ptr<const ConnectionRows>& given) const {
    if (given) digest(key, given->starts, given->post, given->kind, given->weight, given->delay);
  }

  void add(std::string_view /*key*/, const SpikeTimes& given) const { digest("times", given.times, given.neurons); }
  void add(std::string_view /*key*/, const Poisson& given) const { add("rate", given.rate); }
  void add(std::string_view /*key*/, const Current& given) const { add("current", given.amplitude); }
  void add(std::string_view /*key*/, Pick given) const { show("pick", given.count); }

  template <class... Forms>
  void add(std::string_view key, const std::variant<Forms...>& given) const {
    std::visit([&](const auto& form) { this->add(key, form); }, given);
  }

  void addIfSet(std::string_view key, const std::optional<Value>& given) const {
    if (given) add(key, *given);
  }

 private:
  std::string nameOf(std::string_view key) const { return std::string(key) + suffix_; }

  void range(std::string_view key, std::string_view form, double low, double high) const {
    show(key, fmt::format("{} [{}, {}]", form, low, high));
  }

  void rule(std::string_view key, std::string_view name, auto value) const {
    show(key, fmt::format("{} {}", name, value));
  }

  Facts& facts_;
  std::string suffix_;
};

void describe(const Part& part, const Population& population) {
  part.show("size", std::max<std::size_t>(population.size, population.names.size()));
  part.show("model", population.model);
  if (!population.synapse.empty()) part.show("synapse", population.synapse);
  for (const auto& [key, value] : population.parameters) part.add(key, value);
  part.digest("the list of names", population.names);
  for (const Annotation& column : population.annotations) part.digest("column " + inQuotes(column.name), column.values);
}

void describe(const Part& part, const Projection& projection) {
  part.add("from", projection.from);
  part.add("to", projection.to);
  part.add("the wiring", projection.rule);
  part.add("weight", projection.weight);
  part.add("delay", projection.delay);
  part.show("weight_scale", projection.weightScale);
  part.show("autapses", projection.autapses);
  part.show("multapses", projection.multapses);
  if (const auto& stdp = projection.stdp) {
    part.show("stdp.rule", std::array{"multiplicative", "additive", "izhikevich"}.at(static_cast<int>(stdp->rule)));
    part.show("stdp.max_weight", stdp->maxWeight);
    part.show("stdp.potentiation", stdp->potentiation);
    part.show("stdp.depression", stdp->depression);
    part.show("stdp.tau_pre", stdp->tauPre);
    part.show("stdp.tau_post", stdp->tauPost);
    part.show("stdp.interval", stdp->interval);
    part.show("stdp.drift", stdp->drift);
    part.show("stdp.retention", stdp->retention);
  }
  if (const auto& shortTerm = projection.shortTerm) {
    part.show("short_term.u", shortTerm->u);
    part.show("short_term.tau_rec", shortTerm->tauRec);
    part.show("short_term.tau_fac", shortTerm->tauFac);
  }
}

void describe(const Part& part, const Pathway& pathway) {
  part.show("from", pathway.from);
  part.show("to", pathway.to);
  part.show("horizon", pathway.horizon);
  part.add("the wiring", pathway.rule);
  part.show("initial_weight", pathway.initialWeight);
  part.show("strengthen", pathway.strengthen);
  part.show("weaken", pathway.weaken);
  part.show("max_weight", pathway.maxWeight);
  part.show("inhibitory", pathway.inhibitory);
  part.add("the table of first connections", pathway.connections);
}

void describe(const Part& part, const Stimulus& stimulus) {
  part.add("to", stimulus.to);
  part.add("", stimulus.source);
  part.add("the list of neurons", stimulus.neurons);
  part.addIfSet("weight", stimulus.weight);
  part.addIfSet("kick", stimulus.kick);
  part.show("start", stimulus.start);
  part.show("stop", stimulus.stop);
  part.show("repeat", stimulus.repeat);
  part.show("cycles", stimulus.cycles);
}

void describe(const Part& part, const StateProbe& probe) {
  part.show("population", probe.population);
  part.add("the list of neurons", probe.neurons);
  part.show("variable", probe.variable);
}

void describe(const Part& part, const Experiment& experiment) {
  part.add("stimulate", experiment.stimulate);
  part.add("silence", experiment.silence);
  part.add("remove", experiment.remove);
  part.show("rate", experiment.rate);
  part.addIfSet("weight", experiment.weight);
  part.addIfSet("kick", experiment.kick);
  part.show("refractory", experiment.refractory);
  part.show("start", experiment.start);
  part.show("stop", experiment.stop);
}

template <class Item>
void describeEach(Facts& facts, std::string_view one, std::string_view many, const std::vector<Item>& items) {
  facts.add(fmt::format("the number of {}", many), items.size());
  for (std::size_t i = 0; i < items.size(); ++i) describe(Part(facts, fmt::format("{} {}", one, i)), items[i]);
}

}  // namespace

Facts factsOf(const Network& network) {
  Facts facts;
  facts.add("dt", network.dt);
  facts.add("seed", network.seed);
  std::vector<std::string> names;
  for (const Population& population : network.populations) {
    describe(Part(facts, "population " + inQuotes(names.emplace_back(population.name))), population);
  }
  facts.addDigest("the list of populations", names);
  describeEach(facts, "projection", "projections", network.projections);
  describeEach(facts, "pathway", "pathways", network.pathways);
  describeEach(facts, "stimulus", "stimuli", network.stimuli);
  describeEach(facts, "probe", "probes", network.record.probes);
  facts.add("the recording of spikes", network.record.spikes);
  facts.add("the interval of the recording", network.record.interval);
  describe(Part(facts, "the experiment"), network.experiment);
  return facts;
}

}  // namespace ranvier
