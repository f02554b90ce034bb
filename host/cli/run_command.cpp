#include <fmt/format.h>

#include <memory>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "simulation/machine.hpp"

namespace ranvier::cli {
namespace {

// The folder that `import` wrote stands for its model.
std::filesystem::path modelFileOf(const std::filesystem::path& given) {
  std::error_code absent;
  return std::filesystem::is_regular_file(given / "model.toml", absent) ? given / "model.toml" : given;
}

void print(const RunReport& report, bool swept) {
  const std::string_view scope = swept ? " (first setting)" : "";
  constexpr std::size_t kMostRatesShown = 12;
  const Statistics& statistics = report.statistics;
  fmt::print("device       {}\n", report.device);
  fmt::print("network      {} neurons, {} hardwired and {} dynamic connections\n", withCommas(statistics.neurons),
             withCommas(statistics.connections), withCommas(statistics.dynamicConnections));
  if (statistics.raisedDelays > 0) {
    fmt::print("delays       {} were drawn below one step, and became one step\n", withCommas(statistics.raisedDelays));
  }
  const ExperimentCells& cells = report.cells;
  const bool experiments = cells.stimulated.size() + cells.silenced.size() + cells.removed.size() > 0;
  if (experiments) {
    fmt::print("cells        {} stimulated, {} silenced, {} removed{}\n", withCommas(cells.stimulated.size()),
               withCommas(cells.silenced.size()), withCommas(cells.removed.size()), scope);
  }
  fmt::print("activity     {} spikes and {} synaptic events in {} ms{}\n", withCommas(statistics.spikes),
             withCommas(statistics.synapticEvents), report.duration,
             report.trials > 1 ? fmt::format(" of {} trials", withCommas(report.trials)) : "");
  std::vector<std::string> rates;
  for (std::size_t i = 0; i < std::min(statistics.rates.size(), kMostRatesShown); ++i) {
    rates.push_back(fmt::format("{} {:.2f} Hz", report.populations[i], statistics.rates[i]));
  }
  if (statistics.rates.size() > kMostRatesShown) rates.emplace_back("and more in summary.json");
  fmt::print("rates        {}\n", fmt::join(rates, ", "));
  if (!cells.stimulated.empty()) {
    std::vector<std::string> most;
    most.reserve(report.mostActive.size());
    for (const CellRate& cell : report.mostActive) {
      most.push_back(fmt::format("{}{} {:.1f} Hz", report.populations.size() > 1 ? cell.population + ' ' : "",
                                 cell.neuron, cell.mean));
    }
    fmt::print("most active  {}{}\n", most.empty() ? "no other cell fired" : fmt::to_string(fmt::join(most, ", ")),
               scope);
  }
  if (report.resumedFrom > 0) fmt::print("resumed      from {} ms\n", report.resumedFrom);
  fmt::print("time         {:.3f} s to build, {:.3f} s to run\n", statistics.buildSeconds, statistics.runSeconds);
  fmt::print("results      {}\n", report.folder.string());
}

struct Arguments {
  std::string model;
  std::optional<double> duration;
  std::vector<std::string> stimulate;
  std::vector<std::string> silence;
  std::vector<std::string> remove;
  std::optional<double> rate;
  std::optional<std::uint32_t> trials;
  std::optional<std::uint32_t> trial;
  std::vector<std::string> settings;
  bool sonata = false;
  bool estimate = false;
  CommonOptions common;
};

std::vector<std::string> splitAtCommas(std::string_view text) {
  std::vector<std::string> parts;
  for (std::size_t first = 0; first <= text.size(); first += parts.back().size() + 1) {
    parts.emplace_back(text.substr(first, text.find(',', first) - first));
  }
  for (std::string& part : parts) CLI::detail::trim(part);
  return parts;
}

// What an option chooses. Its files are read once, however many settings there are.
class ChosenCells {
 public:
  ChosenCells(std::string key, const std::vector<std::string>& given) : key_(std::move(key)) {
    for (const std::string& list : given) {
      if (list.starts_with('@')) {
        std::ranges::move(readCells(files_.emplace_back(list.substr(1))), std::back_inserter(cells_));
      } else {
        std::ranges::move(splitAtCommas(list), std::back_inserter(cells_));
      }
    }
  }

  void replace(Network& network, std::vector<Neuron>& cells) const {
    if (cells_.empty()) return;
    cells = cells_;
    network.experiment.origin.keyLines.erase(key_);
    network.files.insert(network.files.end(), files_.begin(), files_.end());
  }

 private:
  std::string key_;
  std::vector<std::string> files_;
  std::vector<Neuron> cells_;
};

void applyOptions(const Arguments& arguments, Network& network) {
  applyOverrides(network, arguments.common, arguments.duration);
  Experiment& experiment = network.experiment;
  experiment.rate = arguments.rate.value_or(experiment.rate);
  if (arguments.trials || arguments.trial) experiment.trials = arguments.trials.value_or(1);
  experiment.firstTrial = arguments.trial.value_or(0);
  network.record.sonata = network.record.sonata || arguments.sonata;
}

Sweep sweepOf(const Arguments& arguments) {
  std::vector<SweptKey> keys;
  for (const std::string& setting : arguments.settings) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos) throw InputError(fmt::format("--set takes KEY=V1,V2,..., but is \"{}\"", setting));
    keys.push_back({setting.substr(0, equals), splitAtCommas(setting.substr(equals + 1))});
  }
  const bool sweepsCells =
      std::ranges::any_of(keys, [](const SweptKey& swept) { return swept.key.ends_with("stimulate"); });
  for (SweptKey& swept : keys) {
    if (swept.key == "rate" && (sweepsCells || !arguments.stimulate.empty())) swept.key = "experiment.rate";
  }
  Sweep sweep = readSweep(modelFileOf(arguments.model), keys);
  for (const auto& [key, given] :
       std::initializer_list<std::pair<std::string, bool>>{{"seed", arguments.common.seed.has_value()},
                                                           {"duration", arguments.duration.has_value()},
                                                           {"experiment.rate", arguments.rate.has_value()},
                                                           {"experiment.trials", arguments.trials || arguments.trial},
                                                           {"experiment.stimulate", !arguments.stimulate.empty()},
                                                           {"experiment.silence", !arguments.silence.empty()},
                                                           {"experiment.remove", !arguments.remove.empty()}}) {
    if (given && std::ranges::count(sweep.keys, key) > 0) {
      throw InputError(fmt::format("{} is given by --set and by an option of its own", key));
    }
  }
  const bool needsCells = !sweepsCells && (arguments.rate || std::ranges::count(sweep.keys, "experiment.rate") > 0);
  sweep.network = [&arguments, needsCells, read = sweep.network,
                   stimulated = ChosenCells("stimulate", arguments.stimulate),
                   silenced = ChosenCells("silence", arguments.silence),
                   removed = ChosenCells("remove", arguments.remove)](std::size_t setting) {
    Network network = read(setting);
    applyOptions(arguments, network);
    stimulated.replace(network, network.experiment.stimulate);
    silenced.replace(network, network.experiment.silence);
    removed.replace(network, network.experiment.remove);
    if (needsCells && network.experiment.stimulate.empty()) {
      throw InputError("the experiment's rate needs cells to --stimulate");
    }
    return network;
  };
  return sweep;
}

// Of the setting that needs most.
void printEstimate(const Sweep& sweep, const SimulationOptions& options) {
  MemoryEstimate most;
  for (std::size_t setting = 0; setting < sweep.settings.size(); ++setting) {
    const MemoryEstimate estimate = estimateMemory(sweep.network(setting), options);
    if (estimate.total() > most.total()) most = estimate;
  }
  fmt::print("device       {}\n", most.device);
  fmt::print("memory       about {}: {} for connections, and {} for the state of a trial\n", formatBytes(most.total()),
             formatBytes(most.connections), formatBytes(most.state));
  fmt::print("limit        {}, so it {}\n", formatBytes(most.limit),
             most.total() <= most.limit ? "fits" : "does not fit");
  if (!sweep.network(0).pathways.empty()) fmt::print("learning     about 14 bytes more for each dynamic connection\n");
}

void run(const Arguments& arguments) {
  const CommonOptions& common = arguments.common;
  if (arguments.estimate) return printEstimate(sweepOf(arguments), common.simulation);
  const RunReport report = [&] {
    Progress progress("running");
    return runToFolder(sweepOf(arguments), {common.simulation, common.output,
                                            [&](double share) { return progress.update(share); }, common.checkpoint});
  }();
  print(report, !arguments.settings.empty());
  if (!report.stopped.empty()) {
    throw Error(fmt::format("{}. What was recorded until then is in {}{}", report.stopped, report.folder.string(),
                            report.resumable ? ". " + howToResume(report.folder) : ""));
  }
}

}  // namespace

void addRunCommand(CLI::App& app) {
  constexpr std::uint32_t kMostTrials = 1 << 24;
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command = *app.add_subcommand("run", "Simulate the network of a model file");
  command.add_option("model", arguments->model, "The model file")->type_name("MODEL.toml")->required();
  addDurationOption(command, arguments->duration);
  const auto addList = [&](const std::string& flag, std::vector<std::string>& list, const std::string& type,
                           const std::string& help) {
    command.add_option(flag, list, help)->type_name(type)->allow_extra_args(false);
  };
  addList("--stimulate", arguments->stimulate, "CELLS",
          "Cells to drive: names or ids with commas between, COLUMN=VALUE, or @FILE");
  command.add_option("--rate", arguments->rate, "The rate of that drive (default: the file's, or 100)")
      ->type_name("HZ")
      ->check(numberFrom(0.0, 1e300, "a rate in Hz"));
  addList("--silence", arguments->silence, "CELLS", "Cells whose spikes reach no other");
  addList("--remove", arguments->remove, "CELLS", "Cells that have no connections and no spikes");
  command.add_option("--trials", arguments->trials, "Repeat the run with other random events")
      ->type_name("N")
      ->check(countUpTo(kMostTrials));
  command.add_option("--trial", arguments->trial, "Run this trial alone, or begin --trials with it")
      ->type_name("N")
      ->check(numberFrom(0U, kMostTrials - 1, "a whole number from 0 to 16777215"));
  addList("--set", arguments->settings, "KEY=V1,V2",
          "Run with each value for a key of the model file, such as stimuli.0.rate");
  command.add_flag("--sonata", arguments->sonata, "Write spikes.h5 in SONATA's format too");
  command.add_flag("--estimate", arguments->estimate, "Say how much memory the run would need, and build nothing");
  addCheckpointOptions(command, arguments->common, "MS");
  addCommonOptions(command, arguments->common, OnRanks::kShared);
  command.callback([arguments] { run(*arguments); });
}

}  // namespace ranvier::cli
