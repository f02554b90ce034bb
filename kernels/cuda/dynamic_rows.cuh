// Delivery and learning on the device. One warp works on a row at a time, so rows need no atomics.
#pragma once

#include "cuda/device_array.cuh"
#include "cuda/views.cuh"

namespace ranvier::kernels::gpu {

struct ActiveRow {
  const PathwayPlan& pathway;
  u32 pathwayIndex;
  u32 pre;
  DynamicRow& row;
};

// Shares out among the warps the rows that deliver in `step`. The spikes of the horizon before it lie from `first` to
// `head`.
template <class Visitor>
__device__ void forEachActiveRow(const CircuitView& circuit, const TrialView& trial, Step step, u64 first, u64 head,
                                 Visitor visit) {
  for (u64 i = first + warpInGrid(); i < head; i += warpsInGrid()) {
    const SpikeLogView::Entry spike = trial.log.at(i);
    const u32 delay = static_cast<u32>(step) - spike.step;
    const u32 population = circuit.plan.populationIndex[spike.neuron];
    for (u32 k = circuit.pathwayStarts[population]; k < circuit.pathwayStarts[population + 1]; ++k) {
      const u32 index = circuit.pathwaysBySource[k];
      const PathwayPlan& pathway = circuit.plan.pathways[index];
      if (delay > pathway.horizon) continue;
      const u64 row = circuit.pathwayRows[index].firstRow + pathway.rowOf(spike.neuron, delay);
      visit(ActiveRow{pathway, index, spike.neuron, trial.dynamic.rows[row]});
    }
  }
}

// Calls visit(post, weight) for each living connection of a row and drops the others. Returns how many are left.
template <class Word, class Visitor>
__device__ u32 purgeRow(const TrialView& trial, DynamicCodec<Word> codec, const PathwayPlan& pathway, DynamicRow& place,
                        Visitor visit) {
  const DynamicRow row = place;
  Word* const words = trial.dynamic.wordsOf<Word>(row);
  u32 kept = 0;
  for (u32 first = 0; first < row.size; first += kWarp) {
    const u32 i = first + lane();
    const Word word = i < row.size ? words[i] : 0;
    const u32 post = pathway.to.begin + codec.targetOf(word);
    const i64 weight = i < row.size ? codec.weightOf(word, pathway.rule.loss(trial.neurons.spikeCounts[post])) : 0;
    const bool alive = HebbianRule::survives(weight);
    const u32 living = __ballot_sync(kAllLanes, alive);
    if (alive) {
      visit(post, weight);
      if (kept + rankIn(living) != i) words[kept + rankIn(living)] = word;
    }
    kept += __popc(living);
  }
  if (lane() == 0 && kept != row.size) place.size = kept;
  return kept;
}

// Returns this thread's share of the number of deliveries.
__device__ inline u64 deliverDynamic(const CircuitView& circuit, const TrialView& trial, Step step, u64 first,
                                     u64 head) {
  u64 delivered = 0;
  forEachActiveRow(circuit, trial, step, first, head, [&](const ActiveRow& active) {
    trial.dynamic.withCodec([&](auto codec) {
      const i64 unit = active.pathway.unit;
      const u32 living = purgeRow(trial, codec, active.pathway, active.row, [&](u32 post, i64 weight) {
        atomicAddTo(&trial.dynamicSum(post, active.pathway.channel), weight * unit);
      });
      if (lane() == 0) delivered += living;
    });
  });
  const u32 words = divideRoundingUp(circuit.plan.neuronCount, 32U);
  for (u32 i = blockIdx.x * blockDim.x + threadIdx.x; i < words; i += gridDim.x * blockDim.x) trial.firedBits[i] = 0;
  return delivered;
}

// The targets for which a row may be a cause: those permitted to its source, or else all that fired.
class Candidates {
 public:
  __device__ Candidates(const CircuitView& circuit, const TrialView& trial, const ActiveRow& active,
                        SpikeLogView::Span fired)
      : trial_(trial), to_(active.pathway.to), pre_(active.pre), first_(fired.begin), count_(fired.count) {
    if (active.pathway.permitsAll()) return;
    const u64* const starts = circuit.permittedStarts + circuit.pathwayRows[active.pathwayIndex].firstSource +
                              (active.pre - active.pathway.from.begin);
    listed_ = true;
    permitted_ = circuit.permittedTargets + starts[0];
    count_ = static_cast<u32>(starts[1] - starts[0]);
  }

  __device__ u32 count() const { return count_; }

  __device__ bool fired(u32 neuron) const { return (trial_.firedBits[neuron / 32] >> neuron % 32 & 1) != 0; }

  // The candidate's neuron if the row is a cause of its spike, or else kNoNeuron.
  __device__ u32 causeAt(u32 index) const {
    if (index >= count_) return kNoNeuron;
    const u32 post = listed_ ? permitted_[index] : trial_.log.at(first_ + index).neuron;
    return (listed_ ? fired(post) : to_.contains(post) && post != pre_) ? post : kNoNeuron;
  }

 private:
  const TrialView& trial_;
  Range to_;
  u32 pre_;
  u64 first_;
  u32 count_;
  bool listed_ = false;
  const u32* permitted_ = nullptr;
};

// Moves a row to a larger place at the end of the store, if there is one.
template <class Word>
__device__ bool growRow(const DynamicView& store, DynamicRow& row, u32 size) {
  const u32 capacity = roomFor(size);
  const u64 first = __shfl_sync(kAllLanes, lane() == 0 ? atomicAddTo(store.used, capacity) : 0, 0);
  if (first + capacity > store.capacity) return false;
  const Word* const from = store.wordsOf<Word>(row);
  row.firstGrain = static_cast<u32>(first / DynamicRow::kGrain);
  row.capacity = capacity;
  for (u32 i = lane(); i < row.size; i += kWarp) store.wordsOf<Word>(row)[i] = from[i];
  __syncwarp();
  return true;
}

// Strengthens and creates a row's causes. If there is no room it changes nothing, notes what it wants, and is false.
template <class Word>
__device__ bool learnRow(const TrialView& trial, DynamicCodec<Word> codec, const ActiveRow& active,
                         const Candidates& candidates) {
  // Counting comes first, and keeps the one cause of each lane that most rows have at most.
  u32 ownCauses = 0;
  u32 ownCause = kNoNeuron;
  for (u32 i = lane(); i < candidates.count(); i += kWarp) {
    const u32 post = candidates.causeAt(i);
    ownCauses += post != kNoNeuron ? 1 : 0;
    ownCause = post != kNoNeuron ? post : ownCause;
  }
  const bool onePass = __all_sync(kAllLanes, ownCauses <= 1) != 0;
  u32 causes = ownCauses;
  for (u32 distance = kWarp / 2; distance > 0; distance /= 2) causes += __shfl_xor_sync(kAllLanes, causes, distance);
  if (causes == 0) return true;

  DynamicRow row = active.row;
  if (row.size + causes > row.capacity && !growRow<Word>(trial.dynamic, row, row.size + causes)) {
    if (lane() == 0) active.row.wanted = causes;
    return false;
  }

  const PathwayPlan& pathway = active.pathway;
  Word* const words = trial.dynamic.wordsOf<Word>(row);
  const u32 oldSize = row.size;
  for (u32 first = 0; first < (onePass ? 1 : candidates.count()); first += kWarp) {
    const u32 post = onePass ? ownCause : candidates.causeAt(first + lane());
    if (__all_sync(kAllLanes, post == kNoNeuron)) continue;

    // Only a connection whose target fired can be a cause, and those are few.
    u32 place = kNoNeuron;
    for (u32 begin = 0; begin < oldSize; begin += kWarp) {
      const bool present = begin + lane() < oldSize;
      const u32 held = pathway.to.begin + (present ? codec.targetOf(words[begin + lane()]) : 0);
      for (u32 hits = __ballot_sync(kAllLanes, present && candidates.fired(held)); hits != 0; hits &= hits - 1) {
        const int holder = __ffs(static_cast<int>(hits)) - 1;
        if (__shfl_sync(kAllLanes, held, holder) == post) place = begin + holder;
      }
    }

    const bool isNew = post != kNoNeuron && place == kNoNeuron;
    const u32 added = __ballot_sync(kAllLanes, isNew);
    if (post != kNoNeuron) {
      const u64 loss = pathway.rule.loss(trial.neurons.spikeCounts[post]);
      words[isNew ? row.size + rankIn(added) : place] = isNew
                                                            ? codec.created(pathway.rule, post - pathway.to.begin, loss)
                                                            : codec.strengthened(pathway.rule, words[place], loss);
    }
    row.size += __popc(added);
    __syncwarp();
  }
  row.wanted = 0;
  if (lane() == 0) active.row = row;
  return true;
}

// The learning of one step. With `onlyStarved` it takes up the rows that found no room before.
__device__ inline void learn(const CircuitView& circuit, const TrialView& trial, Step step, SpikeLogView::Span fired,
                             bool onlyStarved) {
  const u64 first = trial.log.spanOf(step - circuit.longestHorizon).begin;
  forEachActiveRow(circuit, trial, step, first, fired.begin, [&](const ActiveRow& active) {
    if (!active.pathway.rule.acts() || (onlyStarved && active.row.wanted == 0)) return;
    trial.dynamic.withCodec([&](auto codec) {
      if (learnRow(trial, codec, active, Candidates(circuit, trial, active, fired)) || lane() != 0) return;
      trial.progress->starved = step + 1;
    });
  });
}

}  // namespace ranvier::kernels::gpu
