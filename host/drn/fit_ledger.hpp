// The state of a training's fits. It is what ranks tell each other, and what a checkpoint holds.
#pragma once

#include "checkpoint/checkpoint_file.hpp"
#include "model/drn/training.hpp"
#include "ranvier/drn.hpp"

namespace ranvier::drn {

class FitLedger {
 public:
  // Goes on from the checkpoint if the options say so.
  FitLedger(const Options& options, Facts facts);

  // A training has batches of fits, one after another. Gives those of the next what is known of them.
  void begin(std::span<kernels::drn::Fit> fits);

  // Tells all ranks of the fits that each has trained, by their places in the batch.
  void share(std::span<const std::uint32_t> own);

  // Does nothing without a file.
  void writeCheckpoint() const;

  void end();

 private:
  void take(Record record);

  const CheckpointOptions& options_;
  Peers peers_;
  Facts facts_;
  std::unique_ptr<CheckpointReader> reader_;
  std::vector<Bytes> records_;  // of the earlier batches, and what the checkpoint had of later ones
  std::size_t first_ = 0;       // of this batch, in those
  std::span<kernels::drn::Fit> fits_;
};

}  // namespace ranvier::drn
