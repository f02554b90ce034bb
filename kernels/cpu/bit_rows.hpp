// A dense projection with one weight and one delay, into one population of a shard, as a row of bits for each source.
// A step counts the spikes for 256 targets at a time, and multiplies by the weight only then.
#pragma once

#include "cpu/inputs.hpp"
#include "cpu/instruction_set.hpp"
#include "cpu/spike_exchange.hpp"

namespace ranvier::kernels::cpu {

class BitRows {
 public:
  static constexpr u32 kBlock = 256;
  static_assert(kBlock <= Inputs::kOverrun);

  static bool suit(const Plan& plan, const ProjectionPlan& projection);
  static double expectedBytes(const ProjectionPlan& projection);

  BitRows(const Plan& plan, const ProjectionPlan& projection, Range targets, Range owned, InstructionSet instructions,
          MemoryBudget& budget);

  u64 connections() const { return connections_; }

  // Returns the number of deliveries.
  u64 deliver(InstructionSet instructions, const SpikeExchange& spikes, Step step, const Inputs& inputs) const;

 private:
  // Bit b of lane l stands for target 8 b + l of its block.
  static constexpr u32 kLanes = 8;
  static constexpr u32 kMostCounted = 15;  // in four bits

  // Meanwhile it asks for the `next` rows.
  template <class Sum>
  void add(std::span<const u32* const> rows, std::span<const u32* const> next, Sum* sums) const;

  std::span<const GroupPart> sources_;
  u32 firstInput_;
  u32 blocks_;
  u32 delay_;
  i64 weight_;
  u32 channel_;
  HostArray<u32> bits_;
  HostArray<u32> degrees_;
  u64 connections_ = 0;
};

}  // namespace ranvier::kernels::cpu
