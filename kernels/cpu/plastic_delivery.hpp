// Lets the plastic rows of one step learn and deliver. The look-ups come first, so that the arithmetic can be done in
// vectors, for which short rows are joined into one stretch.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "cpu/inputs.hpp"
#include "cpu/instruction_set.hpp"

namespace ranvier::kernels::cpu {

struct SynapseSpan {
  u64 first;
  u64 end;

  u64 size() const { return end - first; }
};

struct ArrivingRow {
  const PlasticPlan* plan;
  u64 row;
  SynapseSpan own;  // the part that ends in this shard
};

template <class Sum>
class PlasticDelivery {
 public:
  PlasticDelivery(const PlasticTables& tables, const PlasticView::Arrays& arrays, const Inputs& inputs, u32 firstOwned,
                  Step step)
      : tables_(tables),
        arrays_(arrays),
        sums_(inputs.sums<Sum>(step, 0)),
        stride_(inputs.stride()),
        firstOwned_(firstOwned),
        step_(step) {}

  // Returns the number of deliveries.
  u64 deliver(std::span<const ArrivingRow> arriving) {
    constexpr std::size_t kAhead = 8;
    u64 delivered = 0;
    for (std::size_t index = 0; index < arriving.size(); ++index) {
      const auto [plan, row, own] = arriving[index];
      if (index + kAhead < arriving.size()) {
        __builtin_prefetch(&arrays_.rows[arriving[index + kAhead].row]);
        fetch(arriving[index + kAhead].own, kShortRow);
      }
      const PlasticView view(tables_, *plan, arrays_);
      const PlasticView::Arrival arrival = view.arrive(row, step_);
      if (own.size() >= kShortRow) {
        deliverLong(view, *plan, arrival, own, index + 1 < arriving.size() ? arriving[index + 1].own : SynapseSpan{});
      } else if (plan->learns) {
        join(view, *plan, arrival, own);
      } else {
        for (u64 i = own.first; i < own.end; ++i) add(*plan, i, static_cast<Sum>(view.deliver(i, arrival)));
      }
      arrays_.rows[row] = arrival.after;
      delivered += own.size();
    }
    deliverJoined();
    return delivered;
  }

 private:
  static constexpr u64 kAtOnce = 256;
  static constexpr u64 kShortRow = 48;

  // For each synapse of a stretch.
  struct TraceColumns {
    std::array<std::array<float, kAtOnce>, 4> columns;

    void put(u64 i, const PlasticView::Traces& traces) {
      for (std::size_t k = 0; k < 3; ++k) columns[k][i] = traces.decays[k];
      columns[3][i] = traces.target;
    }
    PlasticView::Traces at(u64 i) const { return {{columns[0][i], columns[1][i], columns[2][i]}, columns[3][i]}; }
  };

  // No further than what this shard will change, or it would take lines from another.
  [[gnu::always_inline]] void fetch(SynapseSpan next, u64 most) const {
    prefetch(arrays_.weights + next.first, std::min(most, next.size()) * sizeof(float));
    prefetch(tables_.targets + next.first, std::min(most, next.size()) * sizeof(u32));
  }

  void add(const PlasticPlan& plan, u64 synapse, Sum amount) const {
    sums_[channelOf(amount, plan.channels) * stride_ + (tables_.targets[synapse] - firstOwned_)] += amount;
  }

  // Writes the weights that are delivered.
  static void learn(const PlasticView& view, bool deferred, u64 first, u64 count, auto rowTraceAt,
                    const TraceColumns& traces, float* weights) {
    if (deferred) {
      for (u64 i = 0; i < count; ++i) weights[i] = view.learn<true>(first + i, rowTraceAt(i), traces.at(i));
    } else {
      for (u64 i = 0; i < count; ++i) weights[i] = view.learn<false>(first + i, rowTraceAt(i), traces.at(i));
    }
  }

  static void learnInPlace(const PlasticView& view, const PlasticView::Arrival& arrival, bool deferred, u64 first,
                           u64 count, float* weights) {
    const RowState row = arrival.before;
    const i32 now = arrival.now;
    TraceColumns traces;
    std::array<u8, kAtOnce + kFlagsAtOnce> missedMore;
    for (u64 i = 0; i < count; ++i) {
      bool more = false;
      traces.put(i, view.tracesOf(first + i, row, now, more));
      missedMore[i] = static_cast<u8>(more);
      keepScalar();
    }
    std::fill_n(missedMore.data() + count, kFlagsAtOnce, 0);
    for (u64 group = 0; group < count; group += kFlagsAtOnce) {
      for (u64 bits = nonzeroBytes(&missedMore[group]); bits != 0; bits &= bits - 1) {
        view.replayOlder(first + group + math::lowestBit(bits), row);
      }
    }
    learn(view, deferred, first, count, [=](u64) { return row.trace; }, traces, weights);
  }

  void deliverLong(const PlasticView& view, const PlasticPlan& plan, const PlasticView::Arrival& arrival,
                   SynapseSpan own, SynapseSpan nextRow) const {
    for (u64 first = own.first; first < own.end; first += kAtOnce) {
      const u64 count = std::min(kAtOnce, own.end - first);
      fetch(first + count == own.end ? nextRow : SynapseSpan{first + count, own.end}, kAtOnce);
      std::array<float, kAtOnce> learnt;
      if (plan.learns) learnInPlace(view, arrival, plan.stdp.deferred, first, count, learnt.data());
      const float* const weights = plan.learns ? learnt.data() : arrays_.weights + first;
      std::array<Sum, kAtOnce> amounts;
      for (u64 i = 0; i < count; ++i) amounts[i] = PlasticView::toSum<Sum>(weights[i], arrival);
      if (plan.channels == 1) {
        const u32* const targets = tables_.targets + first;
        Sum* const sums = sums_;
        const u32 firstOwned = firstOwned_;
        for (u64 i = 0; i < count; ++i) sums[targets[i] - firstOwned] += amounts[i];
      } else {
        for (u64 i = 0; i < count; ++i) add(plan, first + i, amounts[i]);
      }
    }
  }

  void join(const PlasticView& view, const PlasticPlan& plan, const PlasticView::Arrival& arrival, SynapseSpan own) {
    if (&plan != joinedPlan_ || joined_ + own.size() > kAtOnce) deliverJoined();
    joinedPlan_ = &plan;
    const RowState row = arrival.before;
    const float* const values = plan.stdp.deferred ? arrays_.changes : arrays_.weights;
    u64 i = joined_;
    for (u64 synapse = own.first; synapse < own.end; ++synapse, ++i) {
      bool missedMore = false;
      traces_.put(i, view.tracesOf(synapse, row, arrival.now, missedMore));
      if (missedMore) view.replayOlder(synapse, row);
      synapses_[i] = synapse;
      values_[i] = values[synapse];
      rowTraces_[i] = row.trace;
      scales_[i] = arrival.scale;
    }
    joined_ = i;
  }

  void deliverJoined() {
    const u64 count = std::exchange(joined_, 0);
    if (count == 0) return;
    const PlasticPlan& plan = *joinedPlan_;
    const bool deferred = plan.stdp.deferred;
    std::array<float, kAtOnce> weights;
    for (u64 i = 0; deferred && i < count; ++i) weights[i] = arrays_.weights[synapses_[i]];
    PlasticView::Arrays copies = arrays_;
    copies.weights = deferred ? weights.data() : values_.data();
    copies.changes = values_.data();
    std::array<float, kAtOnce> delivered;
    learn(
        PlasticView(tables_, plan, copies), deferred, 0, count, [&](u64 i) { return rowTraces_[i]; }, traces_,
        delivered.data());
    std::array<Sum, kAtOnce> amounts;
    for (u64 i = 0; i < count; ++i) amounts[i] = PlasticView::toSum<Sum>(delivered[i], {{}, {}, scales_[i], 0});
    float* const values = deferred ? arrays_.changes : arrays_.weights;
    for (u64 i = 0; i < count; ++i) {
      values[synapses_[i]] = values_[i];
      add(plan, synapses_[i], amounts[i]);
    }
  }

  PlasticTables tables_;
  PlasticView::Arrays arrays_;
  Sum* sums_;
  u64 stride_;
  u32 firstOwned_;
  Step step_;

  const PlasticPlan* joinedPlan_ = nullptr;
  u64 joined_ = 0;
  std::array<u64, kAtOnce> synapses_;
  std::array<float, kAtOnce> values_;  // weights, or the changes of a deferred rule
  std::array<float, kAtOnce> rowTraces_;
  std::array<double, kAtOnce> scales_;
  TraceColumns traces_;
};

}  // namespace ranvier::kernels::cpu
