// What a closed loop changes between steps. Learning and weights change by way of the portable state, so no back end
// has code for them.
#include <fmt/format.h>

#include "network/weight_scales.hpp"
#include "simulation/implementation.hpp"

namespace ranvier {
namespace {

using namespace kernels;
using Implementation = Simulation::Implementation;

u32 neuronOf(const Implementation& self, std::string_view population, const Neuron& neuron, const Place& place) {
  const u32 index = self.blueprint.directory.population(population, place);
  return self.plan.populations[index].neurons.begin + self.blueprint.directory.index(index, neuron, place);
}

void edit(Implementation& self, bool learning, const std::function<void(TrialState&)>& change) {
  self.requireSound();
  const TrialState next = Peers(self.built.ranks).makeTogether([&] {
    TrialState state = self.engine.trial->save();
    change(state);
    return state;
  });
  self.engine.replace(next, learning);
}

// Checks connections that are to replace those of a pathway. Its sums of input have room for no others.
class Replacement {
 public:
  Replacement(const Implementation& self, std::size_t index)
      : self_(self),
        pathway_(self.pathwayAt(index)),
        first_(self.blueprint.initial.dynamic[index]),
        step_(static_cast<double>(std::abs(pathway_.unit)) / self.plan.view().populationOf(pathway_.to.begin).scale) {}

  // Those into owned neurons, by pre, post and delay.
  std::vector<Connection> lower(std::span<const DynamicConnection> given) const {
    std::vector<Connection> connections;
    for (const DynamicConnection& each : given) {
      const Connection connection = lower(each);
      if (self_.plan.owned.contains(connection.post)) connections.push_back(connection);
    }
    std::ranges::sort(connections, {}, identityOf);
    if (const auto twice = std::ranges::adjacent_find(connections, {}, identityOf); twice != connections.end()) {
      refuse(*twice, "is given twice with the same delay");
    }
    const std::vector<bool> permitted = findPermitted(connections);
    for (std::size_t i = 0; i < connections.size(); ++i) {
      const auto atFirst = std::ranges::equal_range(first_, identityOf(connections[i]), {}, identityOf);
      const i64 most = std::max(permitted[i] ? std::max(pathway_.rule.initial, pathway_.rule.limit) : 0,
                                atFirst.empty() ? 0 : atFirst.front().weight);
      if (most == 0) refuse(connections[i], "is no pair that the pathway permits");
      if (connections[i].weight > most) {
        refuse(connections[i], fmt::format("can weigh at most {:.10g}", static_cast<double>(most) * step_));
      }
    }
    return connections;
  }

 private:
  [[noreturn]] void refuse(const Connection& c, std::string_view problem) const {
    placeOfCall("setConnections")
        .fail(fmt::format("the connection from {} to {} {}", c.pre - pathway_.from.begin, c.post - pathway_.to.begin,
                          problem));
  }

  Connection lower(const DynamicConnection& given) const {
    Connection connection{pathway_.from.begin + given.pre, pathway_.to.begin + given.post};
    if (given.pre >= pathway_.from.size() || given.post >= pathway_.to.size()) {
      refuse(connection,
             fmt::format("lies outside the {} sources and {} targets", pathway_.from.size(), pathway_.to.size()));
    }
    const double steps = math::roundToSteps(given.delay, self_.plan.dt);
    if (!(steps >= 1 && steps <= pathway_.horizon)) {
      refuse(connection, fmt::format("needs a delay from one step to the horizon, but has {}", given.delay));
    }
    const double units = (pathway_.unit < 0 ? std::fabs(given.weight) : given.weight) / step_;
    if (!(units > 0.5 && std::fabs(units - std::rint(units)) <= kWeightTolerance * units)) {
      refuse(connection, fmt::format("needs a weight that is a multiple of {:.10g} above zero, as all in this pathway "
                                     "are, but has {}",
                                     step_, given.weight));
    }
    connection.delay = static_cast<u32>(steps);
    connection.weight = static_cast<i64>(std::min(std::rint(units), 0x1p62));
    return connection;
  }

  std::vector<bool> findPermitted(std::span<const Connection> connections) const {
    std::vector<bool> permitted(connections.size());
    if (pathway_.permitsAll()) {
      for (std::size_t i = 0; i < connections.size(); ++i) permitted[i] = connections[i].pre != connections[i].post;
      return permitted;
    }
    const WiringTables tables = self_.plan.view().wiring;
    const auto pairOf = [](const Connection& c) { return std::pair(c.pre, c.post); };
    forEachUnit(self_.plan, pathway_.pairs, self_.plan.owned, [&](u64 unit) {
      pathway_.pairs.forEachPair(tables, unit, [&](u32 pre, u32 post) {
        for (const Connection& c : std::ranges::equal_range(connections, std::pair(pre, post), {}, pairOf)) {
          permitted[static_cast<std::size_t>(&c - connections.data())] = true;
        }
      });
    });
    return permitted;
  }

  const Implementation& self_;
  const PathwayPlan& pathway_;
  const std::vector<Connection>& first_;
  double step_;  // of weights
};

}  // namespace

void Simulation::fire(std::string_view population, const Neuron& neuron) {
  static const Place kPlace = placeOfCall("fire");
  implementation_->inputs.force(neuronOf(*implementation_, population, neuron, kPlace));
}

void Simulation::setCurrent(std::string_view population, const Neuron& neuron, double current) {
  static const Place kPlace = placeOfCall("setCurrent").at("current");
  implementation_->inputs.setCurrent(neuronOf(*implementation_, population, neuron, kPlace), kPlace.finite(current));
}

bool Simulation::learning() const { return implementation_->engine.learns; }

void Simulation::setLearning(bool on) {
  if (on != learning()) edit(*implementation_, on, [](TrialState& /*state*/) {});
}

void Simulation::setWeights(std::size_t projection, std::span<const float> weights) {
  Implementation& self = *implementation_;
  const Place place = placeOfCall("setWeights");
  const auto planned = self.blueprint.plasticProjections.find(projection);
  if (planned == self.blueprint.plasticProjections.end() || !planned->second.learns) {
    place.fail(
        fmt::format("there is no projection {} with STDP, and only the weights of those can change", projection));
  }
  // Each rank's synapses lie in the order in which all are listed.
  std::vector<float> owned;
  std::size_t count = 0;
  this->weights(projection, [&](std::span<const PlasticSynapse> synapses) {
    for (const PlasticSynapse& synapse : synapses) {
      const bool isOwned = self.plan.owned.contains(self.plan.populations[synapse.to].neurons.begin + synapse.post);
      if (isOwned && count < weights.size()) owned.push_back(weights[count]);
      ++count;
    }
  });
  if (count != weights.size()) {
    place.fail(
        fmt::format("projection {} has {} synapses, but {} weights are given", projection, count, weights.size()));
  }
  edit(self, learning(), [&](TrialState& state) {
    auto weight = owned.begin();
    for (const PlasticPlan& own : self.plan.plastic) {
      if (own.projection != projection) continue;
      forEachSynapse(self.plan, own, [&](u64 /*row*/, u64 synapse) {
        if (!(*weight >= own.stdp.leastWeight && *weight <= own.stdp.mostWeight)) {
          place.at("weight").require(false, "must lie between 0 and the max_weight of STDP", *weight);
        }
        state.plastic.weights[synapse] = *weight++;
      });
    }
  });
}

void Simulation::setConnections(std::size_t pathway, std::span<const DynamicConnection> connections) {
  const Replacement replacement(*implementation_, pathway);
  edit(*implementation_, learning(),
       [&](TrialState& state) { state.dynamic[pathway] = replacement.lower(connections); });
}

}  // namespace ranvier
