#include <algorithm>
#include <memory>

#include "cli/progress.hpp"
#include "cli/recogniser_options.hpp"

namespace ranvier::cli {
namespace {

using Outcome = EvolvedRun::Outcome;

struct Arguments {
  EvolveOptions evolve;
  std::string extend;
  bool keepAll = false;
  ConditionOptions conditions;
  CommonOptions common;
};

// Returns whether any run is perfect.
bool printPattern(const std::string& pattern, std::span<const EvolvedRun> runs, std::size_t firstNumber) {
  constexpr std::size_t kMostListed = 12;
  const auto perfect = std::ranges::count(runs, Outcome::kPerfect, &EvolvedRun::outcome);
  double steps = 0;
  std::vector<std::size_t> failed;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    steps += static_cast<double>(runs[i].networkSteps);
    if (runs[i].outcome == Outcome::kFailed) failed.push_back(firstNumber + i);
  }
  fmt::print("pattern      {}: {} of {} run{} perfect, in {:.3g} network-steps\n", pattern, perfect, runs.size(),
             runs.size() == 1 ? "" : "s", steps);
  if (!failed.empty()) {
    fmt::print("failed       run{} {}{}\n", failed.size() == 1 ? "" : "s",
               fmt::join(std::span(failed).first(std::min(failed.size(), kMostListed)), ", "),
               failed.size() > kMostListed ? ", and more in runs.csv" : "");
  }
  if (runs.empty()) return false;
  const EvolvedRun& best = championOf(runs);
  fmt::print("{:13}run {}: {} neurons, {} connections, precision {:.4f} and recall {:.4f} on a hard stream\n",
             perfect > 0 ? "champion" : "best so far", firstNumber + (&best - runs.data()), best.best.neurons.size(),
             best.best.connections.size(), best.scores[0].precision(), best.scores[0].recall());
  return perfect > 0;
}

void run(const Arguments& arguments) {
  EvolveOptions options = arguments.evolve;
  Destination folder{arguments.common.output};
  if (!arguments.extend.empty()) {
    options.conditions = options.extend.emplace(readRecogniser(arguments.extend)).conditions;
    options.conditions.alphabet.clear();
    folder.inputs.emplace_back(arguments.extend);
  }
  arguments.conditions.applyTo(options.conditions);
  options.prune = !arguments.keepAll;
  options.seed = arguments.common.seed.value_or(options.seed);
  options.simulation = arguments.common.simulation;
  options.checkpoint = arguments.common.checkpoint;

  const InFolder<Evolution> done = [&] {
    Progress progress("evolving");
    options.progress = [&](const EvolveProgress& now) {
      return progress.update(fmt::format("{} of {} done, {} perfect, {:.1e} steps; {}", now.finished, now.runs,
                                         now.perfect, static_cast<double>(now.networkSteps), now.activity));
    };
    return evolveToFolder(options, folder);
  }();

  fmt::print("device       {}\n", done.device);
  std::vector<std::string> unsolved;
  for (std::size_t i = 0, number = 0; i < options.patterns.size(); number += done.result.runs[i++].size()) {
    if (!printPattern(options.patterns[i], done.result.runs[i], number)) unsolved.push_back(options.patterns[i]);
  }
  fmt::print("time         {:.3f} s\nresults      {}\n", done.result.seconds, done.folder.string());
  if (done.result.interrupted) {
    throw Error(fmt::format("the search was interrupted. The best so far is in {}. {}", done.folder.string(),
                            howToResume(done.folder)));
  }
  if (!unsolved.empty()) {
    throw Error(fmt::format(
        "no run found a perfect recogniser of {}. The best so far is in {}; more --runs, "
        "--max-steps or --neurons may help. A long word is better made by `ranvier compose`, or grown with --extend",
        fmt::join(unsolved, " or "), done.folder.string()));
  }
}

}  // namespace

void addEvolveCommand(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  EvolveOptions& options = arguments->evolve;
  CLI::App& command = *app.add_subcommand("evolve", "Evolve spiking networks that recognise a pattern of letters");
  command.add_option("--pattern", options.patterns, "A word or a regular expression; several make one batch")
      ->type_name("PATTERN")
      ->delimiter(',')
      ->required();
  command.add_option("--runs", options.runs, "Independent runs for each pattern (default: 1)")
      ->type_name("N")
      ->check(countUpTo(kMostRuns));
  command
      .add_option("--neurons", options.interneurons,
                  "Interneurons (default: one for each letter, and one more after repeated failure)")
      ->type_name("N")
      ->check(countUpTo(kMostInterneurons));
  arguments->conditions.addAlphabetTo(command);
  arguments->conditions.addTo(command);
  command
      .add_option("--max-delay", options.longestDelay,
                  "Evolve delays up to this as well as weights (default: all one step)")
      ->type_name("MS")
      ->check(positiveNumber());
  command.add_option("--extend", arguments->extend, "Grow a new module onto this recogniser, which stays as it is")
      ->type_name("NETWORK.json");
  command.add_option("--max-steps", options.mostSteps, "The network-steps after which a run gives up (default: 2e10)")
      ->type_name("N")
      ->check(positiveNumber());
  command.add_flag("--no-prune", arguments->keepAll, "Keep the connections that a champion can do without");
  addCheckpointOptions(command, arguments->common, "SECONDS");
  addCommonOptions(command, arguments->common, OnRanks::kShared);
  command.callback([arguments] { run(*arguments); });
}

}  // namespace ranvier::cli
