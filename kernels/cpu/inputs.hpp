// What waits for the neurons of one shard.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "common/plan.hpp"
#include "cpu/byte_flags.hpp"
#include "cpu/host_array.hpp"

namespace ranvier::kernels::cpu {

// Calls `visit` with a value of the type that sums a neuron's input.
template <class Visitor>
void withSum(bool wide, const Visitor& visit) {
  if (wide) {
    visit(i64{});
  } else {
    visit(i32{});
  }
}

// A ring of sums, [step in the window][channel][target], and a flag for each target that is about to fire. Targets
// count from the first neuron of the shard.
class Inputs {
 public:
  Inputs(const Plan& plan, u32 targetCount, u32 window, MemoryBudget& budget)
      : wide_(plan.wideSums),
        channels_(plan.channels),
        window_(window),
        stride_((divideRoundingUp<u64>(targetCount, 16) | 1) * 16),  // odd in cache lines, to spread over all sets
        sums_(budget, (stride_ * channels_ * window + kOverrun) * plan.sumBytes()),
        firing_(budget, u64{targetCount} + kFlagsAtOnce),
        kicks_(budget, plan.hasKicks() ? targetCount : 0) {}

  // Zero may be added to so many sums past the last target.
  static constexpr u32 kOverrun = 256;

  u64 stride() const { return stride_; }
  bool wide() const { return wide_; }
  i64* kicks() const { return kicks_.data(); }
  u8* firing() const { return firing_.data(); }

  template <class Sum>
  Sum* sums(Step step, u32 channel) const {
    return reinterpret_cast<Sum*>(sums_.data()) + (positionOf(step) * channels_ + channel) * stride_;
  }

  void add(Step step, u32 channel, u32 target, i64 weight) const {
    withSum(wide_, [&]<class Sum>(Sum) { sums<Sum>(step, channel)[target] += static_cast<Sum>(weight); });
    if (listsTargets()) list(positionOf(step), target);
  }

  // `count` events of a stimulus.
  void give(Step step, u32 target, Effect effect, i64 weight, u32 count, u32 channels) const {
    if (listsTargets() && effect == Effect::kForce) list(positionOf(step), target);
    switch (effect) {
      case Effect::kForce: firing_[target] |= static_cast<u8>(count > 0); break;
      case Effect::kAddWeight: add(step, channelOf(weight, channels), target, weight * count); break;
      case Effect::kKick: kicks_[target] += weight * count; break;
    }
  }

  // Where few targets get input, lists of them spare a search. Whoever writes sums directly must then call
  // `listPlaces`.
  void listTargets(bool wanted) { lists_.resize(wanted ? window_ : 0); }
  bool listsTargets() const { return !lists_.empty(); }

  // Places count from the first sum of the ring.
  void listPlaces(std::span<const u32> places) const {
    const auto stride = static_cast<u32>(stride_);
    for (const u32 place : places) {
      list(window_ == 1 ? 0 : place / stride / channels_, place < stride ? place : place % stride);
    }
  }

  // With repeats. Null if there is no list, or there were too many.
  const std::vector<u32>* listed(Step step) const {
    return listsTargets() && lists_[positionOf(step)].size() < mostListed() ? &lists_[positionOf(step)] : nullptr;
  }

  void forgetListed(Step step) const {
    if (listsTargets()) lists_[positionOf(step)].clear();
  }

 private:
  u64 positionOf(Step step) const { return window_ == 1 ? 0 : static_cast<u64>(step) % window_; }
  u64 mostListed() const { return stride_ / 16; }

  void list(u64 position, u32 target) const {
    if (lists_[position].size() < mostListed()) lists_[position].push_back(target);
  }

  bool wide_;
  u32 channels_;
  u32 window_;
  u64 stride_;
  HostArray<std::byte> sums_;
  HostArray<u8> firing_;
  HostArray<i64> kicks_;
  mutable std::vector<std::vector<u32>> lists_;  // for each step in the window
};

}  // namespace ranvier::kernels::cpu
