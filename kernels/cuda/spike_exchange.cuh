// How blocks pass spikes to each other, as one thread sees it. Every thread follows the last round itself, since what
// the first block notes of it in the log is visible only after the next barrier.
#pragma once

#include "cuda/round.cuh"

namespace ranvier::kernels::gpu {

class SpikeExchange {
 public:
  // `copy` is in shared memory.
  __device__ SpikeExchange(const CircuitView& circuit, const TrialView& trial, Step step, Bulletin& copy)
      : circuit_(circuit),
        trial_(trial),
        copy_(copy),
        lastFirst_(static_cast<u32>(step)),
        head_(trial.log.spanOf(step).begin) {}

  // Where the spikes of the current round begin in the log.
  __device__ u64 head() const { return head_; }

  // Of the round that holds a past step.
  __device__ u64 beginOf(Step step) const {
    return isInLastRound(step) ? head_ - lastCount_ : trial_.log.spanOf(step).begin;
  }
  __device__ u64 endOf(Step step) const { return isInLastRound(step) ? head_ : trial_.log.spanOf(step).end(); }

  __device__ SpikeLogView::Entry at(u64 position) const {
    const u64 index = position - (head_ - lastCount_);
    if (index >= copied_) return trial_.log.at(position);
    const u32 spike = copy_.spikes[index];
    return {spike >> offsetBits(), lastFirst_ + (spike & ((1U << offsetBits()) - 1))};
  }

  // A whole warp calls this, each lane with a bit for each step of the round in which its neuron fired.
  __device__ void post(const Round& round, u32 neuron, u32 fired) const {
    const u32 upToHere = sumUpToLane(__popc(fired));
    const u32 claimed = lane() == kWarp - 1 ? atomicAdd(&bulletin().count, upToHere) : 0;
    for (u32 index = __shfl_sync(kAllLanes, claimed, kWarp - 1) + upToHere; fired != 0; fired &= fired - 1) {
      const u32 offset = __ffs(static_cast<int>(fired)) - 1;
      trial_.log.at(head_ + --index) = {neuron, static_cast<u32>(round.first) + offset};
      if (index < Bulletin::kSpikes) bulletin().spikes[index] = neuron << offsetBits() | offset;
    }
  }

  __device__ void postBroken() const { bulletin().broken = 1; }

  // All threads call this after the barrier that ends a round. It returns whether all states are still numbers.
  __device__ bool close(const Round& round) {
    constexpr u32 kHeaderWords = offsetof(Bulletin, spikes) / sizeof(u32);
    constexpr u32 kSectorWords = kSectorBytes / sizeof(u32);
    const u32 expected = min(lastCount_ + lastCount_ / 2, Bulletin::kSpikes);
    const u32 words = min(divideRoundingUp(kHeaderWords + expected, kSectorWords) * kSectorWords, blockDim.x);
    if (threadIdx.x < words) {
      reinterpret_cast<u32*>(&copy_)[threadIdx.x] = reinterpret_cast<const u32*>(&bulletin())[threadIdx.x];
    }
    __syncthreads();
    lastFirst_ = static_cast<u32>(round.first);
    lastCount_ = copy_.count;
    copied_ = min(lastCount_, words - kHeaderWords);
    head_ += lastCount_;
    turn_ = (turn_ + 1) % kBulletins;
    if (blockIdx.x == 0 && threadIdx.x < round.length) {
      trial_.log.spanOf(round.first + threadIdx.x) = {head_ - lastCount_, lastCount_};
      if (threadIdx.x == 0) {
        trial_.log.spanOf(round.end()) = {head_, 0};
        trial_.bulletins[(turn_ + 1) % kBulletins].count = 0;
      }
    }
    return copy_.broken == 0;
  }

  __device__ SpikeLogView::Span lastRound() const { return {head_ - lastCount_, lastCount_}; }

 private:
  __device__ Bulletin& bulletin() const { return trial_.bulletins[turn_]; }

  __device__ bool isInLastRound(Step step) const { return static_cast<i32>(static_cast<u32>(step) - lastFirst_) >= 0; }

  // Rounds are long only where neurons are few, so the two always fit in a word.
  __device__ u32 offsetBits() const { return 32 - __clz(static_cast<int>(circuit_.longestRound - 1)); }

  const CircuitView& circuit_;
  const TrialView& trial_;
  Bulletin& copy_;
  u32 lastFirst_;  // its low bits: the kernel has no register to spare
  u64 head_;
  u32 lastCount_ = 0;
  u32 copied_ = 0;  // of the last round's spikes
  u32 turn_ = 0;
};

}  // namespace ranvier::kernels::gpu
