// An order is carried out in four passes: makePack, playTile (play.hpp), costPack and conclude. Within a pass, the
// packs or tiles are independent.
#pragma once

#include "model/evolve/genetic.hpp"
#include "model/evolve/strategy.hpp"

namespace ranvier::kernels::evolve {

template <class Lanes>
RANVIER_HD void makePack(const Lanes& lanes, const Desk& desk, u32 pack) {
  const Order& order = desk.order;
  if (order.task == Task::kRefine) Strategy(desk).sample(lanes, pack);
  for (u32 lane = 0; lane < Lanes::kWidth; ++lane) {
    const u32 individual = pack * kPack + lanes.first + lane;
    if (order.task == Task::kBreed) breed(desk, individual);
    for (u32 i = 0; order.task == Task::kCut && i < order.genes(); ++i) {
      desk.gene(0, individual, i) = i == individual ? 0 : order.centre[i];
    }
  }
}

// How much the watched neurons' activity is alike in different groups, from 0 to 1. Less of it means a memory that the
// output could use, even while it does not.
template <class Lanes>
RANVIER_HD typename Lanes::Real overlapOf(const Lanes& lanes, const Order& order, const Row* groups) {
  using Real = typename Lanes::Real;
  const u32 stride = rowsInGroup(order);
  Real sum = 0.0F;
  float pairs = 0;
  for (const Row* a = groups; a < groups + u64{order.groups} * stride; a += stride) {
    for (const Row* b = groups; b < a; b += stride) {
      const float inA = a->lanes[lanes.first];  // the same in every lane
      const float inB = b->lanes[lanes.first];
      if (inA == 0 || inB == 0) continue;
      Real distance = 0.0F;
      Real blur = 0.02F;
      for (u32 i = 1; i < stride; i += 2) {
        const Real meanA = lanes.load(a[i]) * (1 / inA);
        const Real meanB = lanes.load(b[i]) * (1 / inB);
        const Real squares = lanes.load(a[i + 1]) * (1 / inA) + lanes.load(b[i + 1]) * (1 / inB);
        distance += (meanA - meanB) * (meanA - meanB);
        blur += 2.0F * (squares - meanA * meanA - meanB * meanB);
      }
      sum += blur / (blur + distance);
      ++pairs;
    }
  }
  return sum * (1 / larger(pairs, 1.0F));
}

// Adds up the segments' tallies in the first, and from that finds each network's cost.
template <class Lanes>
RANVIER_HD void costPack(const Lanes& lanes, const Desk& desk, u32 pack) {
  using Real = typename Lanes::Real;
  constexpr float kFalseAlarmCost = 4;
  const Order& order = desk.order;
  Row* total = desk.tally(pack, 0);
  for (u32 segment = 1; segment < order.stream.segments; ++segment) {
    const Row* more = desk.tally(pack, segment);
    for (u32 row = 0; row < tallyRows(order); ++row) {
      if (row != kFirstErrorRow) lanes.store(total[row], lanes.load(total[row]) + lanes.load(more[row]));
    }
  }
  if (order.task == Task::kCheck) return;
  const Real matches = lanes.load(total[kMatchRow]);
  const Real others = static_cast<float>(order.stream.segments * (order.stream.length - kUnscoredLetters)) - matches;
  Real cost = lanes.load(total[kMissRow]) / larger(matches, Real(1.0F)) +
              kFalseAlarmCost * lanes.load(total[kFalseAlarmRow]) / larger(others, Real(1.0F)) +
              overlapOf(lanes, order, total + kFirstGroupRow);
  const Row* genes = desk.genes(desk.living(), pack);
  for (u32 i = 0; i < order.genes(); ++i) {
    cost += choose(lanes.load(genes[i]) == Real(0.0F), Real(0.0F),
                   Real(order.densityCost / static_cast<float>(order.genes())));
  }
  lanes.store(desk.costRows()[pack], cost);
}

RANVIER_HD inline Tally tallyOf(const Desk& desk, u32 individual) {
  const Row* rows = desk.tally(individual / kPack, 0);
  const auto at = [&](u32 row) { return static_cast<u32>(rows[row].lanes[individual % kPack]); };
  return {at(kMatchRow), at(kMissRow), at(kFalseAlarmRow)};
}

RANVIER_HD inline u64 stepsOf(const Desk& desk) {
  u64 steps = 0;
  for (u32 pack = 0; pack < desk.order.packs(); ++pack) {
    steps += static_cast<u64>(desk.tally(pack, 0)[kStepRow].lanes[0]);
  }
  return steps * kPack;
}

RANVIER_HD inline void concludeCheck(const auto& team, const Desk& desk) {
  const Order& order = desk.order;
  team.each(order.population, [&](u32 i) {
    desk.values[i] = 0;
    for (u32 segment = order.stream.segments; segment-- > 0;) {
      const float heard = desk.tally(i / kPack, segment)[kFirstErrorRow].lanes[i % kPack];
      if (heard > 0) desk.values[i] = static_cast<float>(segment * order.stream.length) + heard;
    }
  });
  team.each(1, [&](u32) {
    Tally sum;
    for (u32 i = 0; i < order.population; ++i) {
      const Tally one = tallyOf(desk, i);
      sum = {sum.matches + one.matches, sum.misses + one.misses, sum.falseAlarms + one.falseAlarms};
    }
    *desk.report = {sum, 0, 0, stepsOf(desk)};
  });
}

// Of equal costs the later individual wins, so that children replace their parents and the population drifts.
RANVIER_HD inline void rank(const auto& team, const Desk& desk) {
  const float* costs = desk.costs();
  const u32 population = desk.order.population;
  team.each(population, [&](u32 i) {
    const float own = costs[i];
    u32 ahead = 0;
    for (u32 j = 0; j < i; ++j) ahead += costs[j] < own ? 1 : 0;
    for (u32 j = i + 1; j < population; ++j) ahead += costs[j] <= own ? 1 : 0;
    desk.ranking()[ahead] = i;
  });
}

// `team.each(count, work)` calls work(0) to work(count - 1) in any order, and returns when all are done.
RANVIER_HD inline void conclude(const auto& team, const Desk& desk) {
  const Order& order = desk.order;
  if (order.task == Task::kCheck) return concludeCheck(team, desk);
  rank(team, desk);
  const u32* ranking = desk.ranking();
  team.each(1, [&](u32) {
    const u32 elite = order.population / 8;
    Report report{tallyOf(desk, ranking[0]), 0, 0, stepsOf(desk)};
    for (u32 i = 0; i < elite; ++i) {
      report.eliteErrors += tallyOf(desk, ranking[i]).errors();
      report.eliteCost += desk.costs()[ranking[i]] / static_cast<float>(elite);
    }
    *desk.report = report;
  });
  if (order.task == Task::kRefine) return Strategy(desk).learn(team);
  team.each(valueCount(order), [&](u32 i) {
    desk.values[i] = order.task == Task::kBreed ? desk.gene(desk.living(), ranking[0], i)
                                                : static_cast<float>(tallyOf(desk, i).errors());
  });
}

struct Alone {
  void each(u32 count, const auto& work) const {
    for (u32 i = 0; i < count; ++i) work(i);
  }
};

}  // namespace ranvier::kernels::evolve
