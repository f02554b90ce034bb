#include "ranvier/import.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "import/model_writer.hpp"
#include "import/presets.hpp"
#include "import/readers.hpp"
#include "ranvier/bench.hpp"

namespace ranvier {
namespace {

namespace fs = std::filesystem;

void checkOptions(const ImportOptions& options) {
  const Origin nowhere;
  for (const auto& [name, value] : {std::pair("dt", options.dt), {"speed", options.speed}, {"delay", options.delay}}) {
    if (value) Place(nowhere, "the import").at(name).positive(*value);
  }
  const int sources =
      (options.delay ? 1 : 0) + (options.delayColumn.empty() ? 0 : 1) + (options.lengthColumn.empty() ? 0 : 1);
  if (sources > 1) throw InputError("--delay, --delay-column and --length-column exclude each other");
  if (!options.nodeId.empty() && options.nodes.empty()) throw InputError("--node-id needs --nodes");
}

// Such as "worm" for worm.csv.gz, or for worm/config.json.
std::string labelOf(const fs::path& file) {
  fs::path path = fs::absolute(file).lexically_normal();
  if (!path.has_filename() || path.filename() == "config.json") path = path.parent_path();
  for (const char* ending : {".gz", ".bz2", ".xz", ".zst"}) {
    if (path.extension() == ending) path.replace_extension();
  }
  return path.stem().string();
}

// Model files need not end in .toml. A pipe is taken for one, since it can be read only once.
bool isConnectome(const fs::path& file) {
  std::error_code absent;
  if (file.extension() == ".toml") return false;
  if (!fs::exists(file, absent)) return file.has_extension();
  if (!fs::is_regular_file(file, absent)) return fs::is_directory(file, absent);
  return InputStream({file}).peek().find("[populations") == std::string_view::npos;
}

}  // namespace

Connectome readConnectome(const fs::path& file, const ImportOptions& options) {
  checkOptions(options);
  Connectome connectome = import::readAnyFormat(file, options);
  import::countPairs(connectome);
  std::vector<std::string>& inputs = connectome.network.files;
  inputs.push_back(file.string());
  inputs.insert(inputs.end(), options.nodes.begin(), options.nodes.end());
  return connectome;
}

ImportReport importConnectome(const fs::path& file, const ImportOptions& options) {
  // Checked before the work too, since a large file takes a while.
  const ResultFolder early(options.output, "", {"model.toml"}, {file});
  Connectome connectome = readConnectome(file, options);
  const Network& network = connectome.network;
  ImportReport& report = connectome.report;
  const import::ModelWriter writer(connectome, options.csv);
  ResultFolder folder(options.output, labelOf(file), writer.fileNames(), {network.files.begin(), network.files.end()});
  writer.write(folder);
  report.folder = folder.finish(report.device, options.seed, report.runSeconds,
                                {{"source_format", report.format},
                                 {"neurons", report.neurons},
                                 {"rows", report.rows},
                                 {"pairs", report.pairs},
                                 {"weight_sum", report.weightSum},
                                 {"most_targets", report.mostTargets},
                                 {"weight_scale", network.projections.empty() ? 1 : network.projections[0].weightScale},
                                 {"delays_raised", report.raisedDelays},
                                 {"inputs_skipped", report.skippedInputs},
                                 {"assumptions", report.assumptions}});
  return std::move(report);
}

Benchmark readBenchmark(const std::string& name, const ImportOptions& options) {
  if (std::ranges::count(workloadNames(), name) > 0 || !isConnectome(name)) return {readWorkload(name)};
  Connectome connectome = readConnectome(name, options);
  Network& network = connectome.network;
  network.origin.file = labelOf(name) + ".toml";
  if (connectome.report.drive.empty()) connectome.report.drive = import::stimulateSome(network);
  return {std::move(network), std::move(connectome.report.drive)};
}

}  // namespace ranvier
