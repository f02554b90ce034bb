// Rows of words that grow. They lie in a few banks, each with spare room at its end for rows that outgrow their place.
// A full bank is packed into a new one, so only a small part of the store ever exists twice.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "common/dynamic_codec.hpp"
#include "cpu/dynamic_row.hpp"
#include "cpu/host_array.hpp"

namespace ranvier::kernels::cpu {

template <class Word>
class RowStore {
 public:
  using Row = DynamicRow<Word>;

  RowStore(u64 rowCount, MemoryBudget& budget)
      : budget_(budget),
        rows_(budget, rowCount),
        rowsInBank_(std::max(kFewestRowsInBank, divideRoundingUp(rowCount, kBanks))),
        banks_(divideRoundingUp(rowCount, rowsInBank_)) {}

  Row& operator[](u64 index) const { return rows_[index]; }
  std::span<Row> rows() const { return {rows_.begin(), rows_.end()}; }

  // Makes room in a row for `more` words. Any row may move.
  void reserve(Row& row, u32 more) {
    if (row.size + more > row.capacity) [[unlikely]] {
      grow(row, more);
    }
  }

 private:
  static constexpr u64 kBanks = 8;
  static constexpr u64 kFewestRowsInBank = 1024;

  struct Bank {
    HostArray<Word> words;
    u64 used = 0;

    void take(Row& row, u32 capacity) {
      Word* const place = words.data() + used;
      std::copy(row.begin(), row.end(), place);
      row.words = place;
      row.capacity = capacity;
      used += capacity;
    }
  };

  [[gnu::noinline]] void grow(Row& row, u32 more) {
    const u64 bankIndex = static_cast<u64>(&row - rows_.data()) / rowsInBank_;
    Bank& bank = banks_[bankIndex];
    const u32 capacity = roomFor(row.size + more);
    if (bank.used + capacity > bank.words.size()) {
      const u64 first = bankIndex * rowsInBank_;
      const std::span<Row> members = rows().subspan(first, std::min(rowsInBank_, rows_.size() - first));
      u64 room = capacity;
      for (const Row& member : members) room += roomFor(member.size);
      // The spare room pays for the next packing, which visits every row.
      Bank packed{HostArray<Word>(budget_, room + room / 3 + members.size() / 2)};
      for (Row& member : members) packed.take(member, roomFor(member.size));
      bank = std::move(packed);
    }
    bank.take(row, capacity);
  }

  MemoryBudget& budget_;
  HostArray<Row> rows_;
  u64 rowsInBank_;
  std::vector<Bank> banks_;
};

}  // namespace ranvier::kernels::cpu
