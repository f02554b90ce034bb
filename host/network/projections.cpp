#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "network/lowering.hpp"
#include "network/packed_rows.hpp"
#include "network/values.hpp"

namespace ranvier {
namespace {

void noteWeight(PopulationPlan& source, i64 step, i64 heaviest) {
  if (source.weightStep == 0 || step % source.weightStep != 0) source.weightStep = std::gcd(source.weightStep, step);
  source.heaviest = std::max(source.heaviest, std::abs(heaviest));
}

// The steps that a delay can have. A drawn one may be below one step, and is then raised.
Range delayRange(const Distribution& delay, double dt, const Place& place) {
  const u32 most = place.delaySteps(delay.drawn() ? std::max(delay.most, dt) : delay.most, dt);
  return {static_cast<u32>(std::max(1.0, math::roundToSteps(delay.least, dt))), most + 1};
}

// How a projection's connections are drawn or listed, whatever store will hold them.
struct LoweredConnections {
  ProjectionPlan plan;
  std::vector<Range> delays;
  double typicalWeight = 0;
  Completion complete;
};

LoweredConnections lowerDrawn(Lowering& lowering, u32 index, const LoweredPairs& pairs, const Place& place) {
  const Projection& projection = lowering.network.projections[index];
  Plan& plan = lowering.plan;
  if (projection.weightScale != 1) place.at("weight_scale").fail("weight_scale is for the weights of a file");
  const Place weightPlace = place.at("weight");
  const Distribution weight = toDistribution(projection.weight, weightPlace);
  const double typical = std::fabs(weight.mean) > 1e-6 * weight.spread ? std::fabs(weight.mean) : weight.spread;
  const double tolerance = weight.drawn() ? kWeightTolerance * typical : 0;
  LoweredConnections lowered{{pairs.rule, weight, {}, tolerance}, {}, typical, {}};

  const Place delayPlace = place.at("delay");
  if (const auto* spread = std::get_if<Spread>(&projection.delay.form)) {
    delayPlace.require(spread->low <= spread->high, "must spread from low to high", spread->high);
    lowered.plan.spread = {delayPlace.delaySteps(spread->low, plan.dt),
                           delayPlace.delaySteps(spread->high, plan.dt) + 1};
    lowered.delays = {lowered.plan.spread};
  } else {
    lowered.plan.delay = toDistribution(projection.delay, delayPlace);
    lowered.delays = {delayRange(lowered.plan.delay, plan.dt, delayPlace)};
  }

  const double heaviest = std::max(std::fabs(weight.least), std::fabs(weight.most));
  for (const u32 target : pairs.targets) {
    if (weight.drawn() ? lowering.scales.admitDrawn(target, tolerance) : lowering.scales.admit(target, weight.mean)) {
      lowering.scales.blame(target, weightPlace);
    }
    lowering.scales.addLoad(target, std::max(pairs.mostIntoOne, 1.0) * (heaviest + tolerance), weightPlace);
  }
  lowered.complete = [&plan, pairs, tolerance, heaviest, drawn = weight.drawn()] {
    for (const u32 target : pairs.targets) {
      const double scale = plan.populations[target].scale;
      const i64 quantum = quantumFor(tolerance, scale);
      const i64 largest = quantise(heaviest, scale / static_cast<double>(quantum)) * quantum;
      for (const u32 source : pairs.sources) noteWeight(plan.populations[source], drawn ? quantum : largest, largest);
    }
  };
  return lowered;
}

void refuseBarredRows(const Projection& projection, const Origin& table, std::span<const Connection> rows,
                      const Place& place) {
  std::vector<std::tuple<u32, u32, std::size_t>> sorted;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (!projection.autapses && rows[row].pre == rows[row].post) {
      place.row(table, "file", row).fail("this row joins a neuron to itself, but autapses is false");
    }
    if (!projection.multapses) sorted.emplace_back(rows[row].pre, rows[row].post, row);
  }
  std::ranges::sort(sorted);
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    const auto [pre, post, row] = sorted[i];
    if (pre != std::get<0>(sorted[i - 1]) || post != std::get<1>(sorted[i - 1])) continue;
    place.row(table, "file", row).fail("this row repeats a pair, but multapses is false");
  }
}

std::vector<Range> lowerListedDelays(Lowering& lowering, u32 index, const auto& table, std::span<Connection> rows,
                                     const Place& place) {
  const double dt = lowering.plan.dt;
  const Distribution given = toDistribution(lowering.network.projections[index].delay, place.at("delay"));
  if (table.delay.empty()) delayRange(given, dt, place.at("delay"));
  RandomStream stream({lowering.network.seed, Purpose::kDelay, index}, 0);
  std::vector<Range> delays;
  std::vector<bool> seen;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const double steps = math::roundToSteps(table.delay.empty() ? given.draw(stream) : table.delay[row], dt);
    if (!table.delay.empty() && !(steps >= 1 && steps <= kLongestDelay)) {
      place.row(table.origin, "delay", row).delaySteps(table.delay[row], dt);
    }
    if (steps < 1) ++lowering.blueprint.raisedDelays;
    const u32 delay = rows[row].delay = static_cast<u32>(std::max(steps, 1.0));
    if (delay >= seen.size()) seen.resize(delay + 1);
    if (!seen[delay]) delays.push_back({delay, delay + 1});
    seen[delay] = true;
  }
  return delays;
}

// The sum of the weights into each target, signs aside.
std::vector<double> loadsOf(const ConnectionTable& table, u32 targets, const auto& weightOf) {
  std::vector<double> loads(targets);
  for (std::size_t row = 0; row < table.post.size(); ++row) loads[table.post[row]] += std::fabs(weightOf(row));
  return loads;
}

std::vector<double> loadsOf(const ConnectionRows& rows, u32 targets, const auto& weightOf) {
  std::vector<double> sizes(rows.weight.size());
  for (std::size_t kind = 0; kind < sizes.size(); ++kind) sizes[kind] = std::fabs(weightOf(kind));
  std::vector<double> loads(targets);
  for (std::size_t i = 0; i < rows.post.size(); ++i) loads[rows.post[i]] += sizes[rows.kind[i]];
  return loads;
}

// What is listed is a table's rows, or the kinds of packed ones.
LoweredConnections lowerListed(Lowering& lowering, u32 index, const auto& table, const LoweredPairs& pairs,
                               const Place& place) {
  const Projection& projection = lowering.network.projections[index];
  Plan& plan = lowering.plan;
  const auto rowsIn = [rule = pairs.rule](Plan& p) {
    return std::span(p.listed).subspan(rule.firstRow, rule.rowCount);
  };
  const std::span<Connection> rows = rowsIn(plan);
  refuseBarredRows(projection, table.origin, rows, place);
  std::vector<Range> delays = lowerListedDelays(lowering, index, table, rows, place);

  const double factor = place.at("weight_scale").finite(projection.weightScale);
  std::vector<double> drawn;
  if (table.weight.empty()) {
    const RandomKey key{lowering.network.seed, Purpose::kWeight, index};
    drawn = drawEach(projection.weight, key, 0, rows.size(), place.at("weight"));
  }
  const auto weightOf = [&table, factor, drawn = std::move(drawn)](std::size_t row) {
    return factor * valueAt(table.weight.empty() ? drawn : table.weight, row);
  };
  const auto placeOfWeight = [&](std::size_t row) {
    return table.weight.empty() ? place.at("weight") : place.row(table.origin, "weight", row);
  };

  std::size_t heaviestRow = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const double weight = weightOf(row);
    if (!std::isfinite(weight)) placeOfWeight(row).finite(weight);
    const u32 target = plan.populationIndex[rows[row].post];
    if (lowering.scales.admit(target, weight)) lowering.scales.blame(target, placeOfWeight(row));
    if (std::fabs(weight) > std::fabs(weightOf(heaviestRow))) heaviestRow = row;
  }
  const std::vector<double> loads = loadsOf(table, pairs.rule.to.size, weightOf);
  const double typical = std::accumulate(loads.begin(), loads.end(), 0.0) / std::max(pairs.expectedCount, 1.0);
  auto first = loads.begin();
  for (const u32 target : pairs.targets) {
    const auto end = first + plan.populations[target].neurons.size();
    lowering.scales.addLoad(target, *std::max_element(first, end), placeOfWeight(heaviestRow));
    first = end;
  }

  const auto complete = [&plan, rowsIn, weightOf] {
    const PlanView view = plan.view();
    std::size_t row = 0;
    for (Connection& connection : rowsIn(plan)) {
      connection.weight = quantise(weightOf(row++), view.populationOf(connection.post).scale);
      noteWeight(plan.populations[plan.populationIndex[connection.pre]], connection.weight, connection.weight);
    }
  };
  return {{pairs.rule, {}, {}}, std::move(delays), typical, complete};
}

LoweredConnections lowerConnections(Lowering& lowering, u32 index, const LoweredPairs& pairs, const Place& place) {
  const Projection& projection = lowering.network.projections[index];
  if (const auto* table = std::get_if<ConnectionTable>(&projection.rule)) {
    return lowerListed(lowering, index, *table, pairs, place);
  }
  const auto* rows = std::get_if<std::shared_ptr<const ConnectionRows>>(&projection.rule);
  if (rows == nullptr) return lowerDrawn(lowering, index, pairs, place);
  if (!takesPackedRows(projection, **rows)) place.fail("packed rows take no plasticity, and no drawn delays");
  return lowerListed(lowering, index, **rows, pairs, place);
}

}  // namespace

Completion lowerProjection(Lowering& lowering, u32 index) {
  const Projection& projection = lowering.network.projections[index];
  const Place place(projection.origin, fmt::format("projection {}", index));
  const RandomKey key{lowering.network.seed, Purpose::kProjectionPairs, index};
  const LoweredPairs pairs = lowerPairs(
      lowering, {projection.from, projection.to, projection.rule, projection.autapses, projection.multapses, key},
      place);
  const double cost = projection.stdp ? 4 : 1;
  for (const u32 target : pairs.targets) {
    lowering.plan.populations[target].expectedInputs += cost * pairs.expectedCount / pairs.rule.to.size;
  }
  const LoweredConnections lowered = lowerConnections(lowering, index, pairs, place);
  if (projection.stdp || projection.shortTerm) {
    return [first = lowered.complete,
            then = lowerPlasticity(lowering, index, lowered.plan, pairs, lowered.typicalWeight, place)] {
      first();
      then();
    };
  }
  Plan& plan = lowering.plan;
  plan.expectedConnections += pairs.expectedCount;
  plan.projections.emplace_back(lowered.plan).expectedCount = pairs.expectedCount;
  plan.delays.insert(plan.delays.end(), lowered.delays.begin(), lowered.delays.end());
  return lowered.complete;
}

}  // namespace ranvier
