// The checkpoint of a run: where it stood, how far its tables had come, its totals, and the trial that was under way.
#pragma once

#include "checkpoint/checkpoint_file.hpp"
#include "run/run_results.hpp"

namespace ranvier {

struct RunPosition {
  std::uint64_t setting = 0;
  std::uint32_t trialsDone = 0;  // in that setting
  std::int64_t steps = 0;        // of each trial
  std::int64_t reached = 0;
};

class RunCheckpoint {
 public:
  // Opens the checkpoint if the run is to go on from one, and throws InputError if that is of another.
  RunCheckpoint(const Sweep& sweep, const Network& first, const RunOptions& options, ResultFolder& folder);

  bool resumes() const { return reader_ != nullptr; }
  const RunPosition& position() const { return position_; }

  // In this order. No file changes until all that can be checked has been.
  void checkSetting(const Network& network) const;
  void restore(Simulation& trial, RunTables& tables, Peers peers);
  void restore(RunResults& results, const Simulation& trial);

  // `writers` are the ranks that share the trial.
  void write(const RunPosition& position, const Simulation& trial, RunTables& tables, RunResults& results,
             Peers writers);

  // Whether the folder has one of this run.
  bool exists() const { return exists_; }

 private:
  const Facts& facts();

  const Sweep& sweep_;
  const Network& first_;
  ResultFolder& folder_;
  std::optional<Facts> facts_;  // which most runs never need
  std::unique_ptr<CheckpointReader> reader_;
  RunPosition position_;
  Facts settingFacts_;  // unless it is the first
  Bytes tables_;
  Bytes results_;
  bool exists_ = false;
};

}  // namespace ranvier
