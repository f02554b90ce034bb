#include "import/graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "import/presets.hpp"
#include "io/csv.hpp"

namespace ranvier::import {
namespace {

using kernels::u32;
using Preset = ImportOptions::Preset;

// pandas leaves the column of its index unnamed, which ranks between these two.
const Keys kIdKeys{"rootid",   "ptrootid", "bodyid",     "idbodyid", "bodyidlong", "nodeid",
                   "neuronid", "cellid",   "skeletonid", "skid",     "id"};
const Keys kNameKeys{"name", "neuron", "cell", "node", "label", "region"};

std::size_t findIdColumn(Table& table, const std::string& given) {
  for (const std::size_t leastColumns : {2, 1}) {
    const bool found = table.findHeader([&](std::span<const std::string> keys) {
      if (keys.size() < leastColumns) return false;
      if (!given.empty()) return hasAny(keys, {columnKey(given)});
      return hasAny(keys, kIdKeys) || hasAny(keys, kNameKeys) ||
             (keys.size() > 1 && keys[0].empty() && !keys[1].empty());
    });
    if (!found) continue;
    if (!given.empty()) return table.column(given);
    if (const Column id = findFirst(table, kIdKeys)) return *id;
    const Column name = findFirst(table, kNameKeys);
    if (!table.headings()[0].empty() || !name) return name.value_or(0);
    if (table.next() && table.cell(0) == "0" && table.holdsNumber(*name) && table.cell(*name) != "0") {
      table.fail(fmt::format("does column 1 or {} name the cells? Say so with --node-id, or remove one",
                             inQuotes(table.headings()[*name])));
    }
    table.rewind();
    return 0;
  }
  throw InputError(table.file(), 1,
                   given.empty() ? "cannot tell which column names the cells; say so with --node-id, under a header"
                                 : "there is no header with a column " + inQuotes(given));
}

// Past 2^53 a double rounds whole numbers, as a spreadsheet does past 15 digits. Few true ids look so by chance.
void refuseRoundedIds(const std::string& file, std::span<const std::string> names) {
  constexpr u32 kEnough = 20;
  u32 rounded = 0;
  std::string example;
  for (const std::string& name : names) {
    const kernels::u64 id = parseIndex(name).value_or(0);
    if (id >> 53 == 0 || id >> 63 != 0) continue;
    if (id % 1000 != 0 && std::countr_zero(id) + 53 < static_cast<int>(std::bit_width(id))) return;
    if (rounded++ == 0) example = name;
  }
  if (rounded < kEnough) return;
  throw InputError(
      file, 0,
      fmt::format("its ids, such as {}, were rounded when the file was saved; save ids as text or as 64-bit integers",
                  inQuotes(example)));
}

}  // namespace

Graph::Graph(std::string file, const ImportOptions& options)
    : file_(std::move(file)), options_(options), preset_(options.preset), signs_(options) {
  for (const std::filesystem::path& path : options.nodes) readNodes(path);
}

void Graph::preferFlyPreset() {
  if (preset_ != Preset::kAuto) return;
  preset_ = Preset::kFly;
  signs_.assumeFly();
  say("The headings are those of Shiu et al.'s fly brain, so the preset is \"fly\".");
}

// The table that is written has a column `name` of its own, and a query can only tell columns apart by their names.
std::size_t Graph::addAnnotation(std::string name) {
  const std::string given = name;
  const auto isTaken = [&] {
    return columnKey(name) == "name" || std::ranges::count(annotations_, name, &Annotation::name) > 0;
  };
  for (int number = 2; isTaken(); ++number) name = fmt::format("{}_{}", given, number);
  if (name != given) say(fmt::format("The cells' column {} is called {} here.", inQuotes(given), inQuotes(name)));
  annotations_.push_back({name});
  return annotations_.size() - 1;
}

void Graph::annotate(std::size_t annotation, u32 cell, std::string_view value) {
  std::vector<std::string>& values = annotations_[annotation].values;
  if (values.size() <= cell) values.resize(cell + 1);
  values[cell] = value;
}

void Graph::readNodes(const std::filesystem::path& path) {
  Table table(path);
  const std::size_t id = findIdColumn(table, options_.nodeId);
  const Column transmitter = signs_.findColumn(table);
  requireUtf8(table, fmt::to_string(fmt::join(table.headings(), "")));
  std::vector<std::pair<std::size_t, std::size_t>> kept;  // columns, and their annotations
  for (std::size_t column = 0; column < table.columnCount(); ++column) {
    const std::string_view heading = withoutFormulaGuard(table.headings()[column]);
    if (column != id && !heading.empty()) kept.emplace_back(column, addAnnotation(std::string(heading)));
  }
  const std::string& heading = table.headings()[id];
  NodeTable nodes{table.file(), heading.empty() ? "1" : inQuotes(heading), {}};
  std::vector<bool> listed;
  while (table.next()) {
    requireUtf8(table, table.row().text());
    const u32 own = nodes.cells.emplace_back(cell(table.neuron(id)));
    listed.resize(cells_.names().size());
    transmitters_.resize(listed.size());
    if (listed[own]) table.fail(fmt::format("an earlier row is about cell {} too", inQuotes(cells_.names()[own])));
    listed[own] = true;
    for (const auto& [column, annotation] : kept) annotate(annotation, own, withoutFormulaGuard(table.cell(column)));
    if (transmitter && !table.cell(*transmitter).empty()) {
      transmitters_[own] = signs_.numberOf(table.cell(*transmitter));
    }
  }
  if (nodes.cells.empty()) table.fail("there are no cells under the header");
  nodeTables_.push_back(std::move(nodes));
}

void Graph::begin(std::string format, Timing timing) {
  report_.format = std::move(format);
  if (options_.delay) timing = Timing::kNone;
  if (timing == Timing::kLengths) {
    speed_ = options_.speed.value_or(kUsualSpeed);
    say(fmt::format("A delay is the length over a speed of {} mm/ms.", speed_));
  } else if (options_.speed) {
    throw InputError(file_, 0, "--speed needs lengths; name their column with --length-column, and give no --delay");
  }
  wiring_.emplace(file_, timing != Timing::kNone, options_.dt.value_or(kUsualDt), options_.simulation);
}

void Graph::connect(Edge edge, u32 transmitter) {
  if (transmitter == Signs::kNone && edge.pre < transmitters_.size()) transmitter = transmitters_[edge.pre];
  edge.weight = signs_.apply(edge.weight, transmitter);
  edge.delay /= speed_;
  wiring_->add(edge);  // NOLINT(bugprone-unchecked-optional-access): begin has made it
}

void Graph::describeNodes(const Rule& rule) {
  if (nodeTables_.empty()) return;
  std::vector<char> connected(cells_.names().size());
  forEachEdge(rule, [&](const Edge& edge) { connected[edge.pre] = connected[edge.post] = 1; });
  const auto all = std::ranges::count(connected, 1);
  for (const NodeTable& nodes : nodeTables_) {
    const auto found = std::ranges::count_if(nodes.cells, [&](u32 cell) { return connected[cell] != 0; });
    if (found == 0) {
      throw InputError(
          nodes.file, 0,
          fmt::format("column {} names no cell of {}; choose another with --node-id", nodes.idHeading, file_));
    }
    say(fmt::format("Column {} of {} names {} cells, of which {} have no connections. It lacks {} that have some.",
                    nodes.idHeading, inQuotes(std::filesystem::path(nodes.file).filename().string()),
                    nodes.cells.size(), std::ssize(nodes.cells) - found, all - found));
  }
}

Connectome Graph::finish() && {
  if (!wiring_ || wiring_->size() == 0) throw InputError(file_, 0, "there are no connections");
  Wiring& wiring = *wiring_;
  refuseRoundedIds(file_, cells_.names());
  if (2 * wiring.shortDelays() > wiring.size()) {
    throw InputError(file_, 0,
                     "most delays round to zero steps; they must be in ms, or else lower --dt or give one --delay");
  }
  say(signs_.describe(file_));
  report_.raisedDelays = wiring.raisedDelays();
  report_.weightSum = static_cast<double>(weightSum_);
  const u32 size = cellCount();
  Rule rule = std::move(wiring).finish(size);
  describeNodes(rule);
  for (Annotation& annotation : annotations_) annotation.values.resize(size);

  Connectome connectome{{.dt = options_.dt.value_or(kUsualDt), .seed = options_.seed}, std::move(report_)};
  Network& network = connectome.network;
  network.origin.file = file_;
  network.files = {file_};
  network.populations.push_back({.name = "neurons", .names = cells_.names(), .annotations = std::move(annotations_)});
  network.projections.push_back({.from = "neurons", .to = "neurons", .rule = std::move(rule)});
  (preset_ == Preset::kFly ? applyFlyPreset : applyNoisePreset)(connectome, options_);
  return connectome;
}

}  // namespace ranvier::import
