#include <fmt/format.h>

#include <memory>

#include "cli/commands.hpp"
#include "ranvier/bench.hpp"

namespace ranvier::cli {
namespace {

struct Arguments {
  std::vector<std::string> workloads{"cuba", "coba", "brunel", "brunel_stdp", "microcircuit10", "hebbian-open"};
  std::optional<double> duration;
  std::optional<std::uint32_t> size;
  CommonOptions common;
};

void bench(const Arguments& arguments) {
  std::vector<Network> networks;
  for (const std::string& name : arguments.workloads) {
    Network& network = networks.emplace_back(readWorkload(name));
    applyOverrides(network, arguments.common, arguments.duration);
    if (arguments.size) resize(network, *arguments.size);
  }
  bool first = true;
  const auto printRow = [&](const Timing& timing) {
    constexpr auto kRow = "{:<24}{:>10}{:>14}{:>9}{:>11}{:>11}{:>9}{:>9}  {}\n";
    if (std::exchange(first, false)) {
      fmt::print(kRow, "workload", "neurons", "synapses", "build s", "real-time", "events/s", "B each", "Hz", "device");
    }
    const Statistics& statistics = timing.statistics;
    fmt::print(kRow, timing.name, withCommas(statistics.neurons),
               withCommas(statistics.connections + statistics.dynamicConnections),
               fmt::format("{:.2f}", statistics.buildSeconds), fmt::format("{:.3g}", timing.realtimeFactor()),
               fmt::format("{:.2e}", timing.eventsInSecond()), fmt::format("{:.1f}", timing.bytesForSynapse()),
               fmt::format("{:.2f}", timing.meanRate()), timing.device);
    std::fflush(stdout);
  };
  const auto folder =
      benchmarkToFolder(std::move(networks), {arguments.common.simulation, arguments.common.output, printRow});
  fmt::print("Each population's rate is in {}\n", (folder / "summary.json").string());
}

}  // namespace

void addBenchCommand(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command = *app.add_subcommand("bench", "Time standard workloads or model files");
  command
      .add_option("workloads", arguments->workloads,
                  fmt::format("Model files, or any of: {}", fmt::join(workloadNames(), ", ")))
      ->type_name("NAME");
  addDurationOption(command, arguments->duration);
  command.add_option("--size", arguments->size, "Neurons in all, with the same in-degrees")
      ->type_name("N")
      ->check(countUpTo(1 << 30));
  addCommonOptions(command, arguments->common);
  command.callback([arguments] { bench(*arguments); });
}

}  // namespace ranvier::cli
