// How the CPU and the GPU store hardwired connections.
//
// A delay is a lag plus an offset below `window`. A spike waits out the lag in the spike ring. Then its row for that
// lag is read in one piece, and each weight waits out its offset in a ring of inputs. Rows are cut into slices of
// targets, so that a synapse needs few bits to name its place: one word holds its weight above its slot.
#pragma once

#include <vector>

#include "common/trial_state.hpp"

namespace ranvier::kernels {

__extension__ using i128 = __int128;

// Cuts a number of things into slices. Those from `fullSlices` on are one narrower.
struct Slicing {
  u32 sliceWidth = 1;
  u32 sliceCount = 1;
  u32 fullSlices = 1;

  // The last slice reaches past the end.
  static Slicing ofWidth(u32 size, u32 width) {
    return {width, divideRoundingUp(size, width), divideRoundingUp(size, width)};
  }

  // No more slices than things.
  static Slicing evenly(u32 size, u32 count) {
    const u32 width = divideRoundingUp(size, count);
    return {width, count, size - (width - 1) * count};
  }

  RANVIER_HD u32 firstOf(u32 slice) const { return slice * sliceWidth - (slice > fullSlices ? slice - fullSlices : 0); }
  RANVIER_HD Range rangeOf(u32 slice) const { return {firstOf(slice), firstOf(slice + 1)}; }

  RANVIER_HD u32 sliceOf(u32 index) const {
    if (sliceCount == 1) return 0;
    return index / sliceWidth < fullSlices ? index / sliceWidth : (index - fullSlices) / (sliceWidth - 1);
  }
};

struct SynapseFormat : Slicing {
  Range owned;  // the targets
  u32 neuronCount = 0;
  u32 channels = 1;
  u32 window = 1;
  u32 lagCount = 0;
  u32 slotBits = 0;
  u32 wordBytes = 4;

  RANVIER_HD u32 laneCount() const { return window * channels; }
  RANVIER_HD u64 slotCount() const { return u64{laneCount()} * sliceWidth; }
  RANVIER_HD u64 segmentCount() const { return u64{lagCount} * neuronCount * sliceCount; }
  RANVIER_HD u64 segmentOf(u32 lagIndex, u32 pre, u32 slice) const {
    return (u64{lagIndex} * neuronCount + pre) * sliceCount + slice;
  }

  template <class Word>
  RANVIER_HD u32 slotOf(Word word) const {
    return static_cast<u32>(word) & static_cast<u32>((u64{1} << slotBits) - 1);
  }

  // In the source's weight steps.
  template <class Word>
  RANVIER_HD i64 codeOf(Word word) const {
    return static_cast<i64>(word >> slotBits);
  }
};

// Calls `visit` with a value of the type that holds one synapse.
template <class Visitor>
RANVIER_HD void withSynapseWord(u32 wordBytes, const Visitor& visit) {
  if (wordBytes == 2) {
    visit(std::int16_t{});
  } else if (wordBytes == 4) {
    visit(i32{});
  } else if (wordBytes == 8) {
    visit(i64{});
  } else {
    visit(i128{});
  }
}

// Which word stands for a connection, and in which segment. A back end adds where segments lie.
struct SynapseRules : SynapseFormat {
  const u32* lags = nullptr;  // ascending

  // Building draws every unit twice. The first pass calls count(segment) for each connection.
  template <class Stream = RandomStream, class Count>
  RANVIER_HD void countUnit(const PlanView& plan, const ProjectionPlan& projection, u64 unit, Count count) const {
    plan.forEachConnection<Stream>(projection, unit, lagCount > 1, false, [&](const Connection& c, bool /*raised*/) {
      if (owned.contains(c.post)) count(segmentOf(lagIndexOf(c.delay), c.pre, sliceOf(c.post - owned.begin)));
    });
  }

  // The second calls store(segment, word), and returns how many delays were raised to one step.
  template <class Word, class Stream = RandomStream, class Store>
  RANVIER_HD u64 fillUnit(const PlanView& plan, const ProjectionPlan& projection, u64 unit, Store store) const {
    u64 raisedDelays = 0;
    Range sources;  // the population of the last source
    ExactDivisor weightStep;
    plan.forEachConnection<Stream>(projection, unit, true, true, [&](const Connection& c, bool raised) {
      if (!owned.contains(c.post)) return;
      if (!sources.contains(c.pre)) {
        sources = plan.populationOf(c.pre).neurons;
        weightStep = plan.populationOf(c.pre).weightDivisor;
      }
      raisedDelays += raised ? 1 : 0;
      const u32 lagIndex = lagIndexOf(c.delay);
      const u32 target = c.post - owned.begin;
      const u32 slice = sliceOf(target);
      const u32 channel = channels == 1 ? 0 : channelOf(c.weight, plan.populationOf(c.post).channels);
      const u32 slot = ((c.delay - lags[lagIndex]) * channels + channel) * sliceWidth + (target - firstOf(slice));
      store(segmentOf(lagIndex, c.pre, slice),
            static_cast<Word>(static_cast<Word>(weightStep.divide(c.weight)) << slotBits | static_cast<Word>(slot)));
    });
    return raisedDelays;
  }

 private:
  RANVIER_HD u32 lagIndexOf(u32 delay) const {
    return countLeading(lagCount - 1, [&](u32 i) { return lags[i + 1] <= delay; });
  }
};

// Calls visit(arrival, channel, place in the slice, weight) for each weight of a past spike that waits in a slice's
// ring of inputs when step `now` begins.
template <class View, class Visitor>
RANVIER_HD void forEachWaiting(const View& view, const PlanView& plan, SpikeEvent spike, u32 slice, Step now,
                               Visitor visit) {
  const i64 weightStep = plan.populationOf(spike.neuron).weightStep;
  for (u32 lagIndex = 0; lagIndex < view.lagCount; ++lagIndex) {
    const Step read = spike.step + view.lags[lagIndex];
    if (read >= now || read + view.window <= now) continue;
    view.forEachWord(view.segmentOf(lagIndex, spike.neuron, slice), [&](auto word) {
      const u32 lane = view.slotOf(word) / view.sliceWidth;
      const Step arrival = read + lane / view.channels;
      if (arrival < now) return;
      visit(arrival, lane % view.channels, view.slotOf(word) % view.sliceWidth, view.codeOf(word) * weightStep);
    });
  }
}

struct SynapseLayout {
  SynapseFormat format;
  std::vector<u32> lags;

  // Weighs the length of the input ring against the number of lags.
  SynapseLayout(const Plan& plan, Range owned, Slicing slicing, u32 longestWindow = kLongestWindow);

  double expectedConnections(const Plan& plan) const;
  double meanSegment(const Plan& plan) const;
  double expectedBytes(const Plan& plan) const;

  static constexpr u32 kLongestWindow = 256;
};

}  // namespace ranvier::kernels
