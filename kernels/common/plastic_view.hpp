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

  RANVIER_HD u32 historyWords() const { return learns ? divideRoundingUp(epoch, 32U) : 0; }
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
  std::array<std::int16_t, 4> spikes{-1, -1, -1, -1};  // the newest first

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
    u32* history = nullptr;  // for each target, a bit for each step of the epoch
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

  // What a synapse has to learn from at an arrival: the source's trace at the target's last two spikes, if it has
  // missed them, and the target's trace now.
  struct Traces {
    float older = 0;
    float newer = 0;
    float target = 0;
  };

  // Has the synapse catch up at once if it missed more than two spikes.
  RANVIER_HD Traces tracesOf(u64 synapse, const RowState& row, i32 now) const {
    const u32 target = tables_.targets[synapse] - firstNeuron_;
    const TargetState& state = targets_[target];
    const float own = state.trace * targetDecay_[now - state.anchor];
    if (state.spikes[2] >= row.anchor) [[unlikely]] {
      values_[synapse] = replayHistory(values_[synapse], row, target);
      return {0, 0, own};
    }
    // The entry before the table is zero, so a spike before the anchor changes nothing, and needs no branch.
    const auto atSpike = [&](i32 age) { return row.trace * sourceDecay_[age | age >> 31]; };
    return {atSpike(state.spikes[1] - row.anchor), atSpike(state.spikes[0] - row.anchor), own};
  }

  // Returns the weight that the synapse delivers.
  template <bool kDeferred>
  RANVIER_HD float learn(u64 synapse, Traces traces) const {
    const float value = caughtUp(values_[synapse], traces);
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
    const Traces traces = tracesOf(synapse, arrival.before, arrival.now);
    return toSum<i64>(rule_.deferred ? learn<true>(synapse, traces) : learn<false>(synapse, traces), arrival);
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
    state.spikes = {state.anchor, state.spikes[0], state.spikes[1], state.spikes[2]};
    historyOf(neuron - firstNeuron_)[state.anchor / 32] |= 1U << state.anchor % 32;
  }

  // Once all synapses have caught up, the histories must be forgotten.
  RANVIER_HD void catchUp(u64 row, u64 synapse) const {
    const Traces traces = tracesOf(synapse, arrays_.rows[row], static_cast<i32>(plan_.epoch));
    values_[synapse] = caughtUp(values_[synapse], traces);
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

  RANVIER_HD u32* historyOf(u32 target) const {
    return arrays_.history + plan_.firstHistoryWord + u64{target} * plan_.historyWords();
  }

  RANVIER_HD float caughtUp(float value, Traces traces) const {
    return rule_.atTargetSpike(rule_.atTargetSpike(value, traces.older), traces.newer);
  }

  RANVIER_HD float replayHistory(float value, const RowState& row, u32 target) const {
    const TargetState& state = targets_[target];
    // Only the spikes before the last three need the history.
    if (state.spikes[3] >= row.anchor) {
      const u32* const history = historyOf(target);
      u32 from = ~0U << row.anchor % 32;
      for (i32 word = row.anchor / 32; word <= state.spikes[3] / 32; ++word, from = ~0U) {
        for (u32 bits = history[word] & from; bits != 0; bits &= bits - 1) {
          const i32 spike = word * 32 + math::lowestBit(bits);
          if (spike <= state.spikes[3]) value = rule_.atTargetSpike(value, traceAt(row, spike));
        }
      }
    }
    for (int i = 2; i >= 0; --i) value = rule_.atTargetSpike(value, traceAt(row, state.spikes[i]));
    return value;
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
  Array<u32> history;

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
