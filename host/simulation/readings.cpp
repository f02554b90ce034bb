// What can be read of a simulation's state, joined over its ranks.
#include <fmt/format.h>

#include "base/text.hpp"
#include "simulation/implementation.hpp"
#include "simulation/sort_stably.hpp"

namespace ranvier {
namespace {

using namespace kernels;
using Implementation = Simulation::Implementation;

std::vector<u64> countsOf(const Implementation& self) {
  const Range owned = self.plan.owned;
  const Vector<u64> own = self.engine.trial->neurons().spikeCounts;
  std::vector<u64> counts = self.built.sharers().joined(std::span(own).subspan(owned.begin, owned.size()));
  for (const Cell cell : self.blueprint.cells.removed) {
    counts[self.plan.populations[cell.population].neurons.begin + cell.neuron] = 0;
  }
  return counts;
}

std::vector<u64> spikesByPopulation(const Implementation& self) {
  // A back end's own counts may include part of a step that failed.
  if (self.blueprint.recordsSpikes) return self.recordedCounts;
  const std::vector<u64> counts = countsOf(self);
  std::vector<u64> sums(self.plan.populations.size());
  for (u32 neuron = 0; neuron < counts.size(); ++neuron) sums[self.plan.populationIndex[neuron]] += counts[neuron];
  return sums;
}

// The synapses of one plan from some sources, by pre, delay and post.
void appendSynapses(const Implementation& self, const PlasticPlan& own, Range sources, const Vector<float>& weights,
                    std::vector<PlasticSynapse>& synapses) {
  const Plan& plan = self.plan;
  const u64* const firstRows = &plan.plasticSourceRows[own.firstSource];
  for (u64 row = firstRows[sources.begin - own.from.begin]; row < firstRows[sources.end - own.from.begin]; ++row) {
    const Spike pre = self.locate(plan.plasticRows[row].delay, plan.plasticRows[row].source);
    for (u64 i = plan.plasticRows[row].first; i < plan.plasticRows[row + 1].first; ++i) {
      const u32 to = plan.populationIndex[own.to.begin];
      synapses.push_back({pre.population, pre.neuron, to, plan.plasticTargets[i] - plan.populations[to].neurons.begin,
                          pre.time, weights[i]});
    }
  }
}

}  // namespace

const PathwayPlan& Implementation::pathwayAt(std::size_t index) const {
  if (index < plan.pathways.size()) return plan.pathways[index];
  throw InputError(fmt::format("there is no pathway {}: the network has {}", index, plan.pathways.size()));
}

std::vector<double> Simulation::voltages(std::string_view population) const {
  const Implementation& self = *implementation_;
  const Place place = placeOfCall("voltages");
  const PopulationPlan& own = self.plan.populations[self.blueprint.directory.population(population, place)];
  if (!hasVoltage(own)) place.fail(fmt::format("the neurons of {} have no voltage", inQuotes(population)));
  HostNeurons neurons = self.engine.trial->neurons();
  const PlanView view = self.plan.view();
  const Range owned = own.neurons.overlap(self.plan.owned);
  std::vector<double> values;
  for (u32 neuron = owned.begin; neuron < owned.end; ++neuron) {
    values.push_back(readProbe(view, neurons.view(), {neuron, 0}));
  }
  return self.built.sharers().joined<double>(values);
}

std::vector<std::uint64_t> Simulation::spikeCounts(std::string_view population) const {
  return spikeCounts()[implementation_->blueprint.directory.population(population, placeOfCall("spikeCounts"))];
}

std::vector<std::vector<std::uint64_t>> Simulation::spikeCounts() const {
  const std::vector<u64> counts = countsOf(*implementation_);
  std::vector<std::vector<u64>> all;
  for (const PopulationPlan& own : implementation_->plan.populations) {
    all.emplace_back(counts.begin() + own.neurons.begin, counts.begin() + own.neurons.end);
  }
  return all;
}

std::vector<DynamicConnection> Simulation::connections(std::size_t pathway) const {
  std::vector<DynamicConnection> all;
  connections(pathway,
              [&](std::span<const DynamicConnection> piece) { all.insert(all.end(), piece.begin(), piece.end()); });
  return all;
}

void Simulation::connections(std::size_t pathway,
                             const std::function<void(std::span<const DynamicConnection>)>& visit) const {
  const Implementation& self = *implementation_;
  const PathwayPlan& plan = self.pathwayAt(pathway);
  const double scale = self.plan.view().populationOf(plan.to.begin).scale;
  // Worth a launch or an exchange, or else within the cache.
  const u64 pieceSize = device() == Device::kGpu || !self.plan.ownsAll() ? 1 << 18 : 1 << 13;
  std::vector<DynamicConnection> piece;
  self.trial.forEachDynamic(static_cast<u32>(pathway), pieceSize, [&](std::span<const Connection> connections) {
    piece.clear();
    for (const Connection& c : connections) {
      piece.push_back({c.pre - plan.from.begin, c.post - plan.to.begin, self.clock.ms(c.delay),
                       static_cast<double>(c.weight * plan.unit) / scale});
    }
    visit(piece);
  });
}

std::vector<PlasticSynapse> Simulation::weights(std::size_t projection) const {
  std::vector<PlasticSynapse> all;
  weights(projection,
          [&](std::span<const PlasticSynapse> piece) { all.insert(all.end(), piece.begin(), piece.end()); });
  return all;
}

void Simulation::weights(std::size_t projection,
                         const std::function<void(std::span<const PlasticSynapse>)>& visit) const {
  const Implementation& self = *implementation_;
  constexpr u64 kPieceSize = 1 << 14;
  const auto planned = self.blueprint.plasticProjections.find(projection);
  if (planned == self.blueprint.plasticProjections.end()) return;
  const Peers sharers = self.built.sharers();
  const Range from = planned->second.from;
  if (self.engine.weightsRead.empty()) self.engine.weightsRead = self.engine.trial->plastic().weights;
  const Vector<float>& weights = self.engine.weightsRead;
  const u64 pieces = sharers.sum(weights.size()) / kPieceSize + 1;
  const auto width = static_cast<u32>(divideRoundingUp<u64>(from.size(), pieces));
  std::vector<PlasticSynapse> piece;
  for (const u32 target : planned->second.targets) {
    const PlasticPlan* const own = findPlastic(self.plan, projection, target);
    for (u32 first = from.begin; first < from.end; first += width) {
      piece.clear();
      if (own != nullptr) appendSynapses(self, *own, from.overlap({first, first + width}), weights, piece);
      if (sharers.count() > 1) {
        piece = sharers.joined<PlasticSynapse>(piece);
        sortStably(piece, [](const PlasticSynapse& s) { return std::tuple(s.from, s.pre, s.delay); });
      }
      if (!piece.empty()) visit(piece);
    }
  }
}

Statistics Simulation::statistics() const {
  const Implementation& self = *implementation_;
  const std::vector<u64>& byRank = self.built.connectionsByRank;
  Statistics statistics{.neurons = self.plan.neuronCount,
                        .connections = std::accumulate(byRank.begin(), byRank.end(), u64{0}),
                        .raisedDelays = self.built.raisedDelays,
                        .synapticEvents = self.trial.synapticEvents(),
                        .peakBytes = self.built.sharers().sum(self.built.budget->peak()),
                        .buildSeconds = self.buildSeconds,
                        .runSeconds = self.runSeconds,
                        .rates = {},
                        .builds = self.engine.builtConnections ? 1U : 0U,
                        .connectionsByRank = byRank};
  for (u32 pathway = 0; pathway < self.plan.pathways.size(); ++pathway) {
    statistics.dynamicConnections += self.trial.countDynamic(pathway);
  }
  for (u32 population = 0; const u64 spikes : spikesByPopulation(self)) {
    const double neuronMs = time() * self.plan.populations[population++].neurons.size();
    statistics.spikes += spikes;
    statistics.rates.push_back(neuronMs > 0 ? static_cast<double>(spikes) * 1000 / neuronMs : 0);
  }
  return statistics;
}

}  // namespace ranvier
