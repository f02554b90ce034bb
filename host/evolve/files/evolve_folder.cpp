#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/output_file.hpp"
#include "checkpoint/checkpoint_file.hpp"
#include "evolve/files/recogniser_file.hpp"
#include "io/csv.hpp"
#include "io/result_folder.hpp"
#include "ranvier/recogniser_files.hpp"

namespace ranvier {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

std::string runFile(std::size_t number) { return fmt::format("runs/{}.json", number); }
std::string championFile(std::size_t pattern) { return fmt::format("champions/{}.json", pattern); }

// With the numbered files of an earlier, larger batch, which would pass for this one's.
std::vector<std::string> namesFor(const EvolveOptions& options, const fs::path& folder) {
  std::vector<std::string> names{"best.json", "runs.csv", "history.csv"};
  const auto addNumbered = [&](auto name, std::size_t count) {
    std::error_code absent;
    for (std::size_t i = 0; i < count || (!folder.empty() && fs::exists(folder / name(i), absent)); ++i) {
      names.push_back(name(i));
    }
  };
  addNumbered(runFile, options.patterns.size() * options.runs);
  addNumbered(championFile, options.patterns.size() > 1 ? options.patterns.size() : 0);
  return names;
}

class Writer {
 public:
  Writer(const EvolveOptions& options, const Destination& where)
      : options_(options),
        folder_(outputFor(where.output, options.simulation), "evolve", namesFor(options, where.output.folder),
                where.inputs, options.checkpoint),
        best_(folder_.draft("best.json")) {}

  CheckpointOptions checkpoints() { return folder_.checkpoints(); }

  fs::path write(const Evolution& evolution) {
    if (evolution.interrupted || isResumable(options_.checkpoint)) folder_.keepForResuming();
    OutputFile runs(folder_.draft("runs.csv"));
    OutputFile history(folder_.draft("history.csv"));
    runs.write("run,pattern,outcome,neurons,connections,network_steps,precision,recall\n");
    history.write("run,generation,attempt,phase,interneurons,connections,letters,errors,cost,network_steps\n");
    Json summary{{"device_description", evolution.deviceDescription},
                 {"runs", 0},
                 {"perfect", 0},
                 {"network_steps", 0},
                 {"interrupted", evolution.interrupted},
                 {"patterns", Json::array()}};
    std::size_t number = 0;
    for (const std::vector<EvolvedRun>& ofPattern : evolution.runs) {
      const std::size_t index = summary["patterns"].size();
      std::uint64_t steps = 0;
      for (const EvolvedRun& run : ofPattern) {
        runs.write(fmt::format("{},{},{},{},{},{},{},{}\n", number, csvCell(run.best.pattern), toString(run.outcome),
                               run.best.neurons.size(), run.best.connections.size(), run.networkSteps,
                               run.scores.at(0).precision(), run.scores.at(0).recall()));
        writeHistory(history, number, run);
        writeRun(run, draftInFolder(runFile(number++)));
        steps += run.networkSteps;
      }
      const Json totals{{"pattern", options_.patterns[index]},
                        {"runs", ofPattern.size()},
                        {"perfect", std::ranges::count(ofPattern, EvolvedRun::Outcome::kPerfect, &EvolvedRun::outcome)},
                        {"network_steps", steps}};
      for (const char* key : {"runs", "perfect", "network_steps"}) {
        summary[key] = summary[key].get<std::uint64_t>() + totals[key].get<std::uint64_t>();
      }
      summary["patterns"].push_back(totals);
      if (ofPattern.empty()) continue;
      if (index == 0) writeRun(championOf(ofPattern), best_);
      if (evolution.runs.size() > 1) writeRun(championOf(ofPattern), draftInFolder(championFile(index)));
    }
    runs.close();
    history.close();
    return folder_.finish(evolution.device, options_.seed, evolution.seconds, summary);
  }

 private:
  fs::path draftInFolder(const std::string& name) {
    fs::path path = folder_.draft(name);
    fs::create_directories(path.parent_path());
    return path;
  }

  static void writeHistory(OutputFile& file, std::size_t number, const EvolvedRun& run) {
    for (std::size_t i = 0; i < run.history.size(); ++i) {
      const Generation& g = run.history[i];
      file.write(fmt::format("{},{},{},{},{},{},{},{},{},{}\n", number, i, g.attempt, toString(g.phase), g.interneurons,
                             g.connections, g.letters, g.errors, g.cost, g.networkSteps));
    }
  }

  void writeRun(const EvolvedRun& run, const fs::path& file) const {
    Json record{{"outcome", toString(run.outcome)}, {"seed", options_.seed}, {"network_steps", run.networkSteps}};
    for (const Score& score : run.scores) record["scores"].push_back(toJson(score));
    writeRecogniser(run.best, record, file);
  }

  const EvolveOptions& options_;
  ResultFolder folder_;
  fs::path best_;  // drafted at once, so that a folder that cannot be made is found before the search
};

}  // namespace

InFolder<Evolution> evolveToFolder(const EvolveOptions& options, const Destination& folder) {
  return Peers(options.simulation.ranks).makeTogether([&]() -> InFolder<Evolution> {
    EvolveOptions own = options;
    own.checkpoint = {};
    check(own);
    Writer writer(options, folder);
    own.checkpoint = writer.checkpoints();
    Evolution evolution = evolve(own);
    fs::path path = writer.write(evolution);
    std::string device = evolution.deviceDescription;
    return {std::move(evolution), std::move(path), std::move(device)};
  });
}

}  // namespace ranvier
