// The dynamic connections of one pathway into one shard.
#pragma once

#include <atomic>
#include <memory>

#include "cpu/inputs.hpp"
#include "cpu/instruction_set.hpp"
#include "cpu/permitted_pairs.hpp"
#include "cpu/spike_exchange.hpp"

namespace ranvier::kernels::cpu {

struct PathwaySetup {
  const PathwayPlan& plan;
  const PermittedPairs& permitted;
  Range owned;
  InstructionSet instructions;
  MemoryBudget& budget;
  // When all shards pack their stores. Each doing so in a step of its own would keep the others waiting in turn.
  std::atomic<Step>& packingStep;
};

class Pathway {
 public:
  // Takes those of `connections` that end in the shard, and is then ready for `step`.
  static std::unique_ptr<Pathway> start(const PathwaySetup& setup, std::span<const Connection> connections,
                                        const SpikeExchange& spikes, Step step);

  virtual ~Pathway() = default;

  // Returns the number of deliveries.
  virtual u64 deliver(const SpikeExchange& spikes, Step step, const Inputs& inputs) = 0;

  // May leave part of its work to the next delivery, or to `settle`.
  virtual void learn(std::span<const u32> fired) = 0;
  virtual void settle() = 0;

  // These need a settled pathway.
  virtual u64 count() const = 0;
  virtual void append(Range sources, std::vector<Connection>& connections) const = 0;
};

}  // namespace ranvier::kernels::cpu
