#include <memory>

#include "base/options.hpp"
#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "ranvier/drn_files.hpp"

namespace ranvier::cli {
namespace {

// Each command uses some of these. The library checks their ranges.
struct Arguments {
  CommonOptions common;
  drn::DataFile data;
  drn::ModelFile model;
  drn::Settings settings;
  drn::Sweep sweep;
  drn::BitOptions bits;
  std::vector<std::string> patterns;
  std::uint32_t maxDelay = 0;
  std::uint32_t row = 1;
  std::optional<std::uint32_t> member;
  bool energies = false;
};

template <class Target>
CLI::Option* addCount(CLI::App& command, const std::string& flag, Target& target, const std::string& help) {
  return command.add_option(flag, target, help)
      ->type_name("N")
      ->check(numberFrom(1U, UINT32_MAX, "a whole number above zero"));
}

template <class Target>
CLI::Option* addNumber(CLI::App& command, const std::string& flag, Target& target, const std::string& unit,
                       const std::string& help) {
  return command.add_option(flag, target, help)
      ->type_name(unit)
      ->check(numberFrom(0.0, 1e300, "a number from zero up"));
}

void asList(CLI::Option* option) { option->delimiter(',')->allow_extra_args(false); }

void addPath(CLI::App& command, const std::string& name, const std::string& kind, std::filesystem::path& path,
             const std::string& help) {
  command.add_option_function<std::string>(
             name, [&path](const std::string& given) { path = given; }, help)
      ->type_name(kind)
      ->required();
}

void addTraining(CLI::App& command, drn::DataFile& data, drn::Settings& settings) {
  addPath(command, "data", "DATA.csv", data.path, "A table with a header, numeric features and a column of classes");
  command.add_option("--label", data.label, "The column of classes")->type_name("COLUMN")->required();
  asList(command.add_option("--ignore", data.ignore, "Columns that are no features")->type_name("COLUMN"));
  addChoice(command, "--method", settings.method, kMethodNames, "How the delays are trained (default: gradient)");
  addCount(command, "--neurons", settings.neurons, "Neurons for each class (default: 4)");
  addNumber(command, "--spread", settings.spread, "TICKS", "The time over which a feature's values fire");
  addNumber(command, "--sharpness", settings.sharpness, "X", "The scale of the energies in the softmax");
  addNumber(command, "--dropout", settings.dropout, "SHARE", "The chance that a feature is silent in training");
  addCount(command, "--steps", settings.steps, "Training steps (default: 2,000, and more for many rows)");
  addCount(command, "--batch", settings.batch, "Rows in a step, a multiple of 32 (default: 32)");
  addNumber(command, "--rate", settings.rate, "TICKS", "The learning rate (default: 0.1 widths, or 0.05 for evolve)");
  addNumber(command, "--width", settings.width, "TICKS", "The width of a pulse (default: 1)");
  addNumber(command, "--offset", settings.offset, "TICKS", "The offset of its lobes (default: the width)");
}

void addLinks(CLI::App& command, drn::Settings& settings) {
  addCount(command, "--links", settings.links, "Links from each input to each neuron (default: 4)");
}

void addOneClassifier(CLI::App& command, drn::DataFile& data, drn::Settings& settings) {
  addTraining(command, data, settings);
  addLinks(command, settings);
  addNumber(command, "--max-delay", settings.maxDelay, "TICKS", "The longest delay (default: 12 widths)");
  CLI::Option* members =
      addCount(command, "--members", settings.members, "Models in the ensemble; 1 gives a plain model (default: 8)");
  command.add_flag_callback(
      "--no-tuning", [&settings] { settings.tune = false; },
      "Follow the recipe, instead of choosing spread, sharpness and dropout on inner folds");
  const auto plain = [&settings] {
    settings.tune = false;
    settings.members = 1;
  };
  command.add_flag_callback("--plain", plain, "One plain model: --members 1 --no-tuning")->excludes(members);
}

void addFolds(CLI::App& command, drn::Sweep& sweep) {
  addCount(command, "--folds", sweep.folds, "Folds for cross-validation (default: 5)");
}

void addSweep(CLI::App& command, Arguments& arguments) {
  addTraining(command, arguments.data, arguments.sweep.settings);
  asList(addNumber(command, "--max-delay", arguments.sweep.maxDelays, "T1,T2,…", "The maximum delays to try"));
  addFolds(command, arguments.sweep);
  addCount(command, "--runs", arguments.sweep.runs, "Runs to average at each point (default: 2)");
}

void addModel(CLI::App& command, Arguments& arguments) {
  addPath(command, "model", "MODEL.json", arguments.model.path, "What `drn train` saved");
  addPath(command, "data", "DATA.csv", arguments.data.path, "A table with the model's features, in any order");
  command.add_option("--label", arguments.data.label, "A column of true classes to compare with")->type_name("COLUMN");
  addChoice(command, "--readout", arguments.model.readout, kReadoutNames,
            "How energy is taken over time (default: summed over whole ticks)");
  addNumber(command, "--sharpness", arguments.model.sharpness, "X",
            "For the probabilities (default: the ensemble's, or 4)");
}

void addBitNetwork(CLI::App& command, Arguments& arguments) {
  addCount(command, "--max-delay", arguments.maxDelay, "The longest delay, in ticks")->required();
  asList(addCount(command, "--layers", arguments.bits.layers, "The sizes of the layers (default: 2,3,1)")
             ->type_name("N1,N2,…"));
}

using Work = drn::Report (*)(Arguments&, const drn::FolderOptions&);

void run(Arguments& arguments, Work work) {
  const std::uint64_t seed = arguments.common.seed.value_or(1);
  arguments.settings.seed = arguments.sweep.settings.seed = arguments.bits.seed = seed;
  arguments.bits.hardware = arguments.common.simulation;
  const drn::Report report = [&] {
    Progress progress("training");
    const drn::Options options{arguments.common.simulation, [&](double share) { return progress.update(share); },
                               nullptr, arguments.common.checkpoint};
    return work(arguments, {options, arguments.common.output, seed});
  }();
  for (const auto& [topic, text] : report.lines) fmt::print("{:12} {}\n", topic, text);
  fmt::print("results      {}\n", report.folder.string());
}

}  // namespace

void addDrnCommands(CLI::App& app) {
  using Folder = const drn::FolderOptions&;
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& drn = *app.add_subcommand("drn", "Delayed Response Networks, which learn by changing delays alone")
                       ->require_subcommand(1);
  const auto add = [&](const std::string& name, const std::string& help, Work work) -> CLI::App& {
    return *drn.add_subcommand(name, help)->callback([arguments, work] { run(*arguments, work); });
  };

  CLI::App& train = add("train", "Train a classifier on a table", [](Arguments& given, Folder folder) {
    return trainToFolder(given.data, given.settings, folder);
  });
  addOneClassifier(train, arguments->data, arguments->settings);

  CLI::App& predict = add(
      "predict", "Give each row of a table its class and probabilities",
      [](Arguments& given, Folder folder) { return predictToFolder(given.model, given.data, given.energies, folder); });
  addModel(predict, *arguments);
  predict.add_flag("--energies", arguments->energies, "Also write every neuron's energy");

  CLI::App& explain = add("explain", "Draw each neuron's response to one row", [](Arguments& given, Folder folder) {
    return explainToFolder(given.model, given.data, given.row, given.member, folder);
  });
  addModel(explain, *arguments);
  addCount(explain, "--row", arguments->row, "The row, from 1 under the header (default: 1)");
  addCount(explain, "--member", arguments->member, "The model of an ensemble to draw (default: the surest)");

  CLI::App& validate = add("validate", "Cross-validate what `train` would do", [](Arguments& given, Folder folder) {
    return validateToFolder(given.data, given.settings, given.sweep.folds, folder);
  });
  addOneClassifier(validate, arguments->data, arguments->settings);
  addFolds(validate, arguments->sweep);

  CLI::App& sweep = add("sweep", "Plot accuracy against the maximum delay and the number of links",
                        [](Arguments& given, Folder folder) { return sweepToFolder(given.data, given.sweep, folder); });
  addSweep(sweep, *arguments);
  asList(addCount(sweep, "--links", arguments->sweep.links, "The numbers of links for each input to try")
             ->type_name("N1,N2,…"));

  CLI::App& jitter =
      add("jitter", "Plot accuracy against noise in the delays, for each maximum delay",
          [](Arguments& given, Folder folder) { return jitterToFolder(given.data, given.sweep, folder); });
  addSweep(jitter, *arguments);
  addLinks(jitter, arguments->sweep.settings);
  asList(addNumber(jitter, "--jitter", arguments->sweep.jitters, "T1,T2,…", "The standard deviations of the noise"));

  CLI::App& bits = add("bits", "Teach the bit network a pattern", [](Arguments& given, Folder folder) {
    return learnBitsToFolder(given.patterns, given.maxDelay, given.bits, folder.output);
  });
  bits.add_option("pattern", arguments->patterns, "Bits such as 0110100, for each output")
      ->type_name("BITS")
      ->required();
  addBitNetwork(bits, *arguments);

  CLI::App& capacity =
      add("capacity", "Tabulate and plot the bits that the bit network can learn",
          [](Arguments& given, Folder folder) { return capacityToFolder(given.maxDelay, given.bits, folder.output); });
  addBitNetwork(capacity, *arguments);

  for (CLI::App* command : {&predict, &explain, &bits, &capacity}) addCommonOptions(*command, arguments->common);
  for (CLI::App* command : {&train, &validate, &sweep, &jitter}) {
    addCheckpointOptions(*command, arguments->common, "SECONDS");
    addCommonOptions(*command, arguments->common, OnRanks::kShared);
  }
}

}  // namespace ranvier::cli
