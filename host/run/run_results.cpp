#include "run/run_results.hpp"

#include <nlohmann/json.hpp>

#include "model/math.hpp"
#include "run/spike_replay.hpp"
#include "run/summary.hpp"
#include "simulation/clock.hpp"

namespace ranvier {

static void fields(Archive& archive, Cell& cell) { archive(cell.population, cell.neuron); }
static void fields(Archive& archive, CellRate& cell) { archive(cell.population, cell.neuron, cell.mean, cell.sd); }

namespace svg {
static void fields(Archive& archive, Point& point) { archive(point.x, point.y); }
}  // namespace svg

namespace {

// The cells of a row's beginning. A negative number is no formula.
std::string cellsOf(std::span<const std::string> texts) {
  std::string cells;
  for (const std::string& text : texts) {
    const bool number = text.find_first_not_of(".0123456789", 1) == std::string::npos && text.starts_with('-');
    cells += (number ? text : csvCell(text)) + ',';
  }
  return cells;
}

}  // namespace

std::string describeSetting(const Sweep& sweep, std::size_t setting) {
  std::string text;
  for (std::size_t i = 0; i < sweep.keys.size(); ++i) {
    text += fmt::format("{} {}={}", i == 0 ? " with" : ",", sweep.keys[i], sweep.settings[setting][i]);
  }
  return text;
}

RunResults::RunResults(const Sweep& sweep, ResultFolder& folder, RunTables& tables, bool numbered)
    : sweep_(sweep),
      folder_(folder),
      tables_(tables),
      numbered_(numbered),
      recorder_(folder, tables, numbered),
      page_(sweep) {
  if (numbered) trials_ = &tables.open("trials.csv", "trial," + cellsOf(sweep.keys) + "repeat,duration,spikes");
}

void RunResults::beginSetting(std::size_t setting, const Network& network, const Simulation& first,
                              std::uint32_t lanes) {
  setting_ = setting;
  network_ = &network;
  trialsInSetting_ = 0;
  cells_ = first.cells();
  seen_ = std::make_unique<Observations>(network);
  recorder_.beginSetting(network);
  device_ = first.device();
  report_.device = first.deviceDescription() + (lanes > 1 ? fmt::format(" for each of {} trials at once", lanes) : "");
  if (setting > 0) return;
  for (const Population& population : network.populations) report_.populations.push_back(population.name);
  report_.statistics.rates.resize(report_.populations.size());
  report_.cells = cells_;
}

void RunResults::endSetting() {
  constexpr std::size_t kMostReported = 5;
  if (!seen_) return;
  const CellRates& rates = seen_->rates;
  if (network_->record.rates && rates.trials() > 0) {
    rates.write(tables_.open("cell_rates.csv", cellsOf(sweep_.keys) + "population,neuron,rate,sd"),
                cellsOf(sweep_.settings[setting_]), recorder_.cells());
  }
  page_.add(setting_, *network_, cells_, *seen_);
  for (const Cell cell : rates.mostActive(setting_ == 0 ? kMostReported : 0, cells_.stimulated)) {
    report_.mostActive.push_back(
        {network_->populations[cell.population].name, nameOf(*network_, cell), rates.meanOf(cell), rates.sdOf(cell)});
  }
  seen_.reset();
}

void RunResults::beginTrial() { recorder_.beginTrial(runningNumber()); }

void RunResults::endTrial(const Simulation& trial, bool complete, double secondsShared) {
  const Statistics own = trial.statistics();
  if (trials_ != nullptr) {
    trials_->write(fmt::format("{},{}{},{},{}\n", runningNumber(), cellsOf(sweep_.settings[setting_]),
                               numberInSetting(), trial.time(), own.spikes));
  }
  // Part of a trial is not to be averaged with whole ones.
  if (complete || report_.trials == 0) {
    seen_->rates.add(*network_, trial);
    seen_->spikes += own.spikes;
  }
  seen_->course.endTrial(trial.time());

  Statistics& all = report_.statistics;
  const Statistics before = std::exchange(all, own);
  all.spikes += before.spikes;
  all.synapticEvents += before.synapticEvents;
  all.builds += before.builds;
  all.buildSeconds += before.buildSeconds;
  all.runSeconds += before.runSeconds - secondsShared;
  all.peakBytes = std::max(all.peakBytes, before.peakBytes);
  all.rates.resize(before.rates.size());
  for (std::size_t i = 0; i < all.rates.size(); ++i) all.rates[i] = before.rates[i] + all.rates[i] * trial.time();
  report_.duration += trial.time();
  ++report_.trials;
  ++trialsInSetting_;
}

void RunResults::drain(Simulation& trial) {
  const std::vector<Spike> spikes = trial.takeSpikes();
  const std::vector<Sample> samples = trial.takeSamples();
  if (folder_.discards()) return;
  recorder_.write(spikes);
  recorder_.write(samples);
  if (setting_ == 0) seen_->course.add(spikes);
  if (report_.trials == 0) seen_->raster.add(spikes);
}

void RunResults::countConnections(const Simulation& trial) {
  seen_->growth.push_back({trial.time(), static_cast<double>(trial.statistics().dynamicConnections)});
}

// Times are left out, so that equal runs leave equal checkpoints.
void RunResults::passState(Archive& archive) {
  Statistics& all = report_.statistics;
  archive(report_.duration, report_.trials, report_.populations, report_.mostActive);
  archive(report_.cells.stimulated, report_.cells.silenced, report_.cells.removed);
  archive(all.spikes, all.synapticEvents, all.rates, page_, trialsInSetting_, hadSonata_);
  archive(seen_->growth, seen_->rates, seen_->spikes);
}

Bytes RunResults::save() {
  hadSonata_ = recorder_.hasSonata();
  Archive archive;
  passState(archive);
  return archive.take();
}

void RunResults::restore(Record record, const Simulation& trial) {
  Archive archive(record);
  passState(archive);
  archive.expectEnd();
  expect(report_.statistics.rates.size() == report_.populations.size() && trialsInSetting_ <= report_.trials);
  report_.resumedFrom = report_.duration + trial.time();
  if (!folder_.discards() && (setting_ == 0 || hadSonata_)) return replaySpikes();
  beginTrial();
}

void RunResults::replaySpikes() {
  SpikeReplay replay(folder_.draftPath("spikes.csv"), numbered_);
  std::uint64_t done = 0;
  for (std::size_t setting = 0; setting <= setting_; ++setting) {
    const Network earlier = setting < setting_ ? sweep_.network(setting) : Network();
    const Network& network = setting < setting_ ? earlier : *network_;
    const auto steps = static_cast<kernels::Step>(kernels::math::roundToSteps(durationOf(network), network.dt));
    const std::uint64_t trials = setting < setting_ ? network.experiment.trials.value_or(1) : trialsInSetting_ + 1;
    recorder_.beginSetting(network);
    replay.beginSetting(network);
    for (std::uint64_t trial = 0; trial < trials; ++trial, ++done) {
      recorder_.beginTrial(network.experiment.firstTrial + done);
      replay.playTrial(network.experiment.firstTrial + done, [&](std::span<const Spike> spikes) {
        recorder_.writeSonata(spikes);
        if (setting_ == 0) seen_->course.add(spikes);
        if (setting_ == 0 && done == 0) seen_->raster.add(spikes);
      });
      if (setting_ == 0 && trial + 1 < trials) seen_->course.endTrial(Clock(network.dt).ms(steps));
    }
  }
}

std::string RunResults::describeTrial() const {
  return numbered_ ? fmt::format("in trial {}{}, ", numberInSetting(), describeSetting(sweep_, setting_)) : "";
}

RunReport RunResults::finish(std::uint64_t seed, const std::string& stopped, bool resumable) {
  recorder_.close();
  tables_.close();
  report_.stopped = stopped;
  report_.resumable = resumable && !stopped.empty();
  for (double& rate : report_.statistics.rates) rate = report_.duration > 0 ? rate / report_.duration : 0;
  page_.save(folder_.draft("report.html"), report_);
  nlohmann::ordered_json summary =
      summarise(report_.populations, report_.device, report_.duration, report_.statistics, report_.resumedFrom);
  if (numbered_) summary.update({{"trials", report_.trials}, {"builds", report_.statistics.builds}});
  if (!stopped.empty()) summary["stopped"] = stopped;
  report_.folder = folder_.finish(device_, seed, report_.statistics.runSeconds, summary);
  return report_;
}

}  // namespace ranvier
