#include "import/sonata/circuit.hpp"

#include <fmt/format.h>

#include <numeric>

#include "base/text.hpp"
#include "import/presets.hpp"
#include "import/readers.hpp"

namespace ranvier::import {
namespace sonata {

Circuit::Circuit(Config config, const ImportOptions& options) : config_(std::move(config)), options_(options) {
  use(config_.file());
}

std::filesystem::path Circuit::use(std::filesystem::path file) {
  connectome.network.files.push_back(file.string());
  return file;
}

std::map<std::uint64_t, Attributes> Circuit::readTypes(const Json& entry, const std::string& kind,
                                                       const std::string& population) {
  std::map<std::uint64_t, Attributes> types;
  const std::string key = kind + "_types_file";
  if (!entry.contains(key) || entry.at(key).is_null()) return types;
  Table table(use(config_.path(entry, key)));
  table.requireHeader({kind + "typeid"});
  const std::size_t idColumn = table.column(kind + "_type_id");
  const Column populationColumn = table.findColumn("population");
  while (table.next()) {
    requireUtf8(table, table.row().text());
    if (populationColumn && table.cell(*populationColumn) != population) continue;
    const std::optional<std::uint64_t> id = parseIndex(table.neuron(idColumn));
    if (!id) table.fail(inQuotes(table.cell(idColumn)) + " is no id of a type");
    if (types.contains(*id)) table.fail("an earlier row is about this type too");
    if (table.row().width() < table.columnCount()) table.fail("this row has fewer cells than the header");
    Attributes& attributes = types[*id];
    for (std::size_t column = 0; column < table.columnCount(); ++column) {
      const std::string_view cell = table.cell(column);
      const bool absent = cell.empty() || cell == "NULL" || cell == "NONE" || cell == "None";
      if (!absent && column != populationColumn) attributes.emplace(table.headings()[column], cell);
    }
  }
  return types;
}

const Json& Circuit::parameters(const std::string& folder, std::string_view name) {
  const auto [known, isNew] = parameters_.try_emplace({folder, std::string(name)}, Json::object());
  if (isNew && !name.empty()) {
    known->second = readJson(use(config_.path(config_.at(config_.root(), "components"), folder) / name));
  }
  return known->second;
}

Membership::Membership(const Hdf5Node& population, const std::string& kind, std::uint64_t first, std::uint64_t count)
    : types(population.at(kind + "_type_id").ids(first, count)), groups(count), indices(count) {
  std::iota(indices.begin(), indices.end(), first);
  if (population.has(kind + "_group_id")) groups = population.at(kind + "_group_id").ids(first, count);
  if (population.has(kind + "_group_index")) indices = population.at(kind + "_group_index").ids(first, count);
}

}  // namespace sonata

Connectome readSonata(const std::filesystem::path& configuration, const ImportOptions& options) {
  using sonata::Config;
  const Config top(configuration);
  const auto linked = [](const Config& from, const std::string& key) {
    return from.root().contains(key) ? Config(from.path(from.root(), key), &from) : from;
  };
  const Config simulation = linked(top, "simulation");
  // A simulation that names no circuit has the one beside it.
  const std::filesystem::path beside = configuration.parent_path() / "circuit_config.json";
  std::error_code absent;
  const bool takesBeside = top.root().contains("run") && !top.root().contains("network") &&
                           !top.root().contains("networks") && std::filesystem::exists(beside, absent);
  const Config config =
      takesBeside ? Config(beside, &top) : linked(top.root().contains("network") ? top : simulation, "network");
  if (!config.root().contains("networks")) {
    config.fail(R"(is not a SONATA configuration: it has no "networks" or "network")");
  }

  sonata::Circuit circuit(config, options);
  circuit.use(simulation.file());
  Network& network = circuit.connectome.network;
  const sonata::Json run = simulation.root().value("run", sonata::Json::object());
  const Origin origin{simulation.file().string()};
  const auto setting = [&](const std::string& key, double usual) {
    return run.contains(key) ? Place(origin, "").at(key).positive(simulation.number(run, key)) : usual;
  };
  if (run.contains("tstart") && simulation.number(run, "tstart") != 0) simulation.fail("\"tstart\" must be 0");
  network.dt = options.dt.value_or(setting("dt", kUsualDt));
  network.duration = setting("tstop", kUsualDuration);
  network.seed = options.seed;
  circuit.connectome.report.format = "SONATA";
  circuit.say(
      fmt::format("This is a SONATA network. It runs for {} ms in steps of {} ms.", *network.duration, network.dt));

  if (takesBeside) circuit.say("The file names no circuit, so that is circuit_config.json beside it.");
  const sonata::Json& networks = config.at(config.root(), "networks");
  for (const sonata::Json& entry : config.at(networks, "nodes")) {
    if (sonata::isEnabled(entry)) circuit.readNodes(entry);
  }
  if (network.populations.empty()) config.fail("the network has no nodes");
  for (const sonata::Json& entry : networks.value("edges", sonata::Json::array())) {
    if (sonata::isEnabled(entry)) circuit.readEdges(entry);
  }
  circuit.finishEdges();
  circuit.readInputs(simulation);
  return std::move(circuit.connectome);
}

}  // namespace ranvier::import
