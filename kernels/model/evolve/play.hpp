// Plays one segment of a stream to networks, and keeps the tally of their answers.
#pragma once

#include "model/evolve/dense_circuit.hpp"
#include "model/evolve/letters.hpp"

namespace ranvier::kernels::evolve {

// With `kShared` all networks hear the same letters and noise, which makes the comparison between them fair.
template <class Lanes, class Circuit, bool kShared>
class Player {
 public:
  using Real = typename Lanes::Real;

  RANVIER_HD Player(const Lanes& lanes, const Desk& desk, u32 tile)
      : Player(lanes, desk, tile % desk.order.packs(), tile / desk.order.packs()) {}

  RANVIER_HD Player(const Lanes& lanes, const Desk& desk, u32 pack, u32 segment)
      : lanes_(lanes),
        order_(desk.order),
        normals_(desk.normals),
        tally_(desk.tally(pack, segment)),
        moments_(order_.key, Draws::Use::kMoments, kShared ? 0 : pack, segment),
        circuit_(lanes, desk, pack, segment) {
    for (u32 i = 0; i < kStreams; ++i) streams_[i] = {order_, kShared ? 0 : pack * kPack + lanes.first + i, segment};
  }

  RANVIER_HD void play() {
    for (u32 row = 0; row < tallyRows(order_); ++row) lanes_.store(tally_[row], 0.0F);
    for (u32 position = 0; position < order_.stream.length; ++position) {
      std::array<float, Lanes::kWidth> letters;
      for (u32 i = 0; i < kStreams; ++i) letters[i] = static_cast<float>(streams_[i].next(order_));
      for (u32 i = kStreams; i < Lanes::kWidth; ++i) letters[i] = letters[0];
      circuit_.hear(letters, kShared);
      const u32 steps = playWindow();
      if (!kShared && order_.stream.kind == Stream::Kind::kScript) {
        label(tally_ + u64{position} * rowsInLabel(order_));
        continue;
      }
      add(tally_[kStepRow], static_cast<float>(steps));
      if (position >= kUnscoredLetters) score(position);
    }
  }

 private:
  static constexpr u32 kStreams = kShared ? 1 : Lanes::kWidth;

  RANVIER_HD void add(Row& row, const Real& amount) const { lanes_.store(row, lanes_.load(row) + amount); }

  RANVIER_HD u32 playWindow() {
    const Stream& stream = order_.stream;
    const u32 steps = stream.drawWindow(moments_);
    circuit_.run({steps, stream.signal, steps - smaller(stream.tail, steps)},
                 Noise<kShared>{normals_, moments_.next()});
    return steps;
  }

  RANVIER_HD void score(u32 position) {
    std::array<float, Lanes::kWidth> matches;
    for (u32 i = 0; i < kStreams; ++i) matches[i] = order_.stream.states[streams_[i].state()].accepts ? 1.0F : 0.0F;
    const Real wanted = kShared ? Real(matches[0]) : Lanes::load(matches.data());
    const Real excess = smaller(circuit_.count(circuit_.output()), Real(1.0F)) - wanted;
    add(tally_[kMatchRow], wanted);
    add(tally_[kMissRow], larger(0.0F - excess, Real(0.0F)));
    add(tally_[kFalseAlarmRow], larger(excess, Real(0.0F)));
    if constexpr (!kShared) {
      const Real heard = excess * excess * static_cast<float>(position + 1);
      add(tally_[kFirstErrorRow], choose(lanes_.load(tally_[kFirstErrorRow]) == Real(0.0F), heard, Real(0.0F)));
    } else if (order_.groups > 0) {
      Row* group = tally_ + kFirstGroupRow + order_.stream.states[streams_[0].state()].group * rowsInGroup(order_);
      add(group[0], 1.0F);
      circuit_.eachNeuron([&](u32 i) {
        if (!order_.watched.contains(i)) return;
        const Real activity = smaller(circuit_.count(i), Real(2.0F)) * 0.5F;
        add(group[1 + 2 * (i - order_.watched.begin)], activity);
        add(group[2 + 2 * (i - order_.watched.begin)], activity * activity);
      });
    }
  }

  // A bit for each neuron: whether the output spiked at all, and whether any other did twice in the tail.
  RANVIER_HD void label(Row* rows) {
    circuit_.eachNeuron([&](u32 i) {
      const auto quiet = circuit_.count(i) < Real(i == circuit_.output() ? 1.0F : 2.0F);
      add(rows[i / kLabelsInRow], choose(quiet, Real(0.0F), Real(static_cast<float>(1U << i % kLabelsInRow))));
    });
  }

  Lanes lanes_;
  const Order& order_;
  const float* normals_;
  Row* tally_;
  Draws moments_;  // silences and noise
  std::array<LetterStream, kStreams> streams_;
  Circuit circuit_;
};

template <class Circuit, class Lanes>
RANVIER_HD void playTile(const Lanes& lanes, const Desk& desk, u32 tile) {
  if (desk.order.task == Task::kCheck) {
    Player<Lanes, Circuit, false>(lanes, desk, tile).play();
  } else {
    Player<Lanes, Circuit, true>(lanes, desk, tile).play();
  }
}

}  // namespace ranvier::kernels::evolve
