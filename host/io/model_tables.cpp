#include "io/model_tables.hpp"

#include <fmt/format.h>

#include "io/table.hpp"

namespace ranvier {
namespace {

using kernels::u32;

u32 neuronIn(Table& table, std::size_t column, const NeuronScope& scope) {
  const Directory& directory = scope.directory;
  const std::string_view text = table.neuron(column);
  if (scope.populations.size() == 1) {
    const std::optional<u32> found = directory.find(scope.populations[0], text);
    if (!found) table.fail(directory.whyUnknown(scope.populations[0], text));
    return *found;
  }

  std::optional<u32> found;
  bool takesIndices = true;
  u32 size = 0;
  for (const u32 population : scope.populations) {
    if (const std::optional<u32> own = directory.findName(population, text)) {
      if (found) table.fail(fmt::format("two of the populations have a neuron {}", inQuotes(text)));
      found = size + *own;
    }
    takesIndices = takesIndices && directory.takesIndices(population);
    size += directory.neuronsOf(population).size();
  }
  if (found) return *found;
  const std::optional<kernels::u64> index = takesIndices ? parseIndex(text) : std::nullopt;
  if (!index || *index >= size) {
    table.fail(fmt::format("{} is none of the {} neurons of the populations", inQuotes(text), size));
  }
  return static_cast<u32>(*index);
}

// Picks one population's rows out of an earlier run's results.
class PopulationFilter {
 public:
  PopulationFilter(const Table& table, std::string_view heading, const NeuronScope& scope)
      : column_(table.findColumn(heading)), name_(scope.directory.nameOf(scope.populations[0])) {}

  bool admits(const Table& table) const { return !column_ || table.text(*column_) == name_; }

 private:
  std::optional<std::size_t> column_;
  const std::string& name_;
};

}  // namespace

ConnectionTable readConnections(const std::filesystem::path& file, const NeuronScope& from, const NeuronScope& to,
                                ConnectionColumns columns) {
  Table table(file);
  const bool dynamic = columns == ConnectionColumns::kDynamic;
  if (dynamic) {
    table.requireHeader({"pre", "post", "delay", "weight"});
  } else {
    table.requireHeader({"pre", "post"});
  }
  const std::size_t pre = table.column("pre");
  const std::size_t post = table.column("post");
  const auto weight = columns == ConnectionColumns::kPairs ? std::nullopt : table.findColumn("weight");
  const auto delay = columns == ConnectionColumns::kPairs ? std::nullopt : table.findColumn("delay");
  const PopulationFilter sources(table, "from", from);
  const PopulationFilter targets(table, "to", to);
  const bool filters = from.populations.size() == 1 && to.populations.size() == 1;

  ConnectionTable connections{.origin = {table.file()}};
  bool anyRow = false;
  while (table.next()) {
    anyRow = true;
    if (filters && !(sources.admits(table) && targets.admits(table))) continue;
    connections.pre.push_back(neuronIn(table, pre, from));
    connections.post.push_back(neuronIn(table, post, to));
    if (weight) connections.weight.push_back(table.number(*weight));
    if (delay) connections.delay.push_back(table.number(*delay));
    connections.origin.rowLines.push_back(table.line());
  }
  // An earlier run may have learnt nothing on this pathway.
  if (anyRow && connections.pre.empty() && !dynamic) {
    table.fail("no row has these populations in its columns from and to");
  }
  return connections;
}

SpikeTimes readSpikeTimes(const std::filesystem::path& file, const NeuronScope& to) {
  Table table(file);
  table.requireHeader({"time", "neuron"});
  const std::size_t time = table.column("time");
  const std::size_t neuron = table.column("neuron");
  const PopulationFilter filter(table, "population", to);
  SpikeTimes spikes{.origin = {table.file()}};
  bool anyRow = false;
  while (table.next()) {
    anyRow = true;
    if (!filter.admits(table)) continue;
    spikes.times.push_back(table.number(time));
    spikes.neurons.push_back(neuronIn(table, neuron, to));
    spikes.origin.rowLines.push_back(table.line());
  }
  if (anyRow && spikes.times.empty()) {
    table.fail(fmt::format("no row has {} in its column population", inQuotes(to.directory.nameOf(to.populations[0]))));
  }
  return spikes;
}

std::vector<std::string> readNames(const std::filesystem::path& file) {
  Table table(file);
  table.requireHeader({"name"});
  const std::size_t column = table.column("name");
  NameIndex names;
  while (table.next()) {
    const std::string_view name = table.neuron(column);
    if (!names.add(name).second) table.fail("an earlier row has the name " + inQuotes(name));
  }
  if (names.names().empty()) table.fail("there are no names");
  return names.names();
}

}  // namespace ranvier
