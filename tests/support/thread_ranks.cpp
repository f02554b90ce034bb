#include "support/thread_ranks.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <barrier>
#include <thread>

namespace ranvier::test {
namespace {

struct Table {
  explicit Table(std::uint32_t count) : barrier(count), offers(count) {}

  std::barrier<> barrier;
  std::vector<std::span<const std::byte>> offers;
};

class ThreadRanks final : public Ranks {
 public:
  ThreadRanks(Table& table, std::uint32_t rank, std::uint32_t count)
      : Ranks({rank, count, rank, count}), table_(table) {}

 private:
  void gather(std::span<const std::byte> own, std::span<const std::uint64_t> sizes, std::span<std::byte> all) override {
    table_.offers[seat().rank] = own;
    table_.barrier.arrive_and_wait();
    auto next = all.begin();
    for (std::size_t rank = 0; rank < sizes.size(); ++rank) {
      if (table_.offers[rank].size() != sizes[rank]) std::abort();  // the ranks are out of step, and would hang
      next = std::ranges::copy(table_.offers[rank], next).out;
    }
    table_.barrier.arrive_and_wait();
  }

  Table& table_;
};

}  // namespace

void onRanks(std::uint32_t count, const std::function<void(const std::shared_ptr<Ranks>&)>& work) {
  Table table(count);
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (std::uint32_t rank = 0; rank < count; ++rank) {
    threads.emplace_back([&, rank] {
      try {
        work(std::make_shared<ThreadRanks>(table, rank, count));
      } catch (const std::exception& error) {
        ADD_FAILURE() << "rank " << rank << ": " << error.what();
      }
    });
  }
}

}  // namespace ranvier::test
