// What waits for the neurons of one shard.
#pragma once

#include <cstddef>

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
    const u64 position = window_ == 1 ? 0 : static_cast<u64>(step) % window_;
    return reinterpret_cast<Sum*>(sums_.data()) + (position * channels_ + channel) * stride_;
  }

  void add(Step step, u32 channel, u32 target, i64 weight) const {
    withSum(wide_, [&]<class Sum>(Sum) { sums<Sum>(step, channel)[target] += static_cast<Sum>(weight); });
  }

  // `count` events of a stimulus.
  void give(Step step, u32 target, Effect effect, i64 weight, u32 count, u32 channels) const {
    switch (effect) {
      case Effect::kForce: firing_[target] |= static_cast<u8>(count > 0); break;
      case Effect::kAddWeight: add(step, channelOf(weight, channels), target, weight * count); break;
      case Effect::kKick: kicks_[target] += weight * count; break;
    }
  }

 private:
  bool wide_;
  u32 channels_;
  u32 window_;
  u64 stride_;
  HostArray<std::byte> sums_;
  HostArray<u8> firing_;
  HostArray<i64> kicks_;
};

}  // namespace ranvier::kernels::cpu
