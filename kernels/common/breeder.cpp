#include "common/breeder.hpp"

#include <algorithm>

#include "model/evolve/draws.hpp"

namespace ranvier::kernels::evolve {
namespace {

class HostBreeder final : public Breeder {
 public:
  HostBreeder(Capacity capacity, MemoryBudget& budget, HostPasses passes)
      : capacity_(capacity),
        passes_(passes),
        lastingLease_(budget, capacity.slots * capacity.rowsInSlot * sizeof(Row)),
        passingLease_(budget, 0),
        lasting_(capacity.slots * capacity.rowsInSlot) {}

  void carryOut(std::span<Job> jobs) override {
    for (Job& job : jobs) {
      const Order order = passes_.suited(job.order);
      if (const u64 rows = passingRows(order); rows > passing_.size()) {
        passingLease_.resize(rows * sizeof(Row));
        passing_ = std::vector<Row>(rows);
      }
      job.values.resize(valueCount(order));
      passes_.carryOut({order, lasting_.data() + job.slot * capacity_.rowsInSlot, passing_.data(), normalTable().data(),
                        &job.report, job.values.data()});
    }
  }

  void save(u32 slot, std::span<Row> rows) const override {
    std::copy_n(lasting_.data() + slot * capacity_.rowsInSlot, rows.size(), rows.begin());
  }

  void restore(u32 slot, std::span<const Row> rows) override {
    std::ranges::copy(rows, lasting_.data() + slot * capacity_.rowsInSlot);
  }

 private:
  Capacity capacity_;
  HostPasses passes_;
  Lease lastingLease_;
  Lease passingLease_;
  std::vector<Row> lasting_;
  std::vector<Row> passing_;
};

}  // namespace

std::unique_ptr<Breeder> makeHostBreeder(Capacity capacity, MemoryBudget& budget, HostPasses passes) {
  return std::make_unique<HostBreeder>(capacity, budget, passes);
}

std::vector<Row> labelScript(Order order, HostPasses passes) {
  order = passes.suited(order);
  std::vector<Row> rows(passingRows(order));
  const Desk desk{order, rows.data(), rows.data(), normalTable().data(), nullptr, nullptr};
  passes.carryOut(desk);
  for (u32 pack = 1; pack < order.packs(); ++pack) {
    std::copy_n(desk.tally(pack, 0), tallyRows(order), &rows[u64{pack} * tallyRows(order)]);
  }
  rows.resize(u64{order.packs()} * tallyRows(order));
  return rows;
}

}  // namespace ranvier::kernels::evolve
