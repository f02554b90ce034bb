// What evolution needs of a back end: it keeps some runs' populations, and carries out their orders.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "common/memory_budget.hpp"
#include "model/evolve/desk.hpp"

namespace ranvier::kernels::evolve {

struct Job {
  u32 slot;  // which population
  Order order;
  Report report{};
  std::vector<float> values{};
};

class Breeder {
 public:
  virtual ~Breeder() = default;

  // Fills in the reports and values. No two jobs have the same slot.
  virtual void carryOut(std::span<Job> jobs) = 0;

  // Copy the first rows of a slot out and in. They mean the same on every back end.
  virtual void save(u32 slot, std::span<Row> rows) const = 0;
  virtual void restore(u32 slot, std::span<const Row> rows) = 0;
};

struct Capacity {
  u32 slots;
  u64 rowsInSlot;  // lastingRows of the largest population
};

// All that the reference and the CPU differ in.
struct HostPasses {
  void (*carryOut)(const Desk&);  // with no report to make, it ends once the stream is played
  bool hasDenseCircuit;

  Order suited(Order order) const {
    if (!hasDenseCircuit) order.wiring.matrix = {};
    return order;
  }
};

std::unique_ptr<Breeder> makeHostBreeder(Capacity capacity, MemoryBudget& budget, HostPasses passes);

// Plays a script, and returns the labels of its windows by pack and position.
std::vector<Row> labelScript(Order order, HostPasses passes);

}  // namespace ranvier::kernels::evolve
