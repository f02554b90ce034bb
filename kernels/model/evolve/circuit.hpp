// Steps a recogniser's network. dense_circuit.hpp gives the same bits: each neuron adds its inputs in the order of its
// links.
#pragma once

#include "model/evolve/desk.hpp"

namespace ranvier::kernels::evolve {

// In steps. Afterwards the output's count of spikes covers all of it, and the other neurons' its tail.
struct Window {
  u32 steps;
  u32 signal;
  u32 tailBegins;
};

// What a link adds to each conductance.
template <class Lanes>
RANVIER_HD std::array<typename Lanes::Real, 2> kickOf(const Lanes& lanes, const Wiring& wiring, const Link& link,
                                                      const Row* genes) {
  using Real = typename Lanes::Real;
  const Real weight =
      link.weightGene == kNone
          ? Real(link.weight)
          : larger(smaller(lanes.load(genes[link.weightGene]), Real(kStrongestWeight)), Real(-kStrongestWeight));
  return {larger(weight * wiring.cell.unit[0], Real(0.0F)), larger(weight * wiring.cell.unit[1], Real(0.0F))};
}

// For any network. Each source keeps its latest steps as bits, and a link looks at the bit of its delay.
template <class Lanes>
class SparseCircuit {
 public:
  using Real = typename Lanes::Real;
  using Bits = typename Lanes::Bits;

  RANVIER_HD SparseCircuit(const Lanes& lanes, const Desk& desk, u32 pack, u32 segment)
      : lanes_(lanes),
        wiring_(desk.order.wiring),
        words_(divideRoundingUp(wiring_.longestDelay, kHistoryBits)),
        cells_(desk.circuit(pack, segment)),
        histories_(cells_ + u64{kCellRows} * size()),
        evolved_(histories_ + u64{words_} * (wiring_.letters + size())) {
    for (Row* row = cells_; row < evolved_; ++row) lanes.store(*row, 0.0F);
    for (u32 i = 0; i < size(); ++i) save(i, Cell<Real>::atRest());
    const Row* genes = desk.genes(desk.living(), pack);
    Row* rows = evolved_;
    for (const Link& link : wiring_.links) {
      if (link.weightGene == kNone) continue;
      const std::array<Real, 2> kick = kickOf(lanes, wiring_, link, genes);
      for (u32 i = 0; i < 2; ++i) lanes.store(rows[i], kick[i]);
      for (u32 lane = lanes.first; lane < lanes.first + Lanes::kWidth; ++lane) {
        const u32 delay = link.delayGene == kNone
                              ? link.delay
                              : delayOf(genes[link.delayGene].lanes[lane], wiring_.longestEvolvedDelay);
        rows[2].lanes[lane] = asReal(bitOf(delay));
      }
      rows += 3;
    }
  }

  RANVIER_HD u32 size() const { return wiring_.neurons; }
  RANVIER_HD u32 output() const { return wiring_.output; }
  RANVIER_HD Real count(u32 neuron) const { return lanes_.load(row(neuron, kCountRow)); }

  RANVIER_HD void eachNeuron(const auto& work) const {
    for (u32 i = 0; i < size(); ++i) work(i);
  }

  RANVIER_HD void hear(const std::array<float, Lanes::kWidth>& letters, bool /*shared*/) {
    letter_ = Lanes::load(letters.data());
    for (u32 i = 0; i < size(); ++i) {
      Cell<Real> cell = cellAt(i);
      cell.stopDecay();
      save(i, cell);
      lanes_.store(row(i, kCountRow), 0.0F);
    }
  }

  RANVIER_HD void run(Window window, auto noise) {
    for (u32 time = 0; time < window.steps; ++time) step(time < window.signal, time >= window.tailBegins, noise);
  }

 private:
  enum CellRow : u8 { kSpikeRow = Adex::kVariables, kCountRow, kCellRows };

  RANVIER_HD void step(bool inSignal, bool inTail, auto& noise) {
    const CellConstants constants = wiring_.cell;
    const Link* link = wiring_.links.data();
    const Link* const end = link + wiring_.links.size();
    const Row* evolved = evolved_;
    for (u32 i = 0; i < size(); ++i) {
      Cell<Real> cell = cellAt(i);
      const Real ownCurrent = Adex::adapt(constants, cell);
      Adex::decay(constants, cell);
      for (; link != end && link->to == i; ++link) deliver(*link, evolved, cell.conductance(0), cell.conductance(1));
      const Real spike = cell.finishStep(constants, ownCurrent, noise.at(lanes_, noise.nextPlace()));
      save(i, cell);
      lanes_.store(row(i, kSpikeRow), spike);
      if (inTail || i == output()) lanes_.store(row(i, kCountRow), count(i) + spike);
    }
    for (u32 letter = 0; letter < wiring_.letters; ++letter) {
      remember(letter, choose(letter_ == Real(inSignal ? static_cast<float>(letter) : -1), Real(1.0F), Real(0.0F)));
    }
    for (u32 i = 0; i < size(); ++i) remember(wiring_.letters + i, lanes_.load(row(i, kSpikeRow)));
  }

  RANVIER_HD static u32 bitOf(u32 delay) { return 1U << (delay - 1) % kHistoryBits; }
  RANVIER_HD Row& row(u32 neuron, u32 index) const { return cells_[neuron * kCellRows + index]; }

  RANVIER_HD Cell<Real> cellAt(u32 i) const {
    return {{lanes_.load(row(i, 0)), lanes_.load(row(i, 1)), lanes_.load(row(i, 2)), lanes_.load(row(i, 3))}, 0};
  }

  RANVIER_HD void save(u32 neuron, const Cell<Real>& cell) {
    for (u32 i = 0; i < Adex::kVariables; ++i) lanes_.store(row(neuron, i), cell.variables[i]);
  }

  RANVIER_HD void deliver(const Link& link, const Row*& evolved, Real& excitation, Real& inhibition) const {
    const Bits history = asBits(lanes_.load(histories_[link.from * words_ + (link.delay - 1) / kHistoryBits]));
    const Real none = 0.0F;
    if (link.weightGene != kNone) {
      const auto quiet = (history & asBits(lanes_.load(evolved[2]))) == Bits(0U);
      excitation += choose(quiet, none, lanes_.load(evolved[0]));
      inhibition += choose(quiet, none, lanes_.load(evolved[1]));
      evolved += 3;
    } else if (const auto quiet = (history & Bits(bitOf(link.delay))) == Bits(0U); link.weight > 0) {
      excitation += choose(quiet, none, Real(link.weight * wiring_.cell.unit[0]));
    } else {
      inhibition += choose(quiet, none, Real(link.weight * wiring_.cell.unit[1]));
    }
  }

  RANVIER_HD void remember(u32 source, const Real& spike) {
    Bits carry = asBits(spike) >> 29;  // the highest bit of 1.0
    for (Row* word = histories_ + u64{source} * words_; word < histories_ + u64{source + 1} * words_; ++word) {
      const Bits history = asBits(lanes_.load(*word));
      lanes_.store(*word, asReal((history << 1) + carry));
      carry = history >> (kHistoryBits - 1);
    }
  }

  Lanes lanes_;
  const Wiring& wiring_;
  u32 words_;  // in one history
  Row* cells_;
  Row* histories_;
  Row* evolved_;  // for each link that evolves: what it adds to each conductance, and the bit of its delay
  Real letter_ = 0.0F;
};

}  // namespace ranvier::kernels::evolve
