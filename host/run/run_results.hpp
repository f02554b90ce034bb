// All that a run writes, and its totals. Trials come to it one after another, in the order of their numbers.
#pragma once

#include "base/output_file.hpp"
#include "base/text.hpp"
#include "run/report.hpp"

namespace ranvier {

class RunResults {
 public:
  // With `numbered`, results tell their trials apart.
  RunResults(const Sweep& sweep, ResultFolder& folder, RunTables& tables, bool numbered);

  // The network must last until the setting ends. `lanes` trials will run at once.
  void beginSetting(std::size_t setting, const Network& network, const Simulation& first, std::uint32_t lanes);
  void endSetting();

  void beginTrial();
  // `secondsShared` of its stepping went by beside other trials, and are counted by `addSeconds`.
  void endTrial(const Simulation& trial, bool complete, double secondsShared);
  void addSeconds(double seconds) { report_.statistics.runSeconds += seconds; }

  // Takes what the trial has recorded so far.
  void drain(Simulation& trial);
  void countConnections(const Simulation& trial);
  Recorder& recorder() { return recorder_; }

  // For a checkpoint within a trial. Restoring follows `beginSetting` and stands for `beginTrial`.
  Bytes save();
  void restore(Record record, const Simulation& trial);

  // Such as "in trial 3 with dt=0.5, ", or nothing in a plain run.
  std::string describeTrial() const;

  // `stopped` is why the run ended early, if it did.
  RunReport finish(std::uint64_t seed, const std::string& stopped, bool resumable);

 private:
  void passState(Archive& archive);
  void replaySpikes();
  std::uint64_t runningNumber() const { return network_->experiment.firstTrial + report_.trials; }
  std::uint64_t numberInSetting() const { return network_->experiment.firstTrial + trialsInSetting_; }

  const Sweep& sweep_;
  ResultFolder& folder_;
  RunTables& tables_;
  bool numbered_;
  Recorder recorder_;
  OutputFile* trials_ = nullptr;
  bool hadSonata_ = false;  // before the checkpoint
  Report page_;
  RunReport report_;
  Device device_ = Device::kCpu;

  std::size_t setting_ = 0;
  const Network* network_ = nullptr;
  std::uint64_t trialsInSetting_ = 0;
  ExperimentCells cells_;
  std::unique_ptr<Observations> seen_;
};

// Such as " with dt=0.5, seed=2", or nothing if no key is swept.
std::string describeSetting(const Sweep& sweep, std::size_t setting);

}  // namespace ranvier
