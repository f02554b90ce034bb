#include <fmt/format.h>

#include <cmath>
#include <memory>

#include "cli/commands.hpp"

namespace ranvier::cli {
namespace {

struct Arguments {
  std::string file;
  ImportOptions options;
  CommonOptions common;
};

void import(Arguments& arguments) {
  ImportOptions& options = arguments.options;
  options.seed = arguments.common.seed.value_or(options.seed);
  options.simulation = arguments.common.simulation;
  options.output = arguments.common.output;
  const ImportReport report = importEdgeList(arguments.file, options);

  const double sum = report.weightSum;
  const bool whole = sum >= 0 && sum < 1e15 && sum == std::floor(sum);
  fmt::print("{} neurons, {} rows, {} pairs, a weight sum of {}; {} has the most targets.\n",
             withCommas(report.neurons), withCommas(report.rows), withCommas(report.pairs),
             whole ? withCommas(static_cast<std::uint64_t>(sum)) : fmt::format("{:.10g}", sum), report.mostTargets);
  for (const std::string& assumption : report.assumptions) fmt::print("- {}\n", assumption);
  fmt::print("Run it with: ranvier run {}\n", (report.folder / "model.toml").string());
}

}  // namespace

void addImportCommand(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command = *app.add_subcommand("import", "Turn an edge list into a model file");
  command.add_option("file", arguments->file, "The edge list")->type_name("FILE")->required();
  command
      .add_option("--pre", arguments->options.pre, "The column of sources: a name, or a number if there is no header")
      ->type_name("COLUMN");
  command.add_option("--post", arguments->options.post, "The column of targets")->type_name("COLUMN");
  command.add_option("--weight", arguments->options.weight, "The column of weights, or \"none\"")->type_name("COLUMN");
  addCommonOptions(command, arguments->common);
  command.callback([arguments] { import(*arguments); });
}

}  // namespace ranvier::cli
