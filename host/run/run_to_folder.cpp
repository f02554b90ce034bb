// Runs the trials of each setting, and hands what they record to the writers in the order of their numbers.
#include <atomic>
#include <set>

#include "base/text.hpp"
#include "run/lanes.hpp"
#include "run/run_checkpoint.hpp"
#include "run/summary.hpp"
#include "simulation/engine.hpp"

namespace ranvier {
namespace {

using kernels::Step;
using kernels::u32;

// Ranks either share each trial and all go through the writing, or have trials of their own and leave it to the first.
class Runner {
 public:
  Runner(const Sweep& sweep, const Network& first, const RunOptions& options, ResultFolder& folder, bool spreads)
      : sweep_(sweep),
        first_(first),
        options_(options),
        folder_(folder),
        peers_(options.simulation.ranks),
        checkpoint_(sweep, first, options, folder),
        tables_(folder),
        spread_(spreads ? peers_ : Peers()),
        sharers_(spread_.count() > 1 ? Peers() : peers_),
        lanes_(options, spread_) {}

  RunReport run() {
    for (setting_ = checkpoint_.position().setting; setting_ < sweep_.settings.size() && stopped_.empty(); ++setting_) {
      std::optional<Network> later;
      keepingResults([&] {
        if (setting_ > 0) later = sweep_.network(setting_);
        runSetting(later ? *later : first_);
      });
      results_->endSetting();
    }
    return results_->finish(first_.seed, stopped_, checkpoint_.exists());
  }

 private:
  // Once there are results, a file that has changed or memory that has run out only ends the run.
  void keepingResults(const std::function<void()>& work) {
    const auto stop = [&](std::string_view cause) {
      if (!begun_) throw;
      stopped_ =
          sweep_.keys.empty() ? cause : fmt::format("{} (at the setting{})", cause, describeSetting(sweep_, setting_));
    };
    try {
      peers_.together(work);
    } catch (const InputError& error) {
      stop(error.what());
    } catch (const SimulationError& error) {
      stop(error.what());
    } catch (const std::bad_alloc&) {
      stop("memory ran out");
    }
  }

  void runSetting(const Network& network) {
    network_ = &network;
    const bool resumes = checkpoint_.resumes();
    if (resumes) checkpoint_.checkSetting(network);
    trialsDone_ = resumes ? checkpoint_.position().trialsDone : 0;
    lanes_.build(network);
    end_ = stepsOf(network, durationOf(network));
    peers_.together([&] { beginSetting(resumes); });
    begun_ = true;
    if (resumes) write(spread_.isFirst() ? &lanes_.first() : nullptr, true);
    while (trialsDone_ < trialsOf(network) && stopped_.empty()) {
      const u32 count = watchesGrowth() ? 1 : std::min(lanes_.atOnce(), trialsOf(network) - trialsDone_);
      results_->addSeconds(lanes_.runAhead(network.experiment.firstTrial + trialsDone_, count, [&](const Lane* lane) {
        return lane != nullptr ? mayProceed(*lane, count) : !interrupted_;
      }));
      if (spread_.any(interrupted_)) interrupted_ = true;
      for (u32 i = 0; i < count && stopped_.empty(); ++i) write(lanes_.collect(i), false);
    }
  }

  void beginSetting(bool resumes) {
    Simulation& trial = lanes_.first().simulation;
    if (resumes) checkpoint_.restore(trial, tables_, peers_);
    if (!results_) {
      if (options_.progress) options_.progress(0);
      results_ =
          std::make_unique<RunResults>(sweep_, folder_, tables_, network_->experiment.trials || !sweep_.keys.empty());
    }
    results_->beginSetting(setting_, *network_, trial, lanes_.atOnce());
    if (resumes) checkpoint_.restore(*results_, trial);
  }

  bool watchesGrowth() const { return setting_ == 0 && trialsDone_ == 0 && !network_->pathways.empty(); }
  bool isLastTrial() const { return trialsDone_ + 1 == trialsOf(*network_) && setting_ + 1 == sweep_.settings.size(); }
  Step reachedBy(const Lane& lane) const { return stepsOf(*network_, lane.simulation.time()); }

  // For the caller's thread alone. `lane` stands for so many that run together.
  bool mayProceed(const Lane& lane, u32 together) {
    const double trials = trialsDone_ + together * static_cast<double>(reachedBy(lane)) / static_cast<double>(end_);
    const double share =
        (static_cast<double>(setting_) + trials / trialsOf(*network_)) / static_cast<double>(sweep_.settings.size());
    if (share < 1 && !interrupted_ && options_.progress && !options_.progress(share)) interrupted_ = true;
    return !interrupted_;
  }

  // Takes a trial to its end. `lane` is null on a rank that leaves that to the first.
  void write(Lane* lane, bool resumed) {
    if (lane != nullptr) {
      runAndWrite(*lane, resumed);
      endTrial(*lane);
    }
    ++trialsDone_;
    if (spread_.count() == 1) return;
    const std::vector<char> cause = spread_.joined<char>(stopped_);
    stopped_.assign(cause.begin(), cause.end());
  }

  // Runs in stretches that end where weights or a checkpoint are due, or connections are counted.
  void runAndWrite(Lane& lane, bool resumed) {
    constexpr Step kCounts = 10;
    Simulation& simulation = lane.simulation;
    const Step forWeights = stepsOf(*network_, network_->record.weightInterval.value_or(durationOf(*network_)));
    const Step forCounts = watchesGrowth() ? kernels::divideRoundingUp(end_, kCounts) : end_;
    if (!resumed) results_->beginTrial();
    if (!resumed && watchesGrowth()) results_->countConnections(simulation);
    Step reached = resumed ? reachedBy(lane) : 0;
    do {
      // A checkpoint comes before what is written at its time, since a longer run would not write all of that.
      if (!std::exchange(resumed, false)) {
        const Step next = std::min({end_, (reached / forWeights + 1) * forWeights,
                                    (reached / forCounts + 1) * forCounts, reached + stepsToCheckpoint()});
        runStretch(lane, next);
        // A failure leaves weights and connections in the middle of a step.
        if (!lane.failure.empty()) return;
        sinceCheckpoint_ += reachedBy(lane) - std::exchange(reached, reachedBy(lane));
        checkpointIfDue(simulation, reached);
      }
      const bool last = reached == end_ || interrupted_;
      if (last || (reached > 0 && reached % forWeights == 0)) results_->recorder().writeWeights(simulation);
      if (watchesGrowth() && (last || (reached > 0 && reached % forCounts == 0))) {
        results_->countConnections(simulation);
      }
    } while (reached < end_ && !interrupted_);
    results_->recorder().writeConnections(simulation);
  }

  void runStretch(Lane& lane, Step end) {
    if (!interrupted_) {
      lane.runUntil(*network_, end, [&] {
        results_->drain(lane.simulation);
        return mayProceed(lane, 1);
      });
    }
    if (sharers_.any(interrupted_)) interrupted_ = true;
    results_->drain(lane.simulation);
  }

  Step stepsToCheckpoint() const {
    const double every = options_.checkpoint.every;
    return every > 0 ? std::max<Step>(stepsOf(*network_, every) - sinceCheckpoint_, 1) : end_;
  }

  // An interrupted run keeps its results even if its checkpoint fails.
  void checkpointIfDue(const Simulation& simulation, Step reached) {
    const double every = options_.checkpoint.every;
    const bool finished = reached == end_ && isLastTrial();
    const bool timeIsUp = every > 0 && sinceCheckpoint_ >= stepsOf(*network_, every);
    if (!(finished ? isResumable(options_.checkpoint) : timeIsUp || interrupted_)) return;
    try {
      checkpoint_.write({setting_, trialsDone_, end_, reached}, simulation, tables_, *results_, sharers_);
      sinceCheckpoint_ = 0;
    } catch (const Error& error) {
      if (!interrupted_) throw;
      unsaved_ = fmt::format(", and {}", error.what());
    }
  }

  void endTrial(const Lane& lane) {
    const bool complete = reachedBy(lane) == end_;
    if (interrupted_ && !(isLastTrial() && complete)) {
      stopped_ = fmt::format("{}interrupted at {} ms{}", results_->describeTrial(), lane.simulation.time(), unsaved_);
    }
    if (!lane.failure.empty()) stopped_ = results_->describeTrial() + lane.failure;
    results_->endTrial(lane.simulation, complete, lane.secondsAhead);
  }

  const Sweep& sweep_;
  const Network& first_;
  const RunOptions& options_;
  ResultFolder& folder_;
  Peers peers_;
  RunCheckpoint checkpoint_;
  RunTables tables_;
  Peers spread_;
  Peers sharers_;
  Lanes lanes_;
  std::unique_ptr<RunResults> results_;  // once the first network has been built
  bool begun_ = false;
  std::atomic<bool> interrupted_ = false;
  std::string stopped_;
  std::string unsaved_;  // why an interruption left no checkpoint
  Step sinceCheckpoint_ = 0;

  std::size_t setting_ = 0;
  const Network* network_ = nullptr;
  Step end_ = 0;
  u32 trialsDone_ = 0;
};

void checkForRun(const Network& network) {
  const Experiment& experiment = network.experiment;
  const bool inTime = experiment.start < durationOf(network) || experiment.start <= 0 || experiment.stimulate.empty();
  Place(experiment.origin, "the experiment")
      .at("start")
      .require(inTime, "must be before the end of the run", experiment.start);
  if (!network.record.sonata) return;
  requireSonata();
  if (!network.record.spikes) {
    Place(network.record.origin, "the recording").at("spikes").fail("SONATA's spikes need spikes = true");
  }
}

// Names the setting in an error.
Network checkedNetwork(const Sweep& sweep, std::size_t setting, const SimulationOptions& options) {
  try {
    Network network = sweep.network(setting);
    checkForRun(network);
    if (setting > 0) checkNetwork(network, options);
    return network;
  } catch (const InputError& error) {
    if (sweep.keys.empty()) throw;
    throw InputError(fmt::format("{} (at the setting{})", error.what(), describeSetting(sweep, setting)));
  }
}

RunReport runAll(const Sweep& sweep, const Network& first, const RunOptions& options) {
  checkForRun(first);
  std::set<std::filesystem::path> inputs(first.files.begin(), first.files.end());
  bool spreads = spreadsTrials(first, options);
  // A wrong value shows now, and not after hours.
  for (std::size_t setting = 1; setting < sweep.settings.size(); ++setting) {
    const Network network = checkedNetwork(sweep, setting, options.simulation);
    spreads = spreads && spreadsTrials(network, options);
    inputs.insert(network.files.begin(), network.files.end());
  }
  const std::string label = std::filesystem::path(first.origin.file).stem().string();
  ResultFolder folder(outputFor(options.output, options.simulation), label.empty() ? "run" : label,
                      {"spikes.csv", "spikes.h5", "voltages.csv", "states.csv", "weights.csv", "connections.csv",
                       "cell_rates.csv", "trials.csv", "report.html"},
                      {inputs.begin(), inputs.end()}, options.checkpoint);
  return Runner(sweep, first, options, folder, spreads).run();
}

}  // namespace

RunReport runToFolder(const Network& network, const RunOptions& options) {
  return Peers(options.simulation.ranks).makeTogether([&] { return runAll({}, network, options); });
}

RunReport runToFolder(const Sweep& sweep, const RunOptions& options) {
  const auto fits = [&](const std::vector<std::string>& setting) { return setting.size() == sweep.keys.size(); };
  if (!sweep.network || sweep.settings.empty() || !std::ranges::all_of(sweep.settings, fits)) {
    throw InputError("a sweep needs a network, and settings with a value for each key");
  }
  return Peers(options.simulation.ranks).makeTogether([&] {
    return runAll(sweep, checkedNetwork(sweep, 0, options.simulation), options);
  });
}

}  // namespace ranvier
