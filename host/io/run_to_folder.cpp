// Runs the trials of each setting, and hands what they record to the writers in the order of their numbers.
#include <atomic>
#include <set>

#include "cpu/threads.hpp"
#include "io/run_results.hpp"
#include "io/summary.hpp"
#include "model/math.hpp"
#include "simulation/clock.hpp"
#include "simulation/engine.hpp"

namespace ranvier {
namespace {

using kernels::Step;
using kernels::u32;
using kernels::u64;

Step stepsOf(const Network& network, double ms) {
  return static_cast<Step>(kernels::math::roundToSteps(ms, network.dt));
}

u32 trialsOf(const Network& network) { return network.experiment.trials.value_or(1); }

// Trials on a thread each never wait for one another, but each has a state of its own, which learning makes large.
u32 trialsAtOnce(const Network& network, const SimulationOptions& options) {
  constexpr u64 kFewNeurons = 4096;
  const u32 threads = options.threads > 0 ? options.threads : kernels::cpu::availableThreads();
  u64 neurons = 0;
  for (const Population& population : network.populations) {
    neurons += std::max<u64>(population.size, population.names.size());
  }
  const bool learns = !network.pathways.empty() || std::ranges::any_of(network.projections, [](const Projection& p) {
    return p.stdp || p.shortTerm;
  });
  const bool pays = neurons <= kFewNeurons || (!learns && trialsOf(network) >= threads);
  return pays && !network.record.weightInterval ? std::min(threads, trialsOf(network)) : 1;
}

// A trial, and what stopped it.
struct Lane {
  explicit Lane(Simulation trial) : simulation(std::move(trial)) {}

  Simulation simulation;
  std::string failure;

  void runUntil(const Network& network, Step end, const std::function<bool()>& proceed) {
    try {
      const Step left = end - stepsOf(network, simulation.time());
      if (failure.empty() && left > 0) simulation.run(Clock(network.dt).ms(left), proceed);
    } catch (const SimulationError& error) {
      failure = error.what();
    }
  }
};

class Runner {
 public:
  Runner(const Sweep& sweep, const RunOptions& options, ResultFolder& folder)
      : sweep_(sweep), options_(options), folder_(folder) {}

  RunReport run(const Network& first) {
    runSetting(first);
    for (setting_ = 1; setting_ < sweep_.settings.size() && stopped_.empty(); ++setting_) {
      std::optional<Network> network;
      keepingResults([&] { network = sweep_.network(setting_); });
      if (network) runSetting(*network);
    }
    return results_->finish(first.seed, stopped_);
  }

 private:
  // Once there are results, a file that has changed or memory that has run out only ends the run.
  void keepingResults(const std::function<void()>& work) {
    const auto stop = [&](std::string_view cause) {
      if (!results_) throw;
      stopped_ =
          sweep_.keys.empty() ? cause : fmt::format("{} (at the setting{})", cause, describeSetting(sweep_, setting_));
    };
    try {
      work();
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
    trialsDone_ = 0;
    keepingResults([&] {
      const u32 atOnce = build();
      end_ = stepsOf(network, durationOf(network));
      while (trialsDone_ < trialsOf(network) && stopped_.empty()) {
        runTogether(watchesGrowth() ? 1 : std::min(atOnce, trialsOf(network) - trialsDone_));
      }
    });
    results_->endSetting();
  }

  // Returns how many trials may run at once.
  u32 build() {
    const u32 atOnce = trialsAtOnce(*network_, options_.simulation);
    SimulationOptions options = options_.simulation;
    if (atOnce > 1) options.threads = 1;
    const std::unique_ptr<Lane> earlier = lanes_.empty() ? nullptr : std::move(lanes_[0]);
    lanes_.clear();
    lanes_.push_back(std::make_unique<Lane>(earlier ? Simulation(*network_, options, std::move(earlier->simulation))
                                                    : Simulation(*network_, options)));
    const Simulation& first = lanes_[0]->simulation;
    const u32 lanes = first.device() == Device::kCpu ? atOnce : 1;
    if (!results_) {
      if (options_.progress) options_.progress(0);
      results_ = std::make_unique<RunResults>(sweep_, folder_, network_->experiment.trials || !sweep_.keys.empty());
    }
    results_->beginSetting(setting_, *network_, first, lanes);
    return lanes;
  }

  bool watchesGrowth() const { return setting_ == 0 && trialsDone_ == 0 && !network_->pathways.empty(); }

  // For the caller's thread alone. `lane` stands for so many that run together.
  bool mayProceed(const Lane& lane, u32 together) {
    const Step reached = stepsOf(*network_, lane.simulation.time());
    const double trials = trialsDone_ + together * static_cast<double>(reached) / static_cast<double>(end_);
    const double share =
        (static_cast<double>(setting_) + trials / trialsOf(*network_)) / static_cast<double>(sweep_.settings.size());
    if (share < 1 && !interrupted_ && options_.progress && !options_.progress(share)) interrupted_ = true;
    return !interrupted_;
  }

  void runTogether(u32 count) {
    constexpr std::size_t kMostWaiting = 1 << 22;
    const u32 first = network_->experiment.firstTrial + trialsDone_;
    lanes_.resize(std::max<std::size_t>(lanes_.size(), count));
    std::vector<bool> fresh(count);
    for (u32 i = 0; i < count; ++i) {
      fresh[i] = !lanes_[i] || first + i == network_->experiment.firstTrial;
      if (!lanes_[i]) lanes_[i] = std::make_unique<Lane>(lanes_[0]->simulation.trial(first + i));
    }
    // They run ahead of the writing for as long as what they record stays small.
    std::vector<double> ahead(count);
    kernels::cpu::forEachTask(count, count, [&](u64 i, u32 thread) {
      Lane& lane = *lanes_[i];
      if (!fresh[i]) lane.simulation.restart(first + static_cast<u32>(i));
      if (count == 1) return;
      lane.runUntil(*network_, end_, [&] {
        return (thread == 0 ? mayProceed(lane, count) : !interrupted_) && lane.simulation.waiting() < kMostWaiting;
      });
      ahead[i] = lane.simulation.statistics().runSeconds;
    });
    results_->addSeconds(std::ranges::max(ahead));
    for (u32 i = 0; i < count && stopped_.empty(); ++i) {
      runAndWrite(*lanes_[i]);
      endTrial(*lanes_[i], ahead[i]);
    }
  }

  // Runs in stretches that end where weights are due or connections are counted.
  void runAndWrite(Lane& lane) {
    constexpr Step kCounts = 10;
    Simulation& simulation = lane.simulation;
    results_->beginTrial();
    const Step forWeights = stepsOf(*network_, network_->record.weightInterval.value_or(durationOf(*network_)));
    const Step forCounts = watchesGrowth() ? kernels::divideRoundingUp(end_, kCounts) : end_;
    if (watchesGrowth()) results_->countConnections(simulation);
    Step reached = 0;
    do {
      const Step next =
          std::min({end_, (reached / forWeights + 1) * forWeights, (reached / forCounts + 1) * forCounts});
      if (!interrupted_) {
        lane.runUntil(*network_, next, [&] {
          results_->drain(simulation);
          return mayProceed(lane, 1);
        });
      }
      results_->drain(simulation);
      // A failure leaves weights and connections in the middle of a step.
      if (!lane.failure.empty()) return;
      reached = stepsOf(*network_, simulation.time());
      const bool last = reached == end_ || interrupted_;
      if (last || reached % forWeights == 0) results_->recorder().writeWeights(simulation);
      if (watchesGrowth() && (last || reached % forCounts == 0)) results_->countConnections(simulation);
    } while (reached < end_ && !interrupted_);
    results_->recorder().writeConnections(simulation);
  }

  void endTrial(const Lane& lane, double secondsAhead) {
    const Simulation& simulation = lane.simulation;
    const bool complete = stepsOf(*network_, simulation.time()) == end_;
    const bool isLast = ++trialsDone_ == trialsOf(*network_) && setting_ + 1 == sweep_.settings.size();
    if (interrupted_ && !(isLast && complete)) {
      stopped_ = fmt::format("{}interrupted at {} ms", results_->describeTrial(), simulation.time());
    }
    if (!lane.failure.empty()) stopped_ = results_->describeTrial() + lane.failure;
    results_->endTrial(simulation, complete, secondsAhead);
  }

  const Sweep& sweep_;
  const RunOptions& options_;
  ResultFolder& folder_;
  std::unique_ptr<RunResults> results_;  // once the first network has been built
  std::atomic<bool> interrupted_ = false;
  std::string stopped_;

  std::size_t setting_ = 0;
  const Network* network_ = nullptr;
  Step end_ = 0;
  u32 trialsDone_ = 0;
  std::vector<std::unique_ptr<Lane>> lanes_;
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
  // A wrong value shows now, and not after hours.
  for (std::size_t setting = 1; setting < sweep.settings.size(); ++setting) {
    const Network network = checkedNetwork(sweep, setting, options.simulation);
    inputs.insert(network.files.begin(), network.files.end());
  }
  const std::string label = std::filesystem::path(first.origin.file).stem().string();
  ResultFolder folder(options.output, label.empty() ? "run" : label,
                      {"spikes.csv", "spikes.h5", "voltages.csv", "states.csv", "weights.csv", "connections.csv",
                       "cell_rates.csv", "trials.csv", "report.html"},
                      {inputs.begin(), inputs.end()});
  return Runner(sweep, options, folder).run(first);
}

}  // namespace

RunReport runToFolder(const Network& network, const RunOptions& options) { return runAll({}, network, options); }

RunReport runToFolder(const Sweep& sweep, const RunOptions& options) {
  const auto fits = [&](const std::vector<std::string>& setting) { return setting.size() == sweep.keys.size(); };
  if (!sweep.network || sweep.settings.empty() || !std::ranges::all_of(sweep.settings, fits)) {
    throw InputError("a sweep needs a network, and settings with a value for each key");
  }
  return runAll(sweep, checkedNetwork(sweep, 0, options.simulation), options);
}

}  // namespace ranvier
