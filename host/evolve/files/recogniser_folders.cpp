// The folders of `compose`, `transducer`, `recognise` and `export`.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/output_file.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "evolve/files/recogniser_file.hpp"
#include "evolve/files/transducer_files.hpp"
#include "io/csv.hpp"
#include "io/json_file.hpp"
#include "io/result_folder.hpp"
#include "ranvier/recogniser_files.hpp"
#include "transducer/passes.hpp"
#include "transducer/problem.hpp"

namespace ranvier {
namespace {

using Json = nlohmann::ordered_json;

void writePopulation(OutputFile& model, const Population& population) {
  std::vector<std::string> names;
  std::ranges::transform(population.names, std::back_inserter(names), tomlText);
  model.write(fmt::format("\n[populations.{}]\nmodel = \"{}\"\nnames = [{}]\n", population.name, population.model,
                          fmt::join(names, ", ")));
  for (const auto& [key, value] : population.parameters) {
    model.write(fmt::format("{} = {}\n", key, std::get<double>(value.form)));
  }
}

}  // namespace

InFolder<Score> scoreToFolder(const Recogniser& recogniser, const RecogniserOptions& options) {
  constexpr std::uint64_t kLetters = 32'768;
  ResultFolder folder(options.folder.output, "compose", {"best.json"}, options.folder.inputs);
  const DeviceChoice choice = recognisers::chooseHost(options.simulation);
  const Stopwatch watch;
  const Score result =
      score(recogniser, {true, recogniser.conditions.noise, kLetters}, options.seed, options.simulation);
  const double seconds = watch.seconds();
  writeRecogniser(recogniser, {{"seed", options.seed}, {"scores", {toJson(result)}}}, folder.draft("best.json"));
  const Json summary{{"pattern", recogniser.pattern},
                     {"neurons", recogniser.neurons.size()},
                     {"connections", recogniser.connections.size()},
                     {"score", toJson(result)}};
  return {result, folder.finish(choice.device, options.seed, seconds, summary), choice.description};
}

InFolder<Transducer> transducerToFolder(const Recogniser& recogniser, const RecogniserOptions& options) {
  ResultFolder folder(options.folder.output, "transducer",
                      {"transducer.json", "transducer.dot", "transducer.fst.txt", "input.syms", "output.syms",
                       "transducer.svg", "network.svg", "raster.svg"},
                      options.folder.inputs);
  const DeviceChoice choice = recognisers::chooseHost(options.simulation);
  const Stopwatch watch;
  Transducer transducer = extractTransducer(recogniser, options.seed, options.simulation);
  const double seconds = watch.seconds();
  writeJson(toJson(transducer, recogniser.pattern), folder.draft("transducer.json"));
  writeGraphviz(transducer, folder.draft("transducer.dot"));
  writeOpenFst(transducer, folder.draft("transducer.fst.txt"), folder.draft("input.syms"), folder.draft("output.syms"));
  drawStates(transducer).save(folder.draft("transducer.svg"));
  drawNetwork(recogniser, transducer.alphabet).save(folder.draft("network.svg"));
  drawRaster(recogniser, transducer, options.seed).save(folder.draft("raster.svg"));
  const Json summary{{"states", transducer.states.size()},
                     {"equivalent", transducer.equivalent()},
                     {"counterexample", transducer.counterexample ? Json(transducer.counterexample->word) : Json()},
                     {"fidelity", transducer.fidelity},
                     {"state_fidelity", transducer.stateFidelity},
                     {"uses_letters", transducer.usesLetters}};
  return {std::move(transducer), folder.finish(choice.device, options.seed, seconds, summary), choice.description};
}

InFolder<Hearing> recogniseToFolder(const Recogniser& recogniser, std::string_view letters,
                                    const RecogniserOptions& options) {
  ResultFolder folder(options.folder.output, "recognise", {"answers.csv", "spikes.csv"}, options.folder.inputs);
  const Stopwatch watch;
  Hearing hearing = recognise(recogniser, letters, options.seed, options.simulation);
  const double seconds = watch.seconds();

  NumberTexts number;
  OutputFile answers(folder.draft("answers.csv"));
  answers.write("position,letter,time,fired,matches\n");
  for (std::size_t i = 0; i < hearing.windows.size(); ++i) {
    const Hearing::Window& window = hearing.windows[i];
    answers.write(fmt::format_int(i + 1).c_str(), ',', window.letter, ',', number(window.begin),
                  window.fired ? ",1" : ",0", window.matches ? ",1\n" : ",0\n");
  }
  answers.close();

  std::array<std::vector<std::string>, 2> endings;
  for (const char letter : recognisers::alphabetFor(recogniser.conditions.alphabet, recogniser.pattern)) {
    endings[0].push_back(fmt::format(",letters,{}\n", letter));
  }
  for (const std::string& name : recogniser.neurons) endings[1].push_back(fmt::format(",neurons,{}\n", csvCell(name)));
  OutputFile spikes(folder.draft("spikes.csv"));
  spikes.write("time,population,neuron\n");
  for (const Spike& spike : hearing.spikes) spikes.write(number(spike.time), endings[spike.population][spike.neuron]);
  spikes.close();

  const Json summary{
      {"letters", hearing.windows.size()},
      {"fired", std::ranges::count(hearing.windows, true, &Hearing::Window::fired)},
      {"matches", std::ranges::count(hearing.windows, true, &Hearing::Window::matches)},
      {"errors", std::ranges::count_if(hearing.windows, [](const auto& w) { return w.fired != w.matches; })}};
  const std::filesystem::path path = folder.finish(hearing.device, options.seed, seconds, summary);
  std::string device = hearing.deviceDescription;
  return {std::move(hearing), path, std::move(device)};
}

std::filesystem::path exportToFolder(const Recogniser& recogniser, std::string_view letters,
                                     const RecogniserOptions& options) {
  ResultFolder folder(options.folder.output, "export",
                      {"model.toml", "from_letters.csv", "from_neurons.csv", "signals.csv"}, options.folder.inputs);
  const DeviceChoice choice = recognisers::chooseHost(options.simulation);
  const Network network = toNetwork(recogniser, letters, options.seed);
  OutputFile model(folder.draft("model.toml"));
  model.write(fmt::format(
      "# A recogniser of {}, and {} letters for it to hear.\nformat = {}\ndt = {}\nduration = {}\nseed = {}\n",
      recogniser.pattern, letters.size(), kFormatVersion, network.dt, network.duration.value_or(0), network.seed));
  for (const Population& population : network.populations) writePopulation(model, population);

  const Population& channels = network.populations.front();
  const Population& neurons = network.populations.back();
  for (const Projection& projection : network.projections) {
    const Population& from = projection.from.names[0] == channels.name ? channels : neurons;
    const std::string name = fmt::format("from_{}.csv", from.name);
    model.write(
        fmt::format("\n[[projections]]\nfrom = \"{}\"\nto = \"{}\"\nfile = \"{}\"\n", from.name, neurons.name, name));
    const auto& rows = std::get<ConnectionTable>(projection.rule);
    OutputFile table(folder.draft(name));
    table.write("pre,post,weight,delay\n");
    for (std::size_t i = 0; i < rows.pre.size(); ++i) {
      table.write(fmt::format("{},{},{},{}\n", csvCell(from.names[rows.pre[i]]), csvCell(neurons.names[rows.post[i]]),
                              rows.weight[i], rows.delay[i]));
    }
    table.close();
  }

  model.write(fmt::format("\n[[stimuli]]\nto = \"{}\"\nfile = \"signals.csv\"\n", channels.name));
  model.close();
  const auto& signals = std::get<SpikeTimes>(network.stimuli[0].source);
  NumberTexts number;
  OutputFile table(folder.draft("signals.csv"));
  table.write("time,neuron\n");
  for (std::size_t i = 0; i < signals.times.size(); ++i) {
    table.write(number(signals.times[i]), ',', channels.names[signals.neurons[i]], '\n');
  }
  table.close();
  return folder.finish(choice.device, options.seed, 0,
                       {{"letters", letters.size()}, {"duration", network.duration.value_or(0)}});
}

}  // namespace ranvier
