#include <fmt/format.h>

#include <cmath>
#include <memory>

#include "base/options.hpp"
#include "base/text.hpp"
#include "cli/import_options.hpp"

namespace ranvier::cli {
namespace {

struct Arguments {
  std::string file;
  ImportOptions options;
  CommonOptions common;
};

void import(Arguments& arguments) {
  applyCommonOptions(arguments.options, arguments.common);
  const ImportReport report = importConnectome(arguments.file, arguments.options);

  const double sum = report.weightSum;
  const bool whole = sum >= 0 && sum < 1e15 && sum == std::floor(sum);
  fmt::print("{} neurons, {} rows, {} pairs, a weight sum of {}; {} has the most targets.\n",
             withCommas(report.neurons), withCommas(report.rows), withCommas(report.pairs),
             whole ? withCommas(static_cast<std::uint64_t>(sum)) : fmt::format("{:.10g}", sum), report.mostTargets);
  for (const std::string& assumption : report.assumptions) fmt::print("- {}\n", assumption);
  fmt::print("Run it with: ranvier run {}{}\n", (report.folder / "model.toml").string(),
             report.drive.empty() ? " --stimulate CELLS" : "");
}

}  // namespace

void applyCommonOptions(ImportOptions& options, const CommonOptions& common) {
  options.seed = common.seed.value_or(options.seed);
  options.simulation = common.simulation;
  options.output = common.output;
}

std::vector<CLI::Option*> addImportOptions(CLI::App& command, ImportOptions& options) {
  const auto before = std::ssize(command.get_options());
  const auto column = [&](const std::string& flag, std::string& target, const std::string& help) {
    command.add_option(flag, target, help)->type_name("COLUMN");
  };
  const auto number = [&](const std::string& flag, std::optional<double>& target, const std::string& unit,
                          const std::string& help) {
    command.add_option(flag, target, help)->type_name(unit)->check(positiveNumber());
  };
  addChoice(command, "--format", options.format, kFormatNames, "What a table is");
  column("--pre", options.pre, "The column of sources: a name, or a number if there is no header");
  column("--post", options.post, "The column of targets");
  column("--weight", options.weight, "The column of weights, or \"none\"");
  addChoice(command, "--rows", options.rows, kRowsNames, "What the rows of a matrix are");
  command.add_option("--nodes", options.nodes, "A table of cells and their annotations; it may be given again")
      ->type_name("FILE")
      ->allow_extra_args(false);
  column("--node-id", options.nodeId, "Its column of names or ids");
  column("--transmitter", options.transmitter, "The column of transmitters or signs in either table, or \"none\"");
  command.add_option("--inhibitory", options.inhibitory, "The transmitters that inhibit")
      ->type_name("NAME,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  addChoice(command, "--gap-junctions", options.gapJunctions, kGapJunctionNames, "What their rows become");
  column("--delay-column", options.delayColumn, "The column of delays, in ms");
  column("--length-column", options.lengthColumn, "The column of lengths, in mm");
  number("--speed", options.speed, "MM/MS", "What turns lengths into delays (default: 3)");
  number("--delay", options.delay, "MS", "One delay for all connections");
  number("--dt", options.dt, "MS", "The step (default: 0.1, or that of a SONATA network)");
  addChoice(command, "--preset", options.preset, kPresetNames,
            "The model: leaky neurons under noise, or the fly brain of Shiu et al.");
  std::vector<CLI::Option*> added = command.get_options();
  added.erase(added.begin(), added.begin() + before);
  for (CLI::Option* option : added) option->group("Reading a connectome");
  return added;
}

void addImportCommand(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command = *app.add_subcommand("import", "Turn a published connectome into a model file");
  command
      .add_option("file", arguments->file,
                  "An edge list, a matrix, Matrix Market, a zip of The Virtual Brain, or SONATA's config.json")
      ->type_name("FILE")
      ->required();
  command.add_flag("--csv", arguments->options.csv, "Write the connections as CSV, however many they are");
  addCommonOptions(command, arguments->common);
  addImportOptions(command, arguments->options);
  command.callback([arguments] { import(*arguments); });
}

}  // namespace ranvier::cli
