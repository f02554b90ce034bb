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
      grow(row, roomFor(row.size + more));
    }
  }

  // Whether a bank will soon be full.
  bool crowded() const { return crowded_; }

  // Packs the banks that are well on their way there.
  void packEarly() {
    for (u64 index = 0; index < banks_.size(); ++index) {
      if (banks_[index].free() < banks_[index].spare / 2) pack(index, 0);
    }
    crowded_ = false;
  }

 private:
  static constexpr u64 kBanks = 8;
  static constexpr u64 kFewestRowsInBank = 1024;

  struct Bank {
    HostArray<Word> words;
    u64 spare = 0;  // at first
    u64 used = 0;

    u64 free() const { return words.size() - used; }

    void take(Row& row, u32 capacity) {
      Word* const place = words.data() + used;
      for (u32 i = 0; i < row.size; i += Row::kBlock) Row::copyBlock(row.words + i, place + i);
      row.words = place;
      row.capacity = capacity;
      used += capacity;
    }
  };

  [[gnu::noinline]] void grow(Row& row, u32 capacity) {
    const u64 index = static_cast<u64>(&row - rows_.data()) / rowsInBank_;
    Bank& bank = banks_[index];
    if (bank.free() < capacity) pack(index, capacity);
    bank.take(row, capacity);
    crowded_ = crowded_ || bank.free() < bank.spare / 16;
  }

  void pack(u64 index, u64 extra) {
    const u64 first = index * rowsInBank_;
    const std::span<Row> members = rows().subspan(first, std::min(rowsInBank_, rows_.size() - first));
    u64 room = extra;
    for (const Row& member : members) room += roomFor(member.size);
    // The spare room pays for the next packing, which visits every row.
    const u64 spare = room / 3 + members.size() / 2;
    Bank packed{HostArray<Word>(budget_, room + spare), spare};
    for (Row& member : members) packed.take(member, roomFor(member.size));
    // Its pages are touched now, so that no later step waits for them.
    constexpr u64 kPage = 4096 / sizeof(Word);
    for (u64 i = packed.used; i < packed.words.size(); i += kPage) packed.words[i] = 0;
    banks_[index] = std::move(packed);
  }

  MemoryBudget& budget_;
  HostArray<Row> rows_;
  u64 rowsInBank_;
  std::vector<Bank> banks_;
  bool crowded_ = false;
};

}  // namespace ranvier::kernels::cpu
