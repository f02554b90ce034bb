#include "cpu/plastic.hpp"

#include <algorithm>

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
    : tables_(plan.view().plastic),
      owned_(owned),
      instructions_(instructions),
      rows_(budget, state.rows.size()),
      arrays_(state.view()) {
  std::ranges::copy(state.rows, rows_.begin());
  arrays_.rows = rows_.data();
  for (const PlasticPlan& own : plan.plastic) {
    const Range targets = own.to.overlap(owned);
    if (targets.empty()) continue;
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
}

Plastic::Synapses Plastic::ownSynapses(const Part& part, u64 row) const {
  const u64 first = tables_.rows[row].first;
  if (part.cuts.size() == 0) return {first, tables_.rows[row + 1].first};
  const Range cut = part.cuts[row - part.plan->firstRow];
  return {first + cut.begin, first + cut.end};
}

template <class Sum>
u64 Plastic::deliverRows(const Part& part, Step step, const Inputs& inputs) {
  const PlasticView view(tables_, *part.plan, arrays_);
  Sum* const exciting = inputs.sums<Sum>(step, 0);
  const std::ptrdiff_t toInhibiting = inputs.sums<Sum>(step, part.plan->channels - 1) - exciting;
  const u32 firstOwned = owned_.begin;
  u64 delivered = 0;
  for (std::size_t index = 0; index < arriving_.size(); ++index) {
    const auto [row, own] = arriving_[index];
    const PlasticView::Arrival arrival = view.arrive(row, step);
    for (u64 first = own.first; first < own.end; first += kAtOnce) {
      const u64 count = std::min(kAtOnce, own.end - first);
      // No further than what this shard will change, or it would take lines from another.
      const bool endsRow = first + count == own.end && index + 1 < arriving_.size();
      const Synapses next = endsRow ? arriving_[index + 1].own : Synapses{first + count, own.end};
      prefetch(arrays_.weights + next.first, std::min(kAtOnce, next.end - next.first) * sizeof(float));
      prefetch(tables_.targets + next.first, std::min(kAtOnce, next.end - next.first) * sizeof(u32));
      std::array<float, kAtOnce> learnt;
      const float* weights = arrays_.weights + first;
      if (part.plan->learns) {
        learnStretch(view, arrival, part.plan->stdp.deferred, first, count, learnt.data());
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
  u64 delivered = 0;
  for (const Part& part : parts_) {
    const PlasticView view(tables_, *part.plan, arrays_);
    arriving_.clear();
    for (u32 delay = part.plan->delays.begin; delay < part.plan->delays.end; ++delay) {
      for (const SpikeRing& ring : spikes) {
        for (const u32 pre : ring.at(step - delay)) {
          const u64 row = view.findRow(pre, delay);
          if (row == PlasticView::kNoRow) continue;
          __builtin_prefetch(&rows_[row]);
          arriving_.push_back({row, ownSynapses(part, row)});
        }
      }
    }
    withSum(inputs.wide(), [&]<class Sum>(Sum) {
      runWith(instructions_, [&] { delivered += deliverRows<Sum>(part, step, inputs); });
    });
  }
  return delivered;
}

void Plastic::learn(std::span<const u32> fired, Step step) {
  for (const Part& part : parts_) {
    if (!part.plan->learns) continue;
    const PlasticView view(tables_, *part.plan, arrays_);
    for (const u32 post : within(fired, part.targets)) view.noteSpike(post, step);
    if (!part.plan->epochEndsWith(step)) continue;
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
