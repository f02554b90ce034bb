// Where an order finds its memory.
#pragma once

#include "model/evolve/order.hpp"

namespace ranvier::kernels::evolve {

// The rows of a tile's tally. For a script, they hold each window's label instead.
enum TallyRow : u8 { kMatchRow, kMissRow, kFalseAlarmRow, kFirstErrorRow, kStepRow, kFirstGroupRow };

// A group has a count of its windows, and each watched neuron's sum and sum of squares.
RANVIER_HD inline u32 rowsInGroup(const Order& order) { return 1 + 2 * order.watched.size(); }
RANVIER_HD inline u32 rowsInLabel(const Order& order) { return divideRoundingUp(order.wiring.neurons, kLabelsInRow); }

RANVIER_HD inline u32 tallyRows(const Order& order) {
  if (order.stream.kind == Stream::Kind::kScript) return order.stream.length * rowsInLabel(order);
  return kFirstGroupRow + order.groups * rowsInGroup(order);
}

// What a SparseCircuit keeps in memory.
RANVIER_HD inline u32 circuitRows(const Order& order) {
  const Wiring& wiring = order.wiring;
  if (!wiring.matrix.empty()) return 0;
  return (Adex::kVariables + 2) * wiring.neurons + (order.genes() > 0 ? 3 * static_cast<u32>(wiring.links.size()) : 0) +
         (wiring.letters + wiring.neurons) * divideRoundingUp(wiring.longestDelay, kHistoryBits);
}

// A run's population lasts from order to order. A check leaves it alone.
RANVIER_HD inline u64 lastingRows(u32 population, u32 genes) {
  return u64{population / kPack} * (2 * genes + 2) + divideRoundingUp((genes + 3) * genes + 1, kPack);
}

RANVIER_HD inline u64 passingRows(const Order& order) {
  return u64{order.tiles()} * (tallyRows(order) + circuitRows(order));
}

// A tile is one pack of networks and one segment of the stream.
struct Desk {
  Order order;
  Row* lasting;
  Row* passing;
  const float* normals;
  Report* report;
  float* values;

  // Two sets of genes take turns as parents and children. The strategy keeps its draws in the second.
  RANVIER_HD Row* genes(u32 set, u32 pack) const { return lasting + u64{set * order.packs() + pack} * order.genes(); }
  RANVIER_HD float& gene(u32 set, u32 individual, u32 index) const {
    return genes(set, individual / kPack)[index].lanes[individual % kPack];
  }
  RANVIER_HD u32 living() const { return order.task == Task::kBreed ? order.generation % 2 : 0; }

  RANVIER_HD Row* costRows() const { return genes(2, 0); }
  RANVIER_HD float* costs() const { return reinterpret_cast<float*>(costRows()); }
  RANVIER_HD u32* ranking() const { return reinterpret_cast<u32*>(costRows() + order.packs()); }
  RANVIER_HD float* strategy() const { return reinterpret_cast<float*>(costRows() + u64{2} * order.packs()); }

  RANVIER_HD Row* tally(u32 pack, u32 segment) const {
    return passing + u64{segment * order.packs() + pack} * (tallyRows(order) + circuitRows(order));
  }
  RANVIER_HD Row* circuit(u32 pack, u32 segment) const { return tally(pack, segment) + tallyRows(order); }
};

}  // namespace ranvier::kernels::evolve
