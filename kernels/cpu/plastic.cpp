#include "cpu/plastic.hpp"

#include <algorithm>
#include <bit>

namespace ranvier::kernels::cpu {

namespace {

constexpr u64 kAtOnce = 256;

// The look-ups come first, so that the arithmetic can be done in vectors.
void learnStretch(const PlasticView& view, const PlasticView::Arrival& arrival, bool deferred, u64 first, u64 count,
                  float* weights) {
  const RowState row = arrival.before;
  const i32 now = arrival.now;
  std::array<std::array<float, kAtOnce>, 4> found;
  std::array<u8, kAtOnce + kFlagsAtOnce> missedMore;
  for (u64 i = 0; i < count; ++i) {
    bool more = false;
    const PlasticView::Traces traces = view.tracesOf(first + i, row, now, more);
    for (std::size_t k = 0; k < 3; ++k) found[k][i] = traces.decays[k];
    found[3][i] = traces.target;
    missedMore[i] = static_cast<u8>(more);
    keepScalar();
  }
  std::fill_n(missedMore.data() + count, kFlagsAtOnce, 0);
  for (u64 group = 0; group < count; group += kFlagsAtOnce) {
    for (u64 bits = nonzeroBytes(&missedMore[group]); bits != 0; bits &= bits - 1) {
      view.replayOlder(first + group + math::lowestBit(bits), row);
    }
  }
  const auto tracesAt = [&](u64 i) {
    return PlasticView::Traces{{found[0][i], found[1][i], found[2][i]}, found[3][i]};
  };
  if (deferred) {
    for (u64 i = 0; i < count; ++i) weights[i] = view.learn<true>(first + i, row.trace, tracesAt(i));
  } else {
    for (u64 i = 0; i < count; ++i) weights[i] = view.learn<false>(first + i, row.trace, tracesAt(i));
  }
}

}  // namespace

Plastic::Plastic(const Plan& plan, Range owned, HostPlastic& state, InstructionSet instructions, MemoryBudget& budget)
    : populationIndex_(plan.populationIndex.data()),
      tables_(plan.view().plastic),
      owned_(owned),
      instructions_(instructions),
      rows_(budget, state.rows.size()),
      arrays_(state.view()),
      bookedBytes_(budget, 0) {
  if (plan.plastic.empty()) return;
  partsFrom_.resize(plan.populations.size());
  learningInto_.resize(plan.populations.size());
  std::ranges::copy(state.rows, rows_.begin());
  arrays_.rows = rows_.data();
  for (const PlasticPlan& own : plan.plastic) {
    const Range targets = own.to.overlap(owned);
    if (targets.empty()) continue;
    const auto index = static_cast<u32>(parts_.size());
    for (u32 from = populationIndex_[own.from.begin]; from <= populationIndex_[own.from.end - 1]; ++from) {
      partsFrom_[from].push_back(index);
    }
    if (own.learns) learningInto_[populationIndex_[targets.begin]].push_back(index);
    delays_ = {std::min(delays_.begin, own.delays.begin), std::max(delays_.end, own.delays.end)};
    Part& part = parts_.emplace_back(Part{&own, targets, {}});
    if (targets.size() == own.to.size()) continue;
    part.cuts = HostArray<Range>(budget, own.endRow - own.firstRow);
    for (u64 row = own.firstRow; row < own.endRow; ++row) {
      const std::span<const u32> all(tables_.targets + tables_.rows[row].first,
                                     tables_.targets + tables_.rows[row + 1].first);
      const std::span<const u32> cut = within(all, targets);
      const auto skipped = static_cast<u32>(cut.data() - all.data());
      part.cuts[row - own.firstRow] = {skipped, skipped + static_cast<u32>(cut.size())};
    }
  }
  if (parts_.empty()) return;
  booked_.resize(std::bit_ceil(delays_.size()));
  bookedBytes_.resize(booked_.size() * sizeof(std::vector<Arriving>));
}

Plastic::Synapses Plastic::ownSynapses(const Part& part, u64 row) const {
  const u64 first = tables_.rows[row].first;
  if (part.cuts.size() == 0) return {first, tables_.rows[row + 1].first};
  const Range cut = part.cuts[row - part.plan->firstRow];
  return {first + cut.begin, first + cut.end};
}

// Rows that arrive before `earliest` have delivered.
void Plastic::book(const SpikeExchange& spikes, Step fired, Step earliest) {
  const u64 mask = booked_.size() - 1;
  for (const SpikeRing& ring : spikes) {
    for (const u32 pre : ring.at(fired)) {
      for (const u32 index : partsFrom_[populationIndex_[pre]]) {
        const Part& part = parts_[index];
        const u64* const rows = tables_.sourceRows + part.plan->firstSource + (pre - part.plan->from.begin);
        for (u64 row = rows[0]; row < rows[1]; ++row) {
          const Step arrival = fired + tables_.rows[row].delay;
          if (arrival < earliest) continue;
          std::vector<Arriving>& list = booked_[static_cast<u64>(arrival) & mask];
          if (list.size() == list.capacity()) {
            bookedBytes_.resize(bookedBytes_.bytes() + (list.size() + 1) * sizeof(Arriving));
            list.reserve(2 * list.size() + 1);
          }
          list.push_back({part.plan, row, ownSynapses(part, row)});
        }
      }
    }
  }
}

void Plastic::bookEarlier(const SpikeExchange& spikes, Step step) {
  if (parts_.empty()) return;
  for (Step fired = std::max<Step>(step - (delays_.end - 1), 0); fired < step - delays_.begin; ++fired) {
    book(spikes, fired, step);
  }
}

template <class Sum>
u64 Plastic::deliverRows(std::span<const Arriving> arriving, Step step, const Inputs& inputs) {
  constexpr std::size_t kAhead = 6;
  Sum* const exciting = inputs.sums<Sum>(step, 0);
  const u32 firstOwned = owned_.begin;
  // No further than what this shard will change, or it would take lines from another.
  const auto fetch = [&](Synapses next, u64 most) {
    prefetch(arrays_.weights + next.first, std::min(most, next.end - next.first) * sizeof(float));
    prefetch(tables_.targets + next.first, std::min(most, next.end - next.first) * sizeof(u32));
  };
  u64 delivered = 0;
  for (std::size_t index = 0; index < arriving.size(); ++index) {
    const auto [plan, row, own] = arriving[index];
    if (index + kAhead < arriving.size()) {
      __builtin_prefetch(&rows_[arriving[index + kAhead].row]);
      fetch(arriving[index + kAhead].own, 32);
    }
    const PlasticView view(tables_, *plan, arrays_);
    const auto toInhibiting = static_cast<std::ptrdiff_t>((plan->channels - 1) * inputs.stride());
    const PlasticView::Arrival arrival = view.arrive(row, step);
    for (u64 first = own.first; first < own.end; first += kAtOnce) {
      const u64 count = std::min(kAtOnce, own.end - first);
      const bool endsRow = first + count == own.end && index + 1 < arriving.size();
      fetch(endsRow ? arriving[index + 1].own : Synapses{first + count, own.end}, kAtOnce);
      std::array<float, kAtOnce> learnt;
      const float* weights = arrays_.weights + first;
      if (plan->learns) {
        learnStretch(view, arrival, plan->stdp.deferred, first, count, learnt.data());
        weights = learnt.data();
      }
      std::array<Sum, kAtOnce> amounts;
      for (u64 i = 0; i < count; ++i) amounts[i] = PlasticView::toSum<Sum>(weights[i], arrival);
      const u32* const targets = tables_.targets + first;
      if (toInhibiting == 0) {
        for (u64 i = 0; i < count; ++i) exciting[targets[i] - firstOwned] += amounts[i];
      } else {
        for (u64 i = 0; i < count; ++i) {
          exciting[(amounts[i] < 0 ? toInhibiting : 0) + (targets[i] - firstOwned)] += amounts[i];
        }
      }
    }
    rows_[row] = arrival.after;
    delivered += own.end - own.first;
  }
  return delivered;
}

u64 Plastic::deliver(const SpikeExchange& spikes, Step step, const Inputs& inputs) {
  if (parts_.empty()) return 0;
  book(spikes, step - delays_.begin, step);
  std::vector<Arriving>& arriving = booked_[static_cast<u64>(step) & (booked_.size() - 1)];
  u64 delivered = 0;
  withSum(inputs.wide(), [&]<class Sum>(Sum) {
    runWith(instructions_, [&] { delivered = deliverRows<Sum>(arriving, step, inputs); });
  });
  // A burst does not keep its memory for ever.
  if (arriving.capacity() > 8 * arriving.size() + 64) {
    bookedBytes_.resize(bookedBytes_.bytes() - arriving.capacity() * sizeof(Arriving));
    arriving = std::vector<Arriving>();
  }
  arriving.clear();
  return delivered;
}

void Plastic::learn(std::span<const u32> fired, Step step) {
  if (parts_.empty()) return;
  for (const u32 post : fired) {
    for (const u32 index : learningInto_[populationIndex_[post]]) {
      PlasticView(tables_, *parts_[index].plan, arrays_).noteSpike(post, step);
    }
  }
  if (step >= nextEpochEnd_) endEpochs(step);
}

void Plastic::endEpochs(Step step) {
  nextEpochEnd_ = kMostSteps;
  for (const Part& part : parts_) {
    if (!part.plan->learns) continue;
    nextEpochEnd_ = std::min<Step>(nextEpochEnd_, step + part.plan->epoch - part.plan->timeOf(step + 1));
    if (!part.plan->epochEndsWith(step)) continue;
    const PlasticView view(tables_, *part.plan, arrays_);
    for (u64 row = part.plan->firstRow; row < part.plan->endRow; ++row) {
      const Synapses own = ownSynapses(part, row);
      for (u64 synapse = own.first; synapse < own.end; ++synapse) view.endEpochOfSynapse(row, synapse);
      view.endEpochOfRow(row);
    }
    for (u32 post = part.targets.begin; post < part.targets.end; ++post) view.endEpochOfTarget(post);
  }
}

void Plastic::saveRows(HostPlastic& state) const {
  for (const Part& part : parts_) {
    if (part.targets.begin != part.plan->to.begin) continue;
    std::copy(rows_.data() + part.plan->firstRow, rows_.data() + part.plan->endRow,
              state.rows.data() + part.plan->firstRow);
  }
}

}  // namespace ranvier::kernels::cpu
