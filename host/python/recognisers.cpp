// Recognisers, their scores and their transducers pass to and from Python as the JSON of their files.
#include <fmt/format.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <future>
#include <mutex>
#include <nlohmann/json.hpp>

#include "evolve/files/recogniser_file.hpp"
#include "evolve/files/transducer_files.hpp"
#include "python/keywords.hpp"
#include "python/network.hpp"
#include "python/results.hpp"
#include "python/watch.hpp"
#include "ranvier/recogniser_files.hpp"

namespace ranvier::python {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

Recogniser parse(const std::string& text) { return recogniserFrom(nlohmann::json::parse(text)); }
std::string print(const Recogniser& recogniser) { return toJson(recogniser).dump(); }

RecogniserOptions optionsOf(const Keywords& keywords) {
  RecogniserOptions options{.simulation = keywords.hardware(), .folder = {keywords.output()}};
  keywords.readSeed(options.seed);
  return options;
}

EvolveOptions evolveOptions(const Keywords& keywords) {
  EvolveOptions options{.patterns = keywords->texts("pattern"),
                        .conditions = conditionsFrom(nlohmann::json::parse(keywords->text("conditions"))),
                        .simulation = keywords.hardware(),
                        .checkpoint = keywords.checkpoint()};
  keywords.readSeed(options.seed);
  keywords.readCount("runs", options.runs);
  keywords.readCount("neurons", options.interneurons);
  keywords->read("max_delay", options.longestDelay, &Section::number);
  keywords->read("max_steps", options.mostSteps, &Section::number);
  keywords->read("prune", options.prune, &Section::flag);
  if (keywords->has("extend")) options.extend = parse(keywords->text("extend"));
  return options;
}

// The search reports from any of its threads, but only the caller's can see Ctrl-C. So that one is kept free.
Evolution evolveWatched(EvolveOptions options, const OutputOptions& output, Watch& watch) {
  std::mutex mutex;
  EvolveProgress latest;
  std::atomic<bool> proceeds = true;
  options.progress = [&](const EvolveProgress& now) {
    const std::scoped_lock lock(mutex);
    latest = now;
    return proceeds.load();
  };
  std::future<Evolution> search = std::async(std::launch::async, [&] {
    return output.folder.empty() ? evolve(options) : evolveToFolder(options, {output}).result;
  });
  while (search.wait_for(Watch::kInterval) != std::future_status::ready) {
    const EvolveProgress now = [&] {
      const std::scoped_lock lock(mutex);
      return latest;
    }();
    proceeds = watch.proceed(now.finished / std::max<double>(now.runs, 1),
                             fmt::format("{} perfect; {}", now.perfect, now.activity));
  }
  return search.get();
}

Json describe(const Score& score) {
  Json described = toJson(score);
  described["precision"] = score.precision();
  described["recall"] = score.recall();
  return described;
}

Json describe(const EvolvedRun& run, bool isChampion) {
  Json described{{"recogniser", toJson(run.best)},    {"outcome", toString(run.outcome)}, {"champion", isChampion},
                 {"network_steps", run.networkSteps}, {"scores", Json::array()},          {"history", Json::array()}};
  for (const Score& score : run.scores) described["scores"].push_back(describe(score));
  for (const Generation& g : run.history) {
    described["history"].push_back(
        {g.attempt, toString(g.phase), g.interneurons, g.connections, g.letters, g.errors, g.cost, g.networkSteps});
  }
  return described;
}

std::string runEvolution(const nb::dict& given, nb::handle progress) {
  const Keywords keywords(given, "evolve");
  const EvolveOptions options = evolveOptions(keywords);
  Watch watch(progress);
  Evolution evolution;
  watch.during([&] { evolution = evolveWatched(options, keywords.output(), watch); });
  Json result{{"device", toString(evolution.device)}, {"seconds", evolution.seconds}};
  for (const std::vector<EvolvedRun>& runs : evolution.runs) {
    const EvolvedRun& champion = championOf(runs);
    for (const EvolvedRun& run : runs) result["runs"].push_back(describe(run, &run == &champion));
  }
  return result.dump();
}

std::string scoreOf(const std::string& text, const nb::dict& given) {
  const Keywords keywords(given, "score");
  const RecogniserOptions options = optionsOf(keywords);
  const TestStream stream{keywords->flag("hard"), keywords->number("noise"), keywords->whole("letters", UINT32_MAX)};
  return describe(unlocked([&] { return score(parse(text), stream, options.seed, options.simulation); })).dump();
}

nb::tuple transducerOf(const std::string& text, const nb::dict& given) {
  const RecogniserOptions options = optionsOf(Keywords(given, "transducer"));
  const Recogniser recogniser = parse(text);
  const Transducer transducer = unlocked([&] {
    return options.folder.output.folder.empty() ? extractTransducer(recogniser, options.seed, options.simulation)
                                                : transducerToFolder(recogniser, options).result;
  });
  return nb::make_tuple(toJson(transducer, recogniser.pattern).dump(), drawStates(transducer).document());
}

nb::tuple hear(const std::string& text, const std::string& letters, const nb::dict& given) {
  const RecogniserOptions options = optionsOf(Keywords(given, "recognise"));
  const Recogniser recogniser = parse(text);
  const std::string stream = parseLetters(letters, recogniser.conditions.alphabet, "letters");
  Hearing hearing = unlocked([&] { return recognise(recogniser, stream, options.seed, options.simulation); });
  nb::list windows;
  for (const Hearing::Window& window : hearing.windows) {
    windows.append(nb::make_tuple(window.begin, window.fired, window.matches));
  }
  return nb::make_tuple(stream, windows, SpikeList{std::move(hearing.spikes), 0, hearing.windows.back().end});
}

SharedNetwork networkOf(const std::string& text, const std::string& letters, const nb::dict& given) {
  const Recogniser recogniser = parse(text);
  return SharedNetwork(toNetwork(recogniser, parseLetters(letters, recogniser.conditions.alphabet, "letters"),
                                 optionsOf(Keywords(given, "to_network")).seed));
}

std::string uniteAll(const std::vector<std::string>& texts) {
  std::vector<Recogniser> parts(texts.size());
  std::ranges::transform(texts, parts.begin(), parse);
  return print(unite(parts));
}

}  // namespace

void bindRecognisers(nb::module_& module) {
  module.def("complete_recogniser", [](const std::string& text) { return print(parse(text)); });
  module.def("read_recogniser", [](const fs::path& file) { return print(readRecogniser(file)); });
  module.def("write_recogniser",
             [](const std::string& text, const fs::path& file) { writeRecogniser(parse(text), file); });
  module.def("draw_recogniser", [](const std::string& text) {
    const Recogniser recogniser = parse(text);
    return drawNetwork(recogniser, recogniser.conditions.alphabet).document();
  });
  module.def("compose", [](const std::string& expression, const std::string& conditions) {
    return print(compileExpression(expression, conditionsFrom(nlohmann::json::parse(conditions))));
  });
  module.def("unite", uniteAll);
  module.def("evolve", runEvolution);
  module.def("score", scoreOf);
  module.def("transducer", transducerOf);
  module.def("recognise", hear);
  module.def("recogniser_network", networkOf);
}

}  // namespace ranvier::python
