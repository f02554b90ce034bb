#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <memory>

#include "cli/commands.hpp"

namespace ranvier::cli {
namespace {

volatile std::sig_atomic_t interrupted = 0;

// The first signal ends the run at the next chance, with its results. The second acts as usual.
void noteInterrupt(int signal) {
  interrupted = 1;
  std::signal(signal, SIG_DFL);
}

class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (shown_) fmt::print(stderr, "\r\033[K");
  }

  bool update(double share) {
    // Until there is something to keep, a signal may as well end the process.
    if (!std::exchange(catchesSignals_, true)) {
      for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, noteInterrupt);
    }
    const Clock::time_point now = Clock::now();
    if (onTerminal_ && now - last_ > std::chrono::milliseconds(200)) {
      fmt::print(stderr, "\rrunning: {:.1f}%", 100 * share);
      last_ = now;
      shown_ = true;
    }
    return interrupted == 0;
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool onTerminal_ = isatty(STDERR_FILENO) != 0;
  bool catchesSignals_ = false;
  bool shown_ = false;
  Clock::time_point last_ = Clock::now();
};

void print(const Network& network, const RunReport& report) {
  constexpr std::size_t kMostRatesShown = 12;
  const Statistics& statistics = report.statistics;
  fmt::print("device       {}\n", report.device);
  fmt::print("network      {} neurons, {} hardwired and {} dynamic connections\n", withCommas(statistics.neurons),
             withCommas(statistics.connections), withCommas(statistics.dynamicConnections));
  if (statistics.raisedDelays > 0) {
    fmt::print("delays       {} were drawn below one step, and became one step\n", withCommas(statistics.raisedDelays));
  }
  fmt::print("activity     {} spikes and {} synaptic events in {} ms\n", withCommas(statistics.spikes),
             withCommas(statistics.synapticEvents), report.duration);
  std::vector<std::string> rates;
  for (std::size_t i = 0; i < std::min(statistics.rates.size(), kMostRatesShown); ++i) {
    rates.push_back(fmt::format("{} {:.2f} Hz", network.populations[i].name, statistics.rates[i]));
  }
  if (statistics.rates.size() > kMostRatesShown) rates.emplace_back("and more in summary.json");
  fmt::print("rates        {}\n", fmt::join(rates, ", "));
  fmt::print("time         {:.3f} s to build, {:.3f} s to run\n", statistics.buildSeconds, statistics.runSeconds);
  fmt::print("results      {}\n", report.folder.string());
}

struct Arguments {
  std::string model;
  std::optional<double> duration;
  CommonOptions common;
};

void run(const Arguments& arguments) {
  Network network = readModel(arguments.model);
  applyOverrides(network, arguments.common, arguments.duration);
  const RunReport report = [&] {
    Progress progress;
    return runToFolder(network, {arguments.common.simulation, arguments.common.output,
                                 [&](double share) { return progress.update(share); }});
  }();
  print(network, report);
  if (!report.stopped.empty()) {
    throw Error(fmt::format("{}. What was recorded until then is in {}", report.stopped, report.folder.string()));
  }
}

}  // namespace

void addRunCommand(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command = *app.add_subcommand("run", "Simulate the network of a model file");
  command.add_option("model", arguments->model, "The model file")->type_name("MODEL.toml")->required();
  addDurationOption(command, arguments->duration);
  addCommonOptions(command, arguments->common);
  command.callback([arguments] { run(*arguments); });
}

}  // namespace ranvier::cli
