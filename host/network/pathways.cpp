#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "common/dynamic_codec.hpp"
#include "network/lowering.hpp"

namespace ranvier {
namespace {

void dropRepeatedPairs(Plan& plan, PairRule& rule) {
  const std::span<Connection> rows = std::span(plan.listed).subspan(rule.firstRow);
  std::ranges::sort(rows, {}, [](const Connection& c) { return u64{c.post} << 32 | c.pre; });
  rule.rowCount = rows.size() - std::ranges::unique(rows).size();
  plan.listed.resize(rule.firstRow + rule.rowCount);
}

// An inhibitory pathway's weights may be given with their sign, as results have them, or without.
double strengthOf(double weight, const PathwayPlan& pathway) { return pathway.unit < 0 ? std::fabs(weight) : weight; }

// The connections in place at the start, by pre, post and delay. Each holds its row of the table for a weight.
std::vector<Connection> checkPreloaded(Lowering& lowering, const ConnectionTable& table, const PathwayPlan& pathway,
                                       const Place& place) {
  checkTable(table, pathway.from.size(), pathway.to.size(), place);
  if (table.weight.size() != table.pre.size() || table.delay.size() != table.pre.size()) {
    place.at("connections").fail("each of the connections needs a weight and a delay");
  }
  const double dt = lowering.plan.dt;
  const u32 target = lowering.plan.populationIndex[pathway.to.begin];
  const WiringTables wiring = lowering.plan.view().wiring;
  std::vector<Connection> connections;
  for (std::size_t row = 0; row < table.pre.size(); ++row) {
    const double weight = strengthOf(table.weight[row], pathway);
    const double steps = math::roundToSteps(table.delay[row], dt);
    if (!(weight > 0 && weight < kInfinity && steps >= 1 && steps <= pathway.horizon)) {
      place.row(table.origin, "weight", row).positive(weight);
      const Place own = place.row(table.origin, "delay", row);
      own.someSteps(table.delay[row], dt);
      own.require(false, "must be within the pathway's horizon", table.delay[row]);
    }
    if (lowering.scales.admit(target, weight)) lowering.scales.blame(target, place.row(table.origin, "weight", row));
    if (wiring.isCut(pathway.from.begin + table.pre[row], pathway.to.begin + table.post[row])) continue;
    connections.push_back({pathway.from.begin + table.pre[row], pathway.to.begin + table.post[row],
                           static_cast<u32>(steps), static_cast<i64>(row)});
  }
  std::ranges::sort(connections, {}, [](const Connection& c) { return std::pair(identityOf(c), c.weight); });
  if (const auto twice = std::ranges::adjacent_find(connections, {}, identityOf); twice != connections.end()) {
    place.row(table.origin, "connections", static_cast<std::size_t>(std::next(twice)->weight))
        .fail("an earlier row has the same pre, post and delay");
  }
  return connections;
}

// Such a pathway has no list of pairs from which to leave any out.
void refuseSilencedCells(const Plan& plan, const PathwayPlan& pathway, const Place& place) {
  const auto anyHas = [&](Range neurons, u8 bit) {
    return std::any_of(&plan.silence[neurons.begin], plan.silence.data() + neurons.end,
                       [&](u8 own) { return (own & bit) != 0; });
  };
  if (!plan.silence.empty() && (anyHas(pathway.from, kNoOutput) || anyHas(pathway.to, kNoInput))) {
    place.fail("cells cannot be silenced or removed in a pathway that permits all pairs; give it a rule or a file");
  }
}

void completePathway(Lowering& lowering, u32 index, const Place& place) {
  const Pathway& given = lowering.network.pathways[index];
  PathwayPlan& pathway = lowering.plan.pathways[index];
  std::vector<Connection>& connections = lowering.blueprint.initial.dynamic[index];
  const double scale = lowering.plan.view().populationOf(pathway.to.begin).scale;
  HebbianRule& rule = pathway.rule;
  rule = {quantise(given.initialWeight, scale), quantise(given.strengthen, scale), quantise(given.weaken, scale),
          quantise(given.maxWeight, scale)};
  pathway.unit = std::gcd(std::gcd(rule.initial, rule.strengthen), std::gcd(rule.weaken, rule.limit));
  for (Connection& connection : connections) {
    connection.weight =
        quantise(std::fabs(given.connections.weight[static_cast<std::size_t>(connection.weight)]), scale);
    pathway.unit = std::gcd(pathway.unit, connection.weight);
  }

  for (i64* weight : {&rule.initial, &rule.strengthen, &rule.weaken, &rule.limit}) *weight /= pathway.unit;
  pathway.heaviest = std::max(rule.initial, rule.limit);
  for (Connection& connection : connections) {
    connection.weight /= pathway.unit;
    pathway.heaviest = std::max(pathway.heaviest, connection.weight);
  }
  std::erase_if(connections, [&](const Connection& c) { return !lowering.plan.owned.contains(c.post); });
  if (given.inhibitory) pathway.unit = -pathway.unit;
  if (DynamicCodec<u64>(lowering.plan.neuronCount).sweepInterval(pathway) < 1) {
    place.fail("the weights of this pathway span too many digits; round them, or bring them closer together");
  }
}

}  // namespace

Completion lowerPathway(Lowering& lowering, u32 index) {
  const Pathway& given = lowering.network.pathways[index];
  const Place place(given.origin, fmt::format("pathway {}", index));
  Plan& plan = lowering.plan;
  const RandomKey key{lowering.network.seed, Purpose::kPathwayPairs, index};
  LoweredPairs pairs = lowerPairs(lowering, {given.from, given.to, given.rule, false, false, key}, place);
  if (pairs.rule.kind == PairRule::Kind::kListed) dropRepeatedPairs(plan, pairs.rule);

  const u32 target = pairs.targets.front();
  const PathwayPlan pathway{.pairs = pairs.rule,
                            .from = plan.populations[pairs.sources.front()].neurons,
                            .to = plan.populations[target].neurons,
                            .horizon = place.at("horizon").delaySteps(given.horizon, plan.dt),
                            .rule = {},
                            .unit = given.inhibitory ? -1 : 1,
                            .channel = channelOf(given.inhibitory ? -1 : 1, plan.populations[target].channels)};
  if (pathway.permitsAll()) refuseSilencedCells(plan, pathway, place);
  plan.pathways.push_back(pathway);
  plan.history = std::max(plan.history, pathway.horizon);
  if (!pathway.permitsAll()) plan.expectedPairs += pairs.expectedCount;
  constexpr double kUsualShareAlive = 0.02;  // where all pairs are permitted
  plan.populations[target].expectedInputs +=
      pairs.expectedCount / pathway.to.size() * (pathway.permitsAll() ? kUsualShareAlive : 1);

  const auto admit = [&](std::string_view name, double weight, bool mayBeZero) {
    const Place own = place.at(name);
    lowering.scales.admit(target, mayBeZero ? own.notNegative(weight) : own.positive(weight), own);
  };
  admit("initial_weight", given.initialWeight, false);
  admit("strengthen", given.strengthen, true);
  admit("weaken", given.weaken, true);
  admit("max_weight", given.maxWeight, false);
  lowering.blueprint.initial.dynamic.push_back(checkPreloaded(lowering, given.connections, pathway, place));

  std::vector<double> preloaded(pathway.to.size());
  for (std::size_t row = 0; row < given.connections.post.size(); ++row) {
    preloaded[given.connections.post[row]] += std::fabs(given.connections.weight[row]);
  }
  const double learnt = (pairs.mostIntoOne * pathway.horizon + 1) * std::max(given.initialWeight, given.maxWeight);
  lowering.scales.addLoad(target, learnt + given.strengthen + given.weaken + std::ranges::max(preloaded), place);
  return [&lowering, index, place] { completePathway(lowering, index, place); };
}

}  // namespace ranvier
