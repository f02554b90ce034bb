// The synapses of projections with STDP or short-term plasticity: their layout, and what happens to one of them.
//
// They lie in rows by source and delay, and deliver on arrival. All synapses of a row see the same spikes, so a row has
// one trace. A target's spike touches no synapse: each catches up on those it missed when its row is next read, which
// gives the same bits as doing it at once. At the end of an epoch all catch up, and the targets' histories start anew.
#pragma once

#include <array>

#include "model/neuron.hpp"
#include "model/plasticity.hpp"

namespace ranvier::kernels {

// One projection into one population.
struct PlasticPlan {
  u32 projection = 0;
  Range from;  // covers the sources
  Range to;
  Range delays;
  u64 firstSource = 0;
  u64 firstRow = 0;
  u64 endRow = 0;
  u64 firstTarget = 0;
  u64 firstHistoryWord = 0;
  u64 firstDecay = 0;  // the source's table, then the target's; each has epoch + 1 entries
  u32 channels = 1;
  u32 meanRow = 0;
  double scale = 1;

  bool learns = false;
  u32 epoch = 1;
  StdpRule stdp;
  bool shortTerm = false;
  ShortTermRule shortTermRule;

  RANVIER_HD u32 historyWords() const { return learns ? divideRoundingUp(epoch, 64U) : 0; }
  RANVIER_HD i32 timeOf(Step step) const { return static_cast<i32>(step % epoch); }
  RANVIER_HD bool epochEndsWith(Step step) const { return learns && (step + 1) % epoch == 0; }
};

struct PlasticRow {
  u64 first = 0;  // of its synapses, which go by target
  u32 source = 0;
  u32 delay = 0;
};

struct PlasticTables {
  const PlasticPlan* plans = nullptr;
  u32 planCount = 0;
  const u64* sourceRows = nullptr;
  const PlasticRow* rows = nullptr;  // and one that ends the last
  const u32* targets = nullptr;
  const float* decays = nullptr;
};

// Times count from the start of the epoch. A trace had its value at its anchor.
struct RowState {
  float trace = 0;
  i32 anchor = 0;
  ShortTermRule::State shortTerm;

  bool operator==(const RowState&) const = default;
};

struct TargetState {
  float trace = 0;
  std::int16_t anchor = 0;
  std::array<std::int16_t, 9> spikes{-1, -1, -1, -1, -1, -1, -1, -1, -1};  // the newest first

  bool operator==(const TargetState&) const = default;
};

// One plan's part of a trial's state.
class PlasticView {
 public:
  struct Arrays {
    float* weights = nullptr;
    float* changes = nullptr;  // for deferred rules
    RowState* rows = nullptr;
    TargetState* targets = nullptr;
    u64* history = nullptr;  // for each target, a bit for each step of the epoch
  };

  // What the synapses of a row need to know of one arrival.
  struct Arrival {
    RowState before;
    RowState after;
    double scale;
    i32 now;
  };

  static constexpr u64 kNoRow = ~u64{0};

  RANVIER_HD PlasticView(const PlasticTables& tables, const PlasticPlan& plan, const Arrays& arrays)
      : plan_(plan),
        rule_(plan.stdp),
        tables_(tables),
        arrays_(arrays),
        values_(plan.stdp.deferred ? arrays.changes : arrays.weights),
        targets_(arrays.targets + plan.firstTarget),
        firstNeuron_(plan.to.begin),
        sourceDecay_(tables.decays + plan.firstDecay),
        targetDecay_(sourceDecay_ + (plan.learns ? plan.epoch + 1 : 0)) {}

  RANVIER_HD u64 findRow(u32 source, u32 delay) const {
    if (!plan_.from.contains(source)) return kNoRow;
    const u64* const own = tables_.sourceRows + plan_.firstSource + (source - plan_.from.begin);
    const u64 row =
        own[0] + countLeading(own[1] - own[0], [&](u64 i) { return tables_.rows[own[0] + i].delay < delay; });
    return row < own[1] && tables_.rows[row].delay == delay ? row : kNoRow;
  }

  // Changes nothing: the caller stores `after` once all the row's synapses have delivered.
  RANVIER_HD Arrival arrive(u64 row, Step step) const {
    Arrival arrival{arrays_.rows[row], arrays_.rows[row], plan_.scale, plan_.timeOf(step)};
    if (plan_.shortTerm) arrival.scale *= plan_.shortTermRule.arrive(arrival.after.shortTerm, step);
    if (plan_.learns) {
      arrival.after.trace = rule_.bump(traceAt(arrival.before, arrival.now));
      arrival.after.anchor = arrival.now;
    }
    return arrival;
  }

  // What a synapse has to learn from at an arrival: how far the row's trace had decayed at the target's last three
  // spikes, the newest first; and the target's trace now.
  struct Traces {
    std::array<float, 3> decays;
    float target;
  };

  // Says whether it has missed more than those, and must first `replayOlder`.
  RANVIER_HD Traces tracesOf(u64 synapse, const RowState& row, i32 now, bool& missedMore) const {
    const TargetState& state = targets_[tables_.targets[synapse] - firstNeuron_];
    missedMore = state.spikes[3] >= row.anchor;
    // Zeros lie before the table, so a spike before the anchor changes nothing, and needs no branch.
    const float* const decay = sourceDecay_ - row.anchor;
    return {{decay[state.spikes[0]], decay[state.spikes[1]], decay[state.spikes[2]]},
            state.trace * targetDecay_[now - state.anchor]};
  }

  RANVIER_HD void replayOlder(u64 synapse, const RowState& row) const {
    const u32 target = tables_.targets[synapse] - firstNeuron_;
    const TargetState& state = targets_[target];
    float value = values_[synapse];
    if (state.spikes.back() < row.anchor) {
      for (std::size_t i = state.spikes.size() - 2; i >= 3; --i) {
        value = rule_.atTargetSpike(value, traceAt(row, state.spikes[i]));
      }
    } else {
      const u64* const history = historyOf(target);
      u64 from = ~u64{0} << row.anchor % 64;
      for (i32 word = row.anchor / 64; word <= state.spikes[3] / 64; ++word, from = ~u64{0}) {
        for (u64 bits = history[word] & from; bits != 0; bits &= bits - 1) {
          const i32 spike = word * 64 + math::lowestBit(bits);
          if (spike <= state.spikes[3]) value = rule_.atTargetSpike(value, traceAt(row, spike));
        }
      }
    }
    values_[synapse] = value;
  }

  // Returns the weight that the synapse delivers.
  template <bool kDeferred>
  RANVIER_HD float learn(u64 synapse, float rowTrace, Traces traces) const {
    const float value = caughtUp(values_[synapse], rowTrace, traces);
    values_[synapse] = rule_.atArrival(value, traces.target);
    return kDeferred ? arrays_.weights[synapse] : value;
  }

  template <class Sum>
  RANVIER_HD static Sum toSum(float weight, const Arrival& arrival) {
    return static_cast<Sum>(std::rint(weight * arrival.scale));
  }

  // All of the above. Returns what the synapse adds to its target's sum.
  RANVIER_HD i64 deliver(u64 synapse, const Arrival& arrival) const {
    if (!plan_.learns) return toSum<i64>(arrays_.weights[synapse], arrival);
    const float trace = arrival.before.trace;
    const Traces traces = prepare(synapse, arrival.before, arrival.now);
    return toSum<i64>(rule_.deferred ? learn<true>(synapse, trace, traces) : learn<false>(synapse, trace, traces),
                      arrival);
  }

  // What a target's spike does to one synapse, done at once.
  RANVIER_HD void potentiate(u64 row, u64 synapse, Step step) const {
    values_[synapse] = rule_.atTargetSpike(values_[synapse], traceAt(arrays_.rows[row], plan_.timeOf(step)));
  }

  RANVIER_HD void bumpTarget(u32 neuron, Step step) const {
    TargetState& state = targets_[neuron - firstNeuron_];
    const i32 now = plan_.timeOf(step);
    state.trace = rule_.bump(state.trace * targetDecay_[now - state.anchor]);
    state.anchor = static_cast<std::int16_t>(now);
  }

  // Also keeps the spike for the synapses to catch up on.
  RANVIER_HD void noteSpike(u32 neuron, Step step) const {
    bumpTarget(neuron, step);
    TargetState& state = targets_[neuron - firstNeuron_];
    for (std::size_t i = state.spikes.size() - 1; i > 0; --i) state.spikes[i] = state.spikes[i - 1];
    state.spikes[0] = state.anchor;
    historyOf(neuron - firstNeuron_)[state.anchor / 64] |= u64{1} << state.anchor % 64;
  }

  // Once all synapses have caught up, the histories must be forgotten.
  RANVIER_HD void catchUp(u64 row, u64 synapse) const {
    const Traces traces = prepare(synapse, arrays_.rows[row], static_cast<i32>(plan_.epoch));
    values_[synapse] = caughtUp(values_[synapse], arrays_.rows[row].trace, traces);
  }

  RANVIER_HD void forgetHistory(u32 neuron) const {
    targets_[neuron - firstNeuron_].spikes = TargetState().spikes;
    for (u32 word = 0; word < plan_.historyWords(); ++word) historyOf(neuron - firstNeuron_)[word] = 0;
  }

  // An epoch ends for all synapses first, and then for the rows and targets.
  RANVIER_HD void endEpochOfSynapse(u64 row, u64 synapse) const {
    catchUp(row, synapse);
    if (rule_.deferred) rule_.commit(arrays_.weights[synapse], arrays_.changes[synapse]);
  }

  RANVIER_HD void endEpochOfRow(u64 row) const {
    RowState& state = arrays_.rows[row];
    state.trace = StdpRule::flushTiny(traceAt(state, static_cast<i32>(plan_.epoch)));
    state.anchor = 0;
  }

  RANVIER_HD void endEpochOfTarget(u32 neuron) const {
    forgetHistory(neuron);
    TargetState& state = targets_[neuron - firstNeuron_];
    state.trace = StdpRule::flushTiny(state.trace * targetDecay_[plan_.epoch - state.anchor]);
    state.anchor = 0;
  }

 private:
  RANVIER_HD float traceAt(const RowState& row, i32 time) const { return row.trace * sourceDecay_[time - row.anchor]; }

  RANVIER_HD u64* historyOf(u32 target) const {
    return arrays_.history + plan_.firstHistoryWord + u64{target} * plan_.historyWords();
  }

  RANVIER_HD float caughtUp(float value, float rowTrace, Traces traces) const {
    for (int i = 2; i >= 0; --i) value = rule_.atTargetSpike(value, rowTrace * traces.decays[i]);
    return value;
  }

  RANVIER_HD Traces prepare(u64 synapse, const RowState& row, i32 now) const {
    bool missedMore = false;
    const Traces traces = tracesOf(synapse, row, now, missedMore);
    if (missedMore) replayOlder(synapse, row);
    return traces;
  }

  const PlasticPlan& plan_;
  StdpRule rule_;
  PlasticTables tables_;
  Arrays arrays_;
  float* values_;
  TargetState* targets_;
  u32 firstNeuron_;
  const float* sourceDecay_;
  const float* targetDecay_;
};

template <template <class> class Array>
struct PlasticArrays {
  Array<float> weights;
  Array<float> changes;
  Array<RowState> rows;
  Array<TargetState> targets;
  Array<u64> history;

  void visit(auto& other, auto pair) {
    pair(weights, other.weights);
    pair(changes, other.changes);
    pair(rows, other.rows);
    pair(targets, other.targets);
    pair(history, other.history);
  }

  PlasticView::Arrays view() { return {weights.data(), changes.data(), rows.data(), targets.data(), history.data()}; }

  bool operator==(const PlasticArrays&) const = default;
};

}  // namespace ranvier::kernels
