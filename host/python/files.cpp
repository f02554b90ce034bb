// Networks from files, and runs into folders.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "base/options.hpp"
#include "network/directory.hpp"
#include "python/keywords.hpp"
#include "python/network.hpp"
#include "python/watch.hpp"
#include "ranvier/bench.hpp"

namespace ranvier::python {
namespace {

namespace fs = std::filesystem;
using SweptKeys = std::vector<std::pair<std::string, std::vector<std::string>>>;

Sweep sweepOf(const fs::path& file, const SweptKeys& given) {
  std::vector<SweptKey> keys;
  for (const auto& [key, values] : given) keys.push_back({key, values});
  return readSweep(file, keys);
}

SharedNetwork load(const fs::path& file, const SweptKeys& overrides) {
  return SharedNetwork(unlocked([&] { return sweepOf(file, overrides).network(0); }));
}

SharedNetwork workload(const std::string& name, const nb::dict& given) {
  const Keywords keywords(given, "the workload");
  Network network = readWorkload(name);
  if (keywords->has("size")) resize(network, static_cast<std::uint32_t>(keywords->whole("size", kMostNeurons)));
  return SharedNetwork(std::move(network));
}

ImportOptions importOptions(const Keywords& keywords) {
  ImportOptions options{.simulation = keywords.hardware(), .output = keywords.output()};
  keywords.readSeed(options.seed);
  for (const auto& [key, column] : {std::pair("pre", &options.pre),
                                    {"post", &options.post},
                                    {"weight", &options.weight},
                                    {"node_id", &options.nodeId},
                                    {"transmitter", &options.transmitter},
                                    {"delay_column", &options.delayColumn},
                                    {"length_column", &options.lengthColumn}}) {
    keywords->read(key, *column, &Section::text);
  }
  keywords.readChoice("format", options.format, kFormatNames);
  keywords.readChoice("rows", options.rows, kRowsNames);
  keywords.readChoice("gap_junctions", options.gapJunctions, kGapJunctionNames);
  keywords.readChoice("preset", options.preset, kPresetNames);
  keywords->read("inhibitory", options.inhibitory, &Section::texts);
  keywords->read("speed", options.speed, &Section::number);
  keywords->read("delay", options.delay, &Section::number);
  keywords->read("dt", options.dt, &Section::number);
  if (keywords->has("nodes")) {
    for (const std::string& file : keywords->texts("nodes")) options.nodes.emplace_back(file);
  }
  return options;
}

nb::dict importFile(const fs::path& file, const nb::dict& given) {
  const ImportOptions options = importOptions(Keywords(given, "import_connectome"));
  auto [network, report] = unlocked([&] {
    if (options.output.folder.empty()) return readConnectome(file, options);
    ImportReport written = importConnectome(file, options);
    return Connectome{readModel(written.folder / "model.toml"), std::move(written)};
  });
  nb::dict values;
  values["network"] = SharedNetwork(std::move(network));
  values["source_format"] = report.format;
  values["neurons"] = report.neurons;
  values["rows"] = report.rows;
  values["pairs"] = report.pairs;
  values["weight_sum"] = report.weightSum;
  values["most_targets"] = report.mostTargets;
  values["delays_raised"] = report.raisedDelays;
  values["assumptions"] = report.assumptions;
  return values;
}

fs::path runInto(const auto& model, const nb::dict& given, nb::handle progress) {
  const Keywords keywords(given, "run_to_folder");
  Watch watch(progress);
  const RunOptions options{keywords.hardware(), keywords.output(), [&](double share) { return watch.proceed(share); },
                           keywords.checkpoint()};
  RunReport report;
  watch.during([&] { report = runToFolder(model, options); });
  if (!report.stopped.empty()) {
    throw SimulationError(report.stopped + ". What was recorded until then is in " + report.folder.string());
  }
  return report.folder;
}

}  // namespace

void bindFiles(nb::module_& module) {
  module.def("load", load);
  module.def("workload", workload);
  module.def("workload_names", workloadNames);
  module.def("import_file", importFile);
  module.def("run_network", [](const SharedNetwork& network, const nb::dict& given, nb::handle progress) {
    return runInto(*network.snapshot(), given, progress);
  });
  module.def("run_sweep", [](const fs::path& file, const SweptKeys& keys, const nb::dict& given, nb::handle progress) {
    return runInto(sweepOf(file, keys), given, progress);
  });
}

}  // namespace ranvier::python
