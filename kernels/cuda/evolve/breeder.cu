#include "cuda/evolve/breeder.hpp"

#include <algorithm>
#include <cstring>

#include "cuda/device_array.cuh"
#include "cuda/evolve/passes.cuh"
#include "model/evolve/draws.hpp"

namespace ranvier::kernels::gpu {
namespace {

using namespace evolve;

// Gathers small arrays, so that one copy moves them all. Until `place` it only measures them.
class Parcel {
 public:
  void begin() {
    size_ = 0;
    placed_ = false;
  }

  void place(MemoryBudget& budget) {
    device_.ensure(budget, size_);
    host_.resize(size_);
    size_ = 0;
    placed_ = true;
  }

  // Returns where they will be on the device.
  template <class T>
  T* reserve(u64 count) {
    constexpr u64 kAlignment = 16;
    const u64 offset = std::exchange(size_, size_ + divideRoundingUp(count * sizeof(T), kAlignment) * kAlignment);
    return placed_ ? reinterpret_cast<T*>(device_.data() + offset) : nullptr;
  }

  template <class T>
  const T* add(std::span<const T> values) {
    T* onDevice = reserve<T>(values.size());
    if (placed_ && !values.empty()) std::memcpy(onHost(onDevice), values.data(), values.size_bytes());
    return onDevice;
  }

  template <class T>
  T* onHost(T* onDevice) {
    return reinterpret_cast<T*>(host_.data() + (reinterpret_cast<std::byte*>(onDevice) - device_.data()));
  }

  void send() { upload(device_.data(), host_.data(), host_.size()); }
  void fetch() { download(host_.data(), device_.data(), host_.size()); }

 private:
  DeviceArray<std::byte> device_;
  std::vector<std::byte> host_;
  u64 size_ = 0;
  bool placed_ = false;
};

class GpuBreeder final : public Breeder {
 public:
  GpuBreeder(Capacity capacity, MemoryBudget& budget)
      : capacity_(capacity),
        budget_(budget),
        normals_(budget, std::span<const float>(normalTable())),
        lasting_(budget, capacity.slots * capacity.rowsInSlot),
        mostPassingRows_((budget.limit() - std::min(budget.limit(), lasting_.size() * sizeof(Row))) / 4 / sizeof(Row)) {
  }

  void carryOut(std::span<Job> jobs) override {
    std::vector<Job*> round;
    u64 rows = 0;
    for (Job& job : jobs) {
      if (!round.empty() && rows + passingRows(job.order) > mostPassingRows_) {
        carryOutRound(std::exchange(round, {}), std::exchange(rows, 0));
      }
      round.push_back(&job);
      rows += passingRows(job.order);
    }
    if (!round.empty()) carryOutRound(std::move(round), rows);
  }

  void save(u32 slot, std::span<Row> rows) const override {
    download(rows.data(), lasting_.data() + slot * capacity_.rowsInSlot, rows.size());
  }

  void restore(u32 slot, std::span<const Row> rows) override {
    upload(lasting_.data() + slot * capacity_.rowsInSlot, rows.data(), rows.size());
  }

 private:
  void carryOutRound(std::vector<Job*> jobs, u64 rows) {
    std::ranges::sort(jobs, {}, [](const Job* job) { return kindOf(job->order); });
    passing_.ensure(budget_, rows);
    orders_.begin();
    reports_.begin();
    pack(jobs);
    orders_.place(budget_);
    reports_.place(budget_);
    const DeviceOrders round = pack(jobs);
    orders_.send();
    passes_.launch(round, desks_, firstTiles_);
    reports_.fetch();
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      jobs[i]->report = *reports_.onHost(desks_[i].report);
      const float* values = reports_.onHost(desks_[i].values);
      jobs[i]->values.assign(values, values + valueCount(jobs[i]->order));
    }
  }

  DeviceOrders pack(std::span<Job* const> jobs) {
    desks_.clear();
    firstTiles_ = {0};
    Row* passing = passing_.data();
    for (const Job* job : jobs) {
      Order order = job->order;
      order.visitArrays([&](auto& array) { array = {orders_.add(array), array.size()}; });
      desks_.push_back({order, lasting_.data() + job->slot * capacity_.rowsInSlot, passing, normals_.data(),
                        reports_.reserve<Report>(1), reports_.reserve<float>(valueCount(order))});
      passing += passingRows(order);
      firstTiles_.push_back(firstTiles_.back() + order.tiles());
    }
    return {orders_.add<Desk>(desks_), orders_.add<u32>(firstTiles_)};
  }

  Capacity capacity_;
  MemoryBudget& budget_;
  DeviceArray<float> normals_;
  DeviceArray<Row> lasting_;
  DeviceArray<Row> passing_;
  u64 mostPassingRows_;
  Parcel orders_;
  Parcel reports_;
  PassLauncher passes_;
  std::vector<Desk> desks_;
  std::vector<u32> firstTiles_;
};

}  // namespace

std::unique_ptr<Breeder> makeBreeder(Capacity capacity, MemoryBudget& budget) {
  return std::make_unique<GpuBreeder>(capacity, budget);
}

}  // namespace ranvier::kernels::gpu
