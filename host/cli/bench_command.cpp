#include <fmt/format.h>

#include <memory>

#include "base/text.hpp"
#include "cli/import_options.hpp"
#include "ranvier/bench.hpp"

namespace ranvier::cli {
namespace {

struct Arguments {
  std::vector<std::string> workloads{"cuba", "coba", "brunel", "brunel_stdp", "microcircuit10", "hebbian-open"};
  std::optional<double> duration;
  std::optional<std::uint32_t> size;
  ImportOptions import;
  std::vector<CLI::Option*> importFlags;
  CommonOptions common;
};

void bench(Arguments& arguments) {
  applyCommonOptions(arguments.import, arguments.common);
  arguments.import.simulation.ranks = nullptr;  // each reads for itself
  std::vector<Benchmark> benchmarks;
  std::string drives;
  for (const std::string& name : arguments.workloads) {
    auto& [network, drive] = benchmarks.emplace_back(readBenchmark(name, arguments.import));
    if (!drive.empty()) drives += fmt::format("{} is driven by {}.\n", name, drive);
    applyOverrides(network, arguments.common, arguments.duration);
    if (arguments.size) resize(network, *arguments.size);
  }
  for (const CLI::Option* flag : arguments.importFlags) {
    if (drives.empty() && !flag->empty()) throw InputError(flag->get_name() + " is for connectomes, and none is named");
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
      benchmarkToFolder(std::move(benchmarks), {arguments.common.simulation, arguments.common.output, printRow});
  fmt::print("{}Each population's rate is in {}\n", drives, (folder / "summary.json").string());
}

}  // namespace

void addBenchCommand(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command = *app.add_subcommand("bench", "Time standard workloads, model files or connectomes");
  command
      .add_option("workloads", arguments->workloads,
                  fmt::format("Model files, files that import reads, or any of: {}", fmt::join(workloadNames(), ", ")))
      ->type_name("NAME");
  addDurationOption(command, arguments->duration);
  command.add_option("--size", arguments->size, "Neurons in all, with the same in-degrees")
      ->type_name("N")
      ->check(countUpTo(1 << 30));
  addCommonOptions(command, arguments->common, OnRanks::kShared);
  arguments->importFlags = addImportOptions(command, arguments->import);
  command.callback([arguments] { bench(*arguments); });
}

}  // namespace ranvier::cli
