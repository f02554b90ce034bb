#include <algorithm>
#include <memory>

#include "base/text.hpp"
#include "cli/recogniser_options.hpp"

namespace ranvier::cli {
namespace {

struct Arguments {
  std::string network;
  std::optional<std::string> pattern;
  std::vector<std::string> parts;
  std::optional<std::string> letters;
  std::string stream;
  ConditionOptions conditions;
  CommonOptions common;

  Recogniser recogniser() const {
    Recogniser read = readRecogniser(network);
    read.pattern = pattern.value_or(read.pattern);
    conditions.applyTo(read.conditions);
    return read;
  }

  std::string lettersFor(const Recogniser& recogniser) const {
    if (letters.has_value() != stream.empty()) throw InputError("give either a file of letters or --letters");
    const std::string& alphabet = recogniser.conditions.alphabet;
    return letters ? parseLetters(*letters, alphabet, "--letters") : readLetters(stream, alphabet);
  }

  RecogniserOptions options() const {
    RecogniserOptions made{common.seed.value_or(1), common.simulation, {common.output, {parts.begin(), parts.end()}}};
    made.folder.inputs.insert(made.folder.inputs.end(), {network, stream});
    return made;
  }
};

void printStates(const Transducer& transducer) {
  constexpr std::size_t kMostShown = 24;
  fmt::print("states       {}\n", transducer.states.size());
  const auto shown = std::span(transducer.states).first(std::min(transducer.states.size(), kMostShown));
  std::size_t width = 10;
  for (const Transducer::State& state : shown) width = std::max(width, state.name.size());
  for (const Transducer::State& state : shown) {
    fmt::print("  {:{}} {}{}\n", state.name, width, state.markText(), state.spiking ? ", and the output fires" : "");
  }
  if (shown.size() < transducer.states.size()) fmt::print("  and more in transducer.json\n");
}

void transduce(const Arguments& arguments) {
  const Recogniser recogniser = arguments.recogniser();
  const auto [transducer, folder, device] = transducerToFolder(recogniser, arguments.options());
  fmt::print("device       {}\n", device);
  printStates(transducer);
  if (transducer.usesLetters) {
    fmt::print("note         the spiking hides some state, so states also depend on the last two letters\n");
  }
  fmt::print("fidelity     {:.5f} for outputs and {:.5f} for states\n", transducer.fidelity, transducer.stateFidelity);
  if (const auto& found = transducer.counterexample) {
    fmt::print("verdict      differs from {}: {} {}, as the network did in {} of {} replays\n", recogniser.pattern,
               found->matches ? "it misses" : "it fires after", found->word, found->confirmed, found->replays);
  } else if (transducer.equivalent()) {
    fmt::print("verdict      equivalent to {}\n", recogniser.pattern);
  } else {
    fmt::print("verdict      not shown to be equivalent to {}\n", recogniser.pattern);
  }
  if (transducer.unseenTransitions > 0) {
    fmt::print("note         {} transitions were never seen, and are drawn as leading to start\n",
               transducer.unseenTransitions);
  }
  fmt::print("results      {}\n", folder.string());
}

void compose(const Arguments& arguments) {
  constexpr double kLeastShare = 0.995;
  if (arguments.pattern.has_value() != arguments.parts.empty()) {
    throw InputError("give either an expression or --union");
  }
  Recogniser made;
  if (arguments.pattern) {
    arguments.conditions.applyTo(made.conditions);
    made = compileExpression(*arguments.pattern, made.conditions);
  } else {
    std::vector<Recogniser> parts;
    for (const std::string& file : arguments.parts) {
      arguments.conditions.applyTo(parts.emplace_back(readRecogniser(file)).conditions);
    }
    made = unite(parts);
  }
  const auto [score, folder, device] = scoreToFolder(made, arguments.options());
  fmt::print("device       {}\n", device);
  fmt::print("network      {} neurons and {} connections\n", withCommas(made.neurons.size()),
             withCommas(made.connections.size()));
  fmt::print("check        {} wrong answers in {} hard letters at {} mV\n", withCommas(score.errors()),
             withCommas(score.stream.letters), score.stream.noise);
  fmt::print("results      {}\n", folder.string());
  if (std::min(score.precision(), score.recall()) < kLeastShare) {
    throw Error(fmt::format(
        "the network does not work well under these conditions: its precision is {:.3f} and its recall {:.3f}",
        score.precision(), score.recall()));
  }
}

void hear(const Arguments& arguments) {
  constexpr std::size_t kMostShown = 100;
  const Recogniser recogniser = arguments.recogniser();
  const std::string letters = arguments.lettersFor(recogniser);
  const auto [hearing, folder, device] = recogniseToFolder(recogniser, letters, arguments.options());
  std::string marks;
  for (const Hearing::Window& window : hearing.windows) {
    marks += window.fired ? window.matches ? '^' : '!' : window.matches ? '?' : '.';
  }
  const auto count = [&](char mark) { return withCommas(std::ranges::count(marks, mark)); };
  fmt::print("device       {}\n", device);
  fmt::print("letters      {}{}\n", letters.substr(0, kMostShown), letters.size() > kMostShown ? "…" : "");
  fmt::print("answers      {}\n", marks.substr(0, kMostShown));
  fmt::print("counts       {} letters; found (^) {}, missed (?) {}, false alarms (!) {}\n", withCommas(letters.size()),
             count('^'), count('?'), count('!'));
  fmt::print("results      {}\n", folder.string());
}

void exportModel(const Arguments& arguments) {
  const Recogniser recogniser = arguments.recogniser();
  const std::filesystem::path folder =
      exportToFolder(recogniser, arguments.lettersFor(recogniser), arguments.options());
  fmt::print("results      {}\nnext         ranvier run {}\n", folder.string(), (folder / "model.toml").string());
}

void addNetwork(CLI::App& command, Arguments& arguments) {
  command.add_option("network", arguments.network, "A recogniser")->type_name("NETWORK.json")->required();
}

void addNetworkAndLetters(CLI::App& command, Arguments& arguments) {
  addNetwork(command, arguments);
  command.add_option("stream", arguments.stream, "A text file of letters")->type_name("LETTERS.txt");
  command.add_option("--letters", arguments.letters, "The letters themselves, instead of a file")->type_name("TEXT");
}

void addCommand(CLI::App& app, const std::string& name, const std::string& help,
                void (*addOwnOptions)(CLI::App&, Arguments&), void (*work)(const Arguments&)) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command = *app.add_subcommand(name, help);
  addOwnOptions(command, *arguments);
  arguments->conditions.addTo(command);
  addCommonOptions(command, arguments->common);
  command.callback([arguments, work] { work(*arguments); });
}

}  // namespace

void ConditionOptions::addTo(CLI::App& command) {
  const CLI::Validator notNegative = numberFrom(0.0, 1e300, "a number that is not negative");
  command.add_option("--noise", noise, "The membrane noise (default: the file's, or 2)")
      ->type_name("MV")
      ->check(notNegative);
  command.add_option("--signal", signal, "How long a letter lasts (default: the file's, or 6)")
      ->type_name("MS")
      ->check(positiveNumber());
  command
      .add_option("--silence", silence,
                  "The shortest and longest silence after a letter (default: the file's, or 16,32)")
      ->type_name("MS,MS")
      ->expected(1, 2)
      ->delimiter(',')
      ->check(notNegative);
}

void ConditionOptions::addAlphabetTo(CLI::App& command) {
  command.add_option("--alphabet", alphabet, "All letters that can occur (default: A, B, C and the pattern's)")
      ->type_name("LETTERS");
}

void ConditionOptions::applyTo(Conditions& conditions) const {
  conditions.alphabet = alphabet.value_or(conditions.alphabet);
  conditions.noise = noise.value_or(conditions.noise);
  conditions.signal = signal.value_or(conditions.signal);
  if (!silence.empty()) conditions.silence = {silence.front(), silence.back()};
}

void addRecogniserCommands(CLI::App& app) {
  addEvolveCommand(app);
  addCommand(
      app, "transducer", "Read a recogniser as a finite state transducer",
      [](CLI::App& command, Arguments& arguments) {
        addNetwork(command, arguments);
        command.add_option("--pattern", arguments.pattern, "What to compare it with (default: the file's)")
            ->type_name("PATTERN");
      },
      transduce);
  addCommand(
      app, "compose", "Build a recogniser from a regular expression, or from others",
      [](CLI::App& command, Arguments& arguments) {
        command.add_option("expression", arguments.pattern, "Letters, groups, |, *, + and ?")->type_name("EXPRESSION");
        command.add_option("--union", arguments.parts, "Fire when any of these recognisers does")
            ->type_name("NETWORK.json");
        arguments.conditions.addAlphabetTo(command);
      },
      compose);
  addCommand(app, "recognise", "Play your own letters to a recogniser", addNetworkAndLetters, hear);
  addCommand(app, "export", "Write a recogniser and some letters as a model file", addNetworkAndLetters, exportModel);
}

}  // namespace ranvier::cli
