// What a batch knows of its runs while none is under way. It is what ranks tell each other, and what a checkpoint
// holds.
#pragma once

#include "checkpoint/checkpoint_file.hpp"
#include "evolve/run.hpp"

namespace ranvier::recognisers {

struct RunEntry {
  enum class Status : u8 { kWaiting, kParked, kDone };

  Status status = Status::kWaiting;
  RunState state;
  std::vector<kernels::evolve::Row> population;  // while it is parked
};

class Ledger {
 public:
  // Runs count through the batch, where the patterns take turns. Goes on from the checkpoint if the options say so.
  Ledger(const EvolveOptions& options, const std::deque<Search>& searches);

  u32 size() const { return static_cast<u32>(entries_.size()); }
  RunEntry& operator[](u32 index) { return entries_[index]; }
  const Search& searchOf(u32 index) const { return searches_[index % searches_.size()]; }
  u32 numberOf(u32 index) const { return static_cast<u32>(index / searches_.size()); }

  // This rank's share of the runs that are parked, and then, if wanted, of those that wait.
  std::vector<u32> deal(bool withWaiting) const;

  // Tells all ranks of the runs that each was dealt.
  void share(std::span<const u32> own);

  bool finished() const;
  EvolveProgress progress() const;

  // Does nothing without a file.
  void writeCheckpoint() const;

 private:
  Bytes recordOf(u32 index) const;
  void take(Record record);

  const EvolveOptions& options_;
  const std::deque<Search>& searches_;
  Peers peers_;
  Facts facts_;
  std::vector<RunEntry> entries_;
};

}  // namespace ranvier::recognisers
