// Projections with STDP or short-term plasticity. Their connections are drawn here, on the host, for all back ends.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "cpu/host_array.hpp"
#include "network/lowering.hpp"

namespace ranvier {
namespace {

// These define users' results: traces are rounded anew at the end of each epoch.
constexpr u32 kEpoch = 8192;
constexpr Step kLongestEpoch = 32000;

// The source's and the target's time constant, in steps.
struct TraceTimes {
  double source = 1;
  double target = 1;
};

TraceTimes lowerStdp(const Stdp& given, double dt, PlasticPlan& own) {
  const Place place(given.origin, fmt::format("the STDP of projection {}", own.projection));
  const bool deferred = given.rule == Stdp::Rule::kIzhikevich;
  const auto orDefault = [&](std::optional<double> value, double usual, double izhikevich) {
    return value.value_or(deferred ? izhikevich : usual);
  };
  const double izhikevichTau = -1 / math::log(0.95);
  const TraceTimes times{place.at("tau_pre").positive(orDefault(given.tauPre, 20, izhikevichTau)) / dt,
                         place.at("tau_post").positive(orDefault(given.tauPost, 20, izhikevichTau)) / dt};
  const double up = place.at("potentiation").finite(orDefault(given.potentiation, 0.01, 0.1));
  const double down = place.at("depression").finite(orDefault(given.depression, 0.01, 0.12));
  const double limit = place.at("max_weight").finite(given.maxWeight);
  place.at("max_weight")
      .require(std::fabs(limit) > 1e-15 && std::fabs(limit) < 1e15, "must be from 1e-15 to 1e15 in size", limit);

  const auto single = [](double value) { return static_cast<float>(value); };
  StdpRule& rule = own.stdp;
  own.learns = true;
  own.epoch = kEpoch;
  rule.leastValue = rule.leastWeight = single(std::min(limit, 0.0));
  rule.mostValue = rule.mostWeight = single(std::max(limit, 0.0));
  rule.potentiation = {single(up * limit), 0};
  rule.depression = {single(-down * limit), 0};
  if (given.rule == Stdp::Rule::kMultiplicative) {
    rule.potentiation.slope = single(-up);
    rule.depression = {0, single(-down)};
  }
  if (!deferred) return times;

  // In Izhikevich's program a target's trace starts to decay a step after the spike.
  const double sign = limit < 0 ? -1 : 1;
  rule.potentiation = {single(sign * up), 0};
  rule.depression = {single(-sign * down * math::exp(std::min(1 / times.target, 50.0))), 0};
  rule.mostValue = std::numeric_limits<float>::max();
  rule.leastValue = -rule.mostValue;
  rule.traceKept = 0;
  rule.deferred = true;
  rule.drift = single(sign * place.at("drift").finite(given.drift));
  rule.retention = single(place.at("retention").share(given.retention));
  const Step interval = place.at("interval").someSteps(given.interval, dt);
  place.at("interval")
      .require(interval <= kLongestEpoch,
               fmt::format("must be at most {} steps, or {} ms", kLongestEpoch, kLongestEpoch * dt), given.interval);
  own.epoch = static_cast<u32>(interval);
  return times;
}

void lowerShortTerm(const ShortTerm& given, double dt, PlasticPlan& own) {
  const Place place(given.origin, fmt::format("the short-term plasticity of projection {}", own.projection));
  constexpr double kAtOnce = 1e6;  // the rate for a time constant of zero
  const auto rate = [&](std::string_view key, double tau) {
    return std::min(dt / std::fabs(place.at(key).notNegative(tau)), kAtOnce);
  };
  own.shortTerm = true;
  own.shortTermRule = {place.at("u").share(place.at("u").positive(given.u)), rate("tau_rec", given.tauRec),
                       rate("tau_fac", given.tauFac)};
}

void addDecays(Lowering& lowering, PlasticPlan& own, TraceTimes times) {
  Plan& plan = lowering.plan;
  const auto [known, isNew] = lowering.decayTables.try_emplace({own.learns ? own.epoch : 0, times.source, times.target},
                                                               plan.plasticDecays.size() + own.epoch);
  own.firstDecay = known->second;
  if (!isNew) return;
  plan.plasticDecays.resize(own.firstDecay);
  for (const double tau : {times.source, times.target}) {
    for (u32 age = 0; own.learns && age <= own.epoch; ++age) {
      plan.plasticDecays.push_back(StdpRule::flushTiny(static_cast<float>(math::exp(-(age / tau)))));
    }
  }
}

// The connections into `own.to`, by source, delay, target and weight.
std::vector<Connection> drawSorted(Blueprint& blueprint, const ProjectionPlan& projection, const PlasticPlan& own) {
  const PlanView view = blueprint.plan.view();
  const auto forEach = [&](bool whole, auto visit) {
    forEachUnit(blueprint.plan, projection.pairs, own.to, [&](u64 unit) {
      view.forEachConnection(projection, unit, whole, whole, [&](const Connection& connection, bool raised) {
        if (own.to.contains(connection.post)) visit(connection, raised);
      });
    });
  };
  std::vector<u64> starts(u64{own.from.size()} + 1);
  forEach(false, [&](const Connection& connection, bool /*raised*/) { ++starts[connection.pre - own.from.begin + 1]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Connection> all;
  all.reserve(starts.back());
  cpu::adviseHugePages(all.data(), starts.back() * sizeof(Connection));
  all.resize(starts.back());
  std::vector<u64> next = starts;
  // Each is stored a while after its place is asked for, since the places lie far apart.
  std::array<std::pair<u64, Connection>, 32> waiting;
  u64 drawn = 0;
  forEach(true, [&](const Connection& connection, bool raised) {
    auto& [place, earlier] = waiting[drawn % waiting.size()];
    if (drawn++ >= waiting.size()) all[place] = earlier;
    place = next[connection.pre - own.from.begin]++;
    earlier = connection;
    __builtin_prefetch(&all[place], 1);
    blueprint.raisedPlasticDelays += raised ? 1 : 0;
  });
  for (const auto& [place, connection] : std::span(waiting).first(std::min(drawn, waiting.size())))
    all[place] = connection;
  const auto order = [](const Connection& c) { return std::pair(u64{c.delay} << 32 | c.post, c.weight); };
  for (u32 source = 0; source < own.from.size(); ++source) {
    const std::span row(all.data() + starts[source], all.data() + starts[source + 1]);
    if (!std::ranges::is_sorted(row, {}, order)) std::ranges::sort(row, {}, order);
  }
  return all;
}

void addRows(Blueprint& blueprint, PlasticPlan& own, std::span<const Connection> connections, const Place& place) {
  Plan& plan = blueprint.plan;
  HostPlastic& state = blueprint.initial.plastic;
  if (!plan.plasticRows.empty()) plan.plasticRows.pop_back();
  own.firstSource = plan.plasticSourceRows.size();
  own.firstRow = plan.plasticRows.size();
  own.delays = {kLongestDelay, 2};
  auto next = connections.begin();
  for (u32 source = own.from.begin; source < own.from.end; ++source) {
    plan.plasticSourceRows.push_back(plan.plasticRows.size());
    for (u32 delay = 0; next != connections.end() && next->pre == source; ++next) {
      if (std::exchange(delay, next->delay) != next->delay) {
        plan.plasticRows.push_back({plan.plasticTargets.size(), source, delay});
      }
      own.delays = {std::min(own.delays.begin, delay), std::max(own.delays.end, delay + 1)};
      const double exact = static_cast<double>(next->weight) / own.scale;
      auto weight = static_cast<float>(exact);
      if (own.learns) {
        weight = std::clamp(weight, own.stdp.leastWeight, own.stdp.mostWeight);
        // Rounding alone may have taken it over the limit.
        place.at("weight").require(std::fabs(weight - exact) <= 2 * kWeightTolerance * std::fabs(exact),
                                   "must lie between 0 and the max_weight of STDP", exact);
      }
      plan.plasticTargets.push_back(next->post);
      state.weights.push_back(weight);
    }
  }
  own.endRow = plan.plasticRows.size();
  plan.plasticSourceRows.push_back(own.endRow);
  plan.plasticRows.push_back({plan.plasticTargets.size()});
  own.meanRow = static_cast<u32>(connections.size() / std::max<u64>(own.endRow - own.firstRow, 1));

  own.firstTarget = state.targets.size();
  own.firstHistoryWord = state.history.size();
  state.rows.resize(own.endRow);
  state.targets.resize(own.firstTarget + own.to.size());
  state.history.resize(own.firstHistoryWord + u64{own.to.size()} * own.historyWords());
  if (own.stdp.deferred) state.changes.resize(state.weights.size());
}

}  // namespace

const PlasticPlan* findPlastic(const Plan& plan, std::size_t projection, u32 target) {
  for (const PlasticPlan& own : std::ranges::equal_range(plan.plastic, projection, {}, &PlasticPlan::projection)) {
    if (plan.populationIndex[own.to.begin] == target) return &own;
  }
  return nullptr;
}

Completion lowerPlasticity(Lowering& lowering, u32 index, const ProjectionPlan& drawn, const LoweredPairs& pairs,
                           double typicalWeight, const Place& place) {
  const Projection& projection = lowering.network.projections[index];
  PlasticPlan common;
  common.projection = index;
  common.from = {kNoNeuron, 0};
  for (const u32 source : pairs.sources) {
    const Range neurons = lowering.plan.populations[source].neurons;
    common.from = {std::min(common.from.begin, neurons.begin), std::max(common.from.end, neurons.end)};
  }
  const TraceTimes times = projection.stdp ? lowerStdp(*projection.stdp, lowering.plan.dt, common) : TraceTimes();
  if (projection.shortTerm) lowerShortTerm(*projection.shortTerm, lowering.plan.dt, common);

  const double limit = projection.stdp ? std::fabs(projection.stdp->maxWeight) : 0;
  const double finest = kWeightTolerance * (common.learns ? limit : typicalWeight) *
                        (common.shortTerm ? common.shortTermRule.release : 1);
  for (const u32 target : pairs.targets) {
    if (finest > 0 && lowering.scales.admitDrawn(target, finest)) lowering.scales.blame(target, place);
    lowering.scales.addLoad(target, pairs.mostIntoOne * limit, place);
  }
  lowering.blueprint.plasticProjections[index] = {common.from, pairs.targets, common.learns};
  lowering.blueprint.expectedPlastic += pairs.expectedCount / lowering.portion.ranks;
  if (lowering.portion.sketch) return [] {};
  const double bytes = pairs.expectedCount * kBytesForEachPlasticSynapse +
                       2.0 * pairs.rule.to.size * common.historyWords() * sizeof(u64);
  lowering.held.resize(lowering.held.bytes() + static_cast<u64>(std::min(bytes / lowering.portion.ranks, 1e18)));

  return [&lowering, common, drawn, times, targets = pairs.targets, place] {
    Blueprint& blueprint = lowering.blueprint;
    Plan& plan = blueprint.plan;
    PlasticPlan own = common;
    addDecays(lowering, own, times);
    for (const u32 target : targets) {
      own.to = plan.populations[target].neurons.overlap(plan.owned);
      if (own.to.empty()) continue;
      own.channels = plan.populations[target].channels;
      own.scale = plan.populations[target].scale;
      const std::vector<Connection> connections = drawSorted(blueprint, drawn, own);
      if (connections.empty()) continue;
      addRows(blueprint, own, connections, place);
      plan.history = std::max(plan.history, own.delays.end - 1);
      plan.plastic.push_back(own);
    }
  };
}

}  // namespace ranvier
