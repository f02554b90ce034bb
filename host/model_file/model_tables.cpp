#include "model_file/model_tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "io/csv.hpp"
#include "io/table.hpp"
#include "io/text_file.hpp"
#include "ranvier/files.hpp"

namespace ranvier {
namespace {

using kernels::u32;

// A column of neurons, and perhaps one of their populations, as an earlier run's results have.
class NeuronColumn {
 public:
  NeuronColumn(Table& table, std::string_view heading, std::string_view populationHeading, const NeuronScope& scope)
      : table_(table),
        scope_(scope),
        directory_(scope.directory),
        populations_(scope.populations),
        column_(table.column(heading)),
        populationColumn_(table.findColumn(populationHeading)) {
    for (const u32 population : populations_) {
      firsts_.push_back(firsts_.back() + directory_.neuronsOf(population).size());
    }
  }

  // Whether the row is about one of the scope's populations.
  bool admitsRow() {
    if (!populationColumn_) return true;
    const std::string_view name = table_.text(*populationColumn_);
    const auto found =
        std::ranges::find(populations_, name, [&](u32 p) -> std::string_view { return directory_.nameOf(p); });
    member_ = static_cast<std::size_t>(found - populations_.begin());
    if (found != populations_.end()) return true;
    if (name == stranger_ || directory_.hasPopulation(name)) return false;
    stranger_ = name;
    strangerLine_ = table_.line();
    for (const u32 population : populations_) {
      if (lowered(stranger_) != lowered(directory_.nameOf(population))) continue;
      table_.fail(fmt::format("is {} the population {}? Spell them alike", inQuotes(name),
                              inQuotes(directory_.nameOf(population))));
    }
    return false;
  }

  // For when no row was admitted: that is no accident if the table is about other populations of this network.
  void refuseStrangers() const {
    if (strangerLine_ == 0) return;
    throw InputError(table_.file(), strangerLine_,
                     fmt::format("no row is about population {}, and the model has none called {}",
                                 inQuotes(directory_.nameOf(populations_[0])), inQuotes(stranger_)));
  }

  // In the scope's joined list.
  u32 index() {
    if (!populationColumn_ && populations_.size() > 1) return indexInAll();
    const u32 population = populations_[member_];
    std::optional<u32> found = directory_.findName(population, table_.text(column_));
    if (!found) found = directory_.find(population, table_.neuron(column_));
    if (!found) table_.fail(directory_.whyUnknown(population, table_.neuron(column_)));
    return firsts_[member_] + *found;
  }

 private:
  u32 indexInAll() {
    const std::string_view text = table_.text(column_);
    const std::optional<u32> named = atThisRow([&] { return scope_.findName(text); });
    if (named) return *named;
    const std::string_view digits = table_.neuron(column_);
    return atThisRow([&] { return scope_.index(digits); });
  }

  template <class Search>
  std::invoke_result_t<Search> atThisRow(Search search) const {
    try {
      return search();
    } catch (const InputError& error) {
      table_.fail(error.what());
    }
  }

  Table& table_;
  const NeuronScope& scope_;
  const Directory& directory_;
  const std::vector<u32>& populations_;
  std::size_t column_;
  std::optional<std::size_t> populationColumn_;
  std::vector<u32> firsts_{0};
  std::size_t member_ = 0;  // the row's population
  std::string stranger_;
  std::uint64_t strangerLine_ = 0;
};

// The pieces that are not empty, without blanks and quotes around them.
std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (std::size_t first = 0; first < text.size();) {
    const std::string_view piece = text.substr(first, text.find_first_of(separators, first) - first);
    const std::size_t begin = piece.find_first_not_of(" \"");
    if (begin != std::string_view::npos) {
      pieces.push_back(piece.substr(begin, piece.find_last_not_of(" \"") + 1 - begin));
    }
    first += piece.size() + 1;
  }
  return pieces;
}

// False if the file has no header that names one.
bool readColumnOfCells(const std::filesystem::path& file, std::vector<Neuron>& cells) {
  using Keys = std::vector<std::string>;
  for (const Keys& headings : {Keys{"rootid", "ptrootid", "bodyid"}, Keys{"name", "neuron", "id", "nodeid", "cell"}}) {
    Table table(file);
    if (!table.findHeader([&](std::span<const std::string> keys) {
          return std::ranges::find_first_of(keys, headings) != keys.end();
        }))
      continue;
    std::vector<std::size_t> columns;
    for (const std::string& heading : headings) {
      if (const auto column = table.findColumn(heading)) columns.push_back(*column);
    }
    if (columns.size() > 1) {
      table.fail(fmt::format("both {} and {} could hold the cells; keep one of these columns",
                             inQuotes(table.headings()[columns[0]]), inQuotes(table.headings()[columns[1]])));
    }
    while (table.next()) cells.emplace_back(std::string(table.neuron(columns[0])));
    return true;
  }
  return false;
}

// The results of several trials would otherwise be laid over each other.
class OneTrial {
 public:
  explicit OneTrial(Table& table) : table_(table), column_(table.findColumn("trial")) {}

  void checkRow() {
    if (!column_) return;
    if (first_.empty()) first_ = table_.text(*column_);
    if (table_.text(*column_) != first_) {
      table_.fail("this row is of another trial than the first; keep the rows of one");
    }
  }

 private:
  Table& table_;
  std::optional<std::size_t> column_;
  std::string first_;
};

}  // namespace

u32 NeuronScope::size() const {
  u32 all = 0;
  for (const u32 population : populations) all += directory.neuronsOf(population).size();
  return all;
}

bool NeuronScope::takesIndices() const {
  return std::ranges::all_of(populations, [&](u32 population) { return directory.takesIndices(population); });
}

std::optional<u32> NeuronScope::findName(std::string_view name) const {
  std::optional<u32> found;
  for (u32 first = 0; const u32 population : populations) {
    const std::optional<u32> own = directory.findName(population, name);
    if (own && found) throw InputError(fmt::format("two of the populations have a neuron {}", inQuotes(name)));
    if (own) found = first + *own;
    first += directory.neuronsOf(population).size();
  }
  return found;
}

u32 NeuronScope::index(std::string_view nameOrIndex) const {
  if (const std::optional<u32> named = findName(nameOrIndex)) return *named;
  const std::optional<kernels::u64> number = parseIndex(nameOrIndex);
  if (number && *number < size() && takesIndices()) return static_cast<u32>(*number);
  if (populations.size() == 1) throw InputError(directory.whyUnknown(populations[0], nameOrIndex));
  throw InputError(fmt::format("{} is none of the {} neurons of the populations", inQuotes(nameOrIndex), size()));
}

ConnectionTable readConnections(const std::filesystem::path& file, const NeuronScope& from, const NeuronScope& to,
                                ConnectionColumns columns) {
  Table table(file);
  if (columns == ConnectionColumns::kDynamic) {
    table.requireHeader({"pre", "post", "delay", "weight"});
  } else {
    table.requireHeader({"pre", "post"});
  }
  NeuronColumn pre(table, "pre", "from", from);
  NeuronColumn post(table, "post", "to", to);
  const auto weight = columns == ConnectionColumns::kPairs ? std::nullopt : table.findColumn("weight");
  const auto delay = columns == ConnectionColumns::kPairs ? std::nullopt : table.findColumn("delay");

  ConnectionTable connections{.origin = {table.file()}};
  OneTrial trial(table);
  while (table.next()) {
    trial.checkRow();
    if (!pre.admitsRow() || !post.admitsRow()) continue;
    connections.pre.push_back(pre.index());
    connections.post.push_back(post.index());
    if (weight) connections.weight.push_back(table.number(*weight));
    if (delay) connections.delay.push_back(table.number(*delay));
    connections.origin.rowLines.push_back(table.line());
  }
  if (connections.pre.empty()) {
    pre.refuseStrangers();
    post.refuseStrangers();
  }
  return connections;
}

SpikeTimes readSpikeTimes(const std::filesystem::path& file, const NeuronScope& to) {
  Table table(file);
  table.requireHeader({"time", "neuron"});
  const std::size_t time = table.column("time");
  NeuronColumn neuron(table, "neuron", "population", to);
  SpikeTimes spikes{.origin = {table.file()}};
  OneTrial trial(table);
  while (table.next()) {
    trial.checkRow();
    if (!neuron.admitsRow()) continue;
    spikes.times.push_back(table.number(time));
    spikes.neurons.push_back(neuron.index());
    spikes.origin.rowLines.push_back(table.line());
  }
  if (spikes.times.empty()) neuron.refuseStrangers();
  return spikes;
}

Series readSeries(const std::filesystem::path& file, std::string_view heading) {
  Table table(file);
  table.requireHeader({"time", heading});
  const std::size_t time = table.column("time");
  const std::size_t value = table.column(heading);
  Series series{.origin = {table.file()}};
  while (table.next()) {
    series.times.push_back(table.number(time));
    series.values.push_back(table.number(value));
    series.origin.rowLines.push_back(table.line());
  }
  return series;
}

void readNames(const std::filesystem::path& file, Population& population) {
  Table table(file);
  table.requireHeader({"name"});
  const std::size_t nameColumn = table.column("name");
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < table.columnCount(); ++column) {
    if (column == nameColumn || table.headings()[column].empty()) continue;
    columns.push_back(column);
    population.annotations.push_back({std::string(withoutFormulaGuard(table.headings()[column]))});
  }
  NameIndex names;
  while (table.next()) {
    const std::string_view name = table.neuron(nameColumn);
    if (!names.add(name).second) table.fail("an earlier row has the name " + inQuotes(name));
    for (std::size_t i = 0; i < columns.size(); ++i) {
      population.annotations[i].values.emplace_back(withoutFormulaGuard(table.cell(columns[i])));
    }
  }
  if (names.names().empty()) table.fail("there are no names");
  population.names = names.names();
}

std::vector<Neuron> readCells(const std::filesystem::path& file) {
  std::vector<Neuron> cells;
  std::error_code absent;
  // A pipe can be read only once.
  if (!std::filesystem::is_regular_file(file, absent) || !readColumnOfCells(file, cells)) {
    const std::string text = readText(file);
    for (const std::string_view line : split(text, "\r\n")) {
      for (const std::string_view cell : split(line.starts_with("# ") ? "" : line, ",;\t")) {
        cells.emplace_back(std::string(withoutFormulaGuard(cell)));
      }
    }
  }
  if (cells.empty()) throw InputError(file.string(), 0, "lists no cells");
  return cells;
}

}  // namespace ranvier
