// Steps the networks that evolution mostly meets, as fast as can be.
#pragma once

#include "model/evolve/circuit.hpp"

namespace ranvier::kernels::evolve {

// For a few plain neurons with delays of one step, of which the last is the output, which only the others reach.
// With `kExact` it has just `kCapacity` neurons, and a GPU thread keeps all of it in registers.
template <class Lanes, u32 kCapacity = kMostDenseNeurons, bool kExact = false>
class DenseCircuit {
 public:
  RANVIER_HD DenseCircuit(const Lanes& lanes, const Desk& desk, u32 pack, u32 /*segment*/)
      : lanes_(lanes), wiring_(desk.order.wiring), genes_(desk.genes(desk.living(), pack)), size_(wiring_.neurons) {
    for (u32 p = 0; p < kParts; ++p) {
      eachNeuron([&](u32 to) {
        Part& part = parts_[p];
        part.cells[to] = Cell<Real>::atRest();
        part.spikes[to] = part.counts[to] = 0.0F;
        eachNeuron([&](u32 from) { part.kicks[to][from] = kick(p, linkOf(wiring_.letters + from, to)); });
      });
    }
  }

  RANVIER_HD u32 output() const { return (kExact ? kCapacity : size_) - 1; }

  RANVIER_HD void eachNeuron(const auto& work) const {
    if constexpr (kExact) {
      unrolled<kCapacity>(work);
    } else {
      for (u32 i = 0; i < size_; ++i) work(i);
    }
  }

  RANVIER_HD auto count(u32 neuron) const {
    return Lanes::join([&](u32 p) { return parts_[p].counts[neuron]; });
  }

  RANVIER_HD void hear(const std::array<float, Lanes::kWidth>& letters, bool shared) {
    eachNeuron([&](u32 to) {
      const Link first = linkOf(static_cast<u32>(letters[0]), to);
      for (u32 p = 0; p < kParts; ++p) {
        Part& part = parts_[p];
        part.cells[to].stopDecay();
        part.counts[to] = 0.0F;
        if (to == output()) continue;
        part.drive[to] = kick(p, first);
        for (u32 letter = 0; !shared && Lanes::kWidth > 1 && letter < wiring_.letters; ++letter) {
          const auto heard = Lanes::Part::load(&letters[p * Lanes::Part::kWidth]) == Real(static_cast<float>(letter));
          const Kick other = kick(p, linkOf(letter, to));
          for (u32 i = 0; i < 2; ++i) part.drive[to][i] = choose(heard, other[i], part.drive[to][i]);
        }
      }
    });
  }

  template <u32 kSize = kCapacity>
  RANVIER_HD void run(Window window, auto noise) {
    if constexpr (!kExact && kSize > kFewestDenseNeurons) {
      if (size_ < kSize) return run<kSize - 1>(window, noise);
    }
    Lanes::apart([&] { runWithSize<kSize>(window, noise); });
  }

 private:
  using Real = typename Lanes::Part::Real;
  using Kick = std::array<Real, 2>;
  static constexpr u32 kParts = Lanes::kWidth / Lanes::Part::kWidth;

  struct Part {
    std::array<Cell<Real>, kCapacity> cells;
    std::array<Real, kCapacity> ownCurrents, spikes, counts;
    std::array<Kick, kCapacity> drive;
    std::array<std::array<Kick, kCapacity>, kCapacity> kicks;
  };

  RANVIER_HD Link linkOf(u32 from, u32 to) const {
    const u32 link = wiring_.matrix[to * (wiring_.letters + size_) + from];
    return link == kNone ? Link{from, to, 0, 1} : wiring_.links[link];
  }

  RANVIER_HD Kick kick(u32 part, const Link& link) const { return kickOf(lanes_.part(part), wiring_, link, genes_); }

  template <u32 kSize>
  RANVIER_HD void runWithSize(Window window, auto noise) {
    const CellConstants constants = wiring_.cell.knownPlain();
    for (u32 time = 0; time < window.steps; ++time) {
      if (time - 1 < window.signal) {
        prepare<kSize, true>(constants);
      } else {
        prepare<kSize, false>(constants);
      }
      finish<kSize>(constants, noise);
      for (u32 p = 0; time >= window.tailBegins && p < kParts; ++p) {
        unrolled<kSize - 1>([&](u32 i) { parts_[p].counts[i] += parts_[p].spikes[i]; });
      }
    }
  }

  // A step has two passes, since a CPU overlaps short chains of operations better than long ones.
  template <u32 kSize, bool kDriven>
  RANVIER_HD void prepare(const CellConstants& constants) {
    for (Part& part : parts_) {
      std::array<Real, kSize - 1> spikes;
      unrolled<kSize - 1>([&](u32 i) { spikes[i] = part.spikes[i]; });
      unrolled<kSize>([&](u32 to) {
        Cell<Real> cell = part.cells[to];  // a copy, which the compiler knows that nothing else reaches
        part.ownCurrents[to] = Adex::adapt(constants, cell);
        Adex::decay(constants, cell);
        unrolled<2>([&](u32 i) {
          Real& conductance = cell.conductance(i);
          if (kDriven && to < kSize - 1) conductance += part.drive[to][i];
          unrolled<kSize - 1>(
              [&](u32 from) { conductance = multiplyAdd(spikes[from], part.kicks[to][from][i], conductance); });
        });
        unrolled<3>([&](u32 i) { part.cells[to].variables[1 + i] = cell.variables[1 + i]; });
      });
    }
  }

  template <u32 kSize>
  RANVIER_HD void finish(const CellConstants& constants, auto& noise) {
    std::array<const float*, kSize> places;
    unrolled<kSize>([&](u32 i) { places[i] = noise.nextPlace(); });
    for (u32 p = 0; p < kParts; ++p) {
      Part& part = parts_[p];
      unrolled<kSize>([&](u32 i) {
        const Real spike =
            part.cells[i].finishStep(constants, part.ownCurrents[i], noise.at(lanes_.part(p), places[i]));
        if (i == kSize - 1) {
          part.counts[i] += spike;
        } else {
          part.spikes[i] = spike;
        }
      });
    }
  }

  Lanes lanes_;
  const Wiring& wiring_;
  const Row* genes_;
  u32 size_;
  std::array<Part, kParts> parts_;
};

}  // namespace ranvier::kernels::evolve
