// Runs the trials of each setting, and hands what they record to the writers in the order of their numbers.
#include <atomic>
#include <nlohmann/json.hpp>
#include <set>

#include "cpu/threads.hpp"
#include "io/report.hpp"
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
  Simulation simulation;
  std::string failure{};

  void runUntil(const Network& network, Step end, const std::function<bool()>& proceed) {
    try {
      const Step left = end - stepsOf(network, simulation.time());
      if (failure.empty() && left > 0) simulation.run(Clock(network.dt).ms(left), proceed);
    } catch (const SimulationError& error) {
      failure = error.what();
    }
  }
};

// The cells of a row's beginning. A negative number is no formula.
std::string cellsOf(std::span<const std::string> texts) {
  std::string cells;
  for (const std::string& text : texts) {
    const bool number = text.find_first_not_of(".0123456789", 1) == std::string::npos && text.starts_with('-');
    cells += (number ? text : csvCell(text)) + ',';
  }
  return cells;
}

class Runner {
 public:
  Runner(const Sweep& sweep, const RunOptions& options, ResultFolder& folder, bool numbered)
      : sweep_(sweep), options_(options), folder_(folder), numbered_(numbered), page_(sweep) {}

  void run(std::size_t setting, const Network& network) {
    setting_ = setting;
    network_ = &network;
    trialsDone_ = 0;
    seen_.reset();
    try {
      const u32 atOnce = build();
      end_ = stepsOf(network, durationOf(network));
      seen_.emplace(network);
      while (trialsDone_ < trialsOf(network) && !stopped()) {
        runTogether(watchesGrowth() ? 1 : std::min(atOnce, trialsOf(network) - trialsDone_));
      }
    } catch (const SimulationError& error) {
      if (!recorder_) throw;
      report_.stopped = error.what();
    }
    if (seen_) endSetting();
  }

  bool stopped() const { return !report_.stopped.empty(); }

  RunReport finish(u64 seed) {
    recorder_->close();
    if (trials_) trials_->close();
    if (rates_) rates_->close();
    for (double& rate : report_.statistics.rates) rate = report_.duration > 0 ? rate / report_.duration : 0;
    page_.save(folder_.draft("report.html"), report_);
    nlohmann::ordered_json summary =
        summarise(report_.populations, report_.device, report_.duration, report_.statistics);
    if (numbered_) summary.update({{"trials", report_.trials}, {"builds", report_.statistics.builds}});
    if (stopped()) summary["stopped"] = report_.stopped;
    report_.folder = folder_.finish(device_, seed, report_.statistics.runSeconds, summary);
    return report_;
  }

 private:
  // Returns how many trials may run at once.
  u32 build() {
    const u32 atOnce = trialsAtOnce(*network_, options_.simulation);
    SimulationOptions options = options_.simulation;
    if (atOnce > 1) options.threads = 1;
    std::optional<Lane> earlier = lanes_.empty() ? std::nullopt : std::move(lanes_[0]);
    lanes_.clear();
    lanes_.emplace_back(Lane{earlier ? Simulation(*network_, options, std::move(earlier->simulation))
                                     : Simulation(*network_, options)});
    const Simulation& first = lanes_[0]->simulation;
    device_ = first.device();
    cells_ = first.cells();
    const u32 lanes = device_ == Device::kCpu ? atOnce : 1;
    report_.device =
        first.deviceDescription() + (lanes > 1 ? fmt::format(" for each of {} trials at once", lanes) : "");
    if (!recorder_) begin();
    recorder_->beginSetting(*network_);
    return lanes;
  }

  void begin() {
    if (options_.progress) options_.progress(0);
    recorder_.emplace(folder_, numbered_);
    for (const Population& population : network_->populations) report_.populations.push_back(population.name);
    report_.statistics.rates.resize(report_.populations.size());
    report_.cells = cells_;
    if (numbered_) {
      trials_.emplace(folder_.draft("trials.csv")).write("trial,", cellsOf(sweep_.keys), "repeat,spikes\n");
    }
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
      if (!lanes_[i]) lanes_[i].emplace(Lane{lanes_[0]->simulation.trial(first + i)});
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
    report_.statistics.runSeconds += std::ranges::max(ahead);
    for (u32 i = 0; i < count && !stopped(); ++i) {
      runAndWrite(*lanes_[i]);
      endTrial(*lanes_[i], ahead[i]);
    }
  }

  void drain(Simulation& simulation) {
    const std::vector<Spike> spikes = simulation.takeSpikes();
    recorder_->write(spikes);
    recorder_->write(simulation.takeSamples());
    if (setting_ > 0) return;
    seen_->course.add(spikes);
    if (trialsDone_ == 0) seen_->raster.add(spikes);
  }

  // Runs in stretches that end where weights are due or connections are counted.
  void runAndWrite(Lane& lane) {
    constexpr Step kCounts = 10;
    Simulation& simulation = lane.simulation;
    recorder_->beginTrial(trialNumber());
    const Step forWeights = stepsOf(*network_, network_->record.weightInterval.value_or(durationOf(*network_)));
    const Step forCounts = watchesGrowth() ? kernels::divideRoundingUp(end_, kCounts) : end_;
    const auto count = [&] {
      if (watchesGrowth()) {
        seen_->growth.push_back({simulation.time(), static_cast<double>(simulation.statistics().dynamicConnections)});
      }
    };
    count();
    Step reached = 0;
    do {
      const Step next =
          std::min({end_, (reached / forWeights + 1) * forWeights, (reached / forCounts + 1) * forCounts});
      if (!interrupted_) {
        lane.runUntil(*network_, next, [&] {
          drain(simulation);
          return mayProceed(lane, 1);
        });
      }
      drain(simulation);
      // A failure leaves weights and connections in the middle of a step.
      if (!lane.failure.empty()) return;
      reached = stepsOf(*network_, simulation.time());
      const bool last = reached == end_ || interrupted_;
      if (last || reached % forWeights == 0) recorder_->writeWeights(simulation);
      if (last || reached % forCounts == 0) count();
    } while (reached < end_ && !interrupted_);
    recorder_->writeConnections(simulation);
  }

  // Settings are numbered through.
  u64 trialNumber() const { return network_->experiment.firstTrial + report_.trials; }

  void endTrial(const Lane& lane, double secondsAhead) {
    const Simulation& simulation = lane.simulation;
    const Statistics own = simulation.statistics();
    const std::string trial = numbered_ ? fmt::format("in trial {}, ", trialNumber()) : "";
    const bool isLast = trialsDone_ + 1 == trialsOf(*network_) && setting_ + 1 == sweep_.settings.size();
    if (interrupted_ && !(isLast && stepsOf(*network_, simulation.time()) == end_)) {
      report_.stopped = fmt::format("{}interrupted at {} ms", trial, simulation.time());
    }
    if (!lane.failure.empty()) report_.stopped = trial + lane.failure;
    if (trials_) {
      trials_->write(fmt::format("{},{}{},{}\n", trialNumber(), cellsOf(sweep_.settings[setting_]),
                                 network_->experiment.firstTrial + trialsDone_, own.spikes));
    }
    seen_->rates.add(*network_, simulation);
    seen_->course.endTrial(simulation.time());
    seen_->spikes += own.spikes;

    Statistics& all = report_.statistics;
    const Statistics before = std::exchange(all, own);
    all.spikes += before.spikes;
    all.synapticEvents += before.synapticEvents;
    all.builds += before.builds;
    all.buildSeconds += before.buildSeconds;
    all.runSeconds += before.runSeconds - secondsAhead;
    all.peakBytes = std::max(all.peakBytes, before.peakBytes);
    all.rates.resize(before.rates.size());
    for (std::size_t i = 0; i < all.rates.size(); ++i) {
      all.rates[i] = before.rates[i] + all.rates[i] * simulation.time();
    }
    report_.duration += simulation.time();
    ++report_.trials;
    ++trialsDone_;
  }

  void endSetting() {
    constexpr std::size_t kMostReported = 5;
    const CellRates& rates = seen_->rates;
    if (network_->record.rates && rates.trials() > 0) {
      if (!rates_) {
        rates_.emplace(folder_.draft("cell_rates.csv")).write(cellsOf(sweep_.keys), "population,neuron,rate,sd\n");
      }
      rates.write(*rates_, cellsOf(sweep_.settings[setting_]), recorder_->cells());
    }
    page_.add(setting_, *network_, cells_, *seen_);
    for (const Cell cell : rates.mostActive(setting_ == 0 ? kMostReported : 0, cells_.stimulated)) {
      report_.mostActive.push_back(
          {network_->populations[cell.population].name, nameOf(*network_, cell), rates.meanOf(cell), rates.sdOf(cell)});
    }
  }

  const Sweep& sweep_;
  const RunOptions& options_;
  ResultFolder& folder_;
  bool numbered_;
  std::optional<Recorder> recorder_;  // once the first network has been built
  std::optional<OutputFile> trials_;
  std::optional<OutputFile> rates_;
  Report page_;
  RunReport report_;
  Device device_ = Device::kCpu;
  std::atomic<bool> interrupted_ = false;

  std::size_t setting_ = 0;
  const Network* network_ = nullptr;
  Step end_ = 0;
  u32 trialsDone_ = 0;
  ExperimentCells cells_;
  std::optional<Observations> seen_;
  std::vector<std::optional<Lane>> lanes_;
};

void checkForRun(const Network& network) {
  durationOf(network);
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
    std::vector<std::string> values;
    for (std::size_t i = 0; i < sweep.keys.size(); ++i) {
      values.push_back(fmt::format("{}={}", sweep.keys[i], sweep.settings[setting][i]));
    }
    if (values.empty()) throw;
    throw InputError(fmt::format("{} (with {})", error.what(), fmt::join(values, ", ")));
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
  Runner runner(sweep, options, folder, first.experiment.trials || !sweep.keys.empty());
  runner.run(0, first);
  for (std::size_t setting = 1; setting < sweep.settings.size() && !runner.stopped(); ++setting) {
    runner.run(setting, sweep.network(setting));
  }
  return runner.finish(first.seed);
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
