#include "io/edge_list.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/table.hpp"
#include "network/directory.hpp"

namespace ranvier {
namespace {

using Keys = std::vector<std::string>;
using Column = std::optional<std::size_t>;

// The usual headings, as column keys.
const Keys kPreKeys{"pre",   "source",   "from",    "src",       "origin",    "presynaptic", "preneuron",
                    "preid", "sourceid", "neuron1", "bodyidpre", "prerootid", "preptrootid", "presynapticid"};
const Keys kPostKeys{"post",   "target",   "to",      "dst",        "destination", "postsynaptic", "postneuron",
                     "postid", "targetid", "neuron2", "bodyidpost", "postrootid",  "postptrootid", "postsynapticid"};
const Keys kWeightKeys{"weight", "weights", "synapses", "count", "syncount", "strength", "nsyns"};
const Keys kDelayKeys{"delay"};
const Keys kTypeKeys{"type", "synapsetype", "connectiontype"};

struct Columns {
  std::size_t pre = 0;
  std::size_t post = 1;
  Column weight;
  Column delay;
  Column type;
  bool firstRowInDoubt = false;  // it may be a header of unknown words
};

Keys keysFor(const std::string& given, const Keys& usual) { return given.empty() ? usual : Keys{columnKey(given)}; }

Column findAmong(const Table& table, const Keys& keys, std::string_view option) {
  Column found;
  for (const std::string& key : keys) {
    const Column column = table.findColumn(key);
    if (column && found && !option.empty()) {
      table.fail(fmt::format("both {} and {} could be meant; choose one with {}", inQuotes(table.headings()[*found]),
                             inQuotes(table.headings()[*column]), option));
    }
    if (column && !found) found = column;
  }
  return found;
}

Columns columnsUnderHeader(Table& table, const ImportOptions& options) {
  const Column pre = findAmong(table, keysFor(options.pre, kPreKeys), "--pre");
  const Column post = findAmong(table, keysFor(options.post, kPostKeys), "--post");
  if (!pre || !post) table.fail("the header does not name both neurons");
  Columns columns{*pre, *post, std::nullopt, findAmong(table, kDelayKeys, ""), findAmong(table, kTypeKeys, "")};
  if (options.weight == "none") return columns;
  columns.weight = options.weight.empty() ? findAmong(table, kWeightKeys, "--weight") : table.column(options.weight);
  if (columns.weight || !table.next()) return columns;
  for (std::size_t column = 0; column < table.columnCount(); ++column) {
    const bool taken = column == columns.pre || column == columns.post || column == columns.delay;
    if (taken || !table.holdsNumber(column) || table.headings()[column].empty()) continue;
    table.fail(fmt::format("is column {} the weight? Say so with --weight, or pass --weight none",
                           inQuotes(table.headings()[column])));
  }
  table.rewind();
  return columns;
}

Columns columnsWithoutHeader(Table& table, const ImportOptions& options) {
  const auto failUnknown = [&] {
    table.fail(
        "cannot tell which columns hold the two neurons; name them with --pre and --post, or number them from 1 if "
        "there is no header");
  };
  table.assumeNoHeader();
  table.next();
  for (const std::string& given : {options.pre, options.post}) {
    if (!given.empty() && !parseIndex(given)) {
      table.fail(fmt::format("there is no header with a column {}", inQuotes(given)));
    }
  }
  const bool numbered = !options.pre.empty() && !options.post.empty();
  if (!numbered && table.columnCount() > 3) failUnknown();
  Columns columns;
  if (!options.pre.empty()) columns.pre = table.column(options.pre);
  if (!options.post.empty()) columns.post = table.column(options.post);
  if (options.weight.empty() && table.columnCount() > 3) {
    table.fail("say with --weight which column, if not \"none\", is the weight");
  }
  if (options.weight.empty() && table.columnCount() == 3) columns.weight = 3 - columns.pre - columns.post;
  if (!options.weight.empty() && options.weight != "none") columns.weight = table.column(options.weight);
  const bool wordsFirst = !table.holdsNumber(columns.pre);
  if (!numbered && wordsFirst && columns.weight && !table.holdsNumber(*columns.weight)) failUnknown();
  // pandas numbers the columns that have no names.
  const bool countsColumns = table.cell(0) == "0" && table.cell(1) == "1" && table.next() && !table.holdsNumber(0);
  columns.firstRowInDoubt = !numbered && (countsColumns || (wordsFirst && !columns.weight));
  table.rewind();
  return columns;
}

Columns chooseColumns(Table& table, const ImportOptions& options, std::vector<std::string>& assumptions) {
  const Keys pre = keysFor(options.pre, kPreKeys);
  const Keys post = keysFor(options.post, kPostKeys);
  const bool hasHeader = !parseIndex(options.pre) && table.findHeader([&](std::span<const std::string> keys) {
    return std::ranges::find_first_of(keys, pre) != keys.end() && std::ranges::find_first_of(keys, post) != keys.end();
  });
  const Columns columns = hasHeader ? columnsUnderHeader(table, options) : columnsWithoutHeader(table, options);
  if (columns.pre == columns.post || columns.weight == columns.pre || columns.weight == columns.post) {
    throw InputError(table.file(), 0, "--pre, --post and --weight must be three different columns");
  }

  const auto name = [&](std::size_t column) {
    return hasHeader ? inQuotes(table.headings()[column]) : table.headings()[column];
  };
  assumptions.push_back(
      fmt::format("{}Each row connects the cell in column {} to that in column {}, with {}.",
                  hasHeader ? "" : "The file has no header. ", name(columns.pre), name(columns.post),
                  columns.weight ? "the weight in column " + name(*columns.weight) : "a weight of 1"));
  if (columns.delay) assumptions.push_back(fmt::format("Column {} gives delays in ms.", name(*columns.delay)));
  std::vector<std::string> unused;
  for (std::size_t column = 0; column < table.columnCount(); ++column) {
    const std::array used{Column(columns.pre), Column(columns.post), columns.weight, columns.delay, columns.type};
    if (std::ranges::count(used, column) == 0) unused.push_back(name(column));
  }
  if (!unused.empty()) assumptions.push_back(fmt::format("Columns not used: {}.", fmt::join(unused, ", ")));
  return columns;
}

bool isGapJunction(std::string_view type) {
  const std::string key = columnKey(type);
  return key.starts_with("elec") || key.starts_with("gap") || key == "ej";
}

}  // namespace

EdgeList readEdgeList(const std::filesystem::path& file, const ImportOptions& options) {
  Table table(file);
  EdgeList list;
  const Columns columns = chooseColumns(table, options, list.assumptions);
  if (!std::ranges::all_of(table.headings(), isUtf8)) {
    table.fail("the header is not UTF-8 text; save the file as UTF-8");
  }
  ConnectionTable& edges = list.edges;
  edges.origin.file = table.file();
  NameIndex names;
  const auto neuronIn = [&](std::size_t column) {
    const std::string_view name = table.neuron(column);
    const auto [number, isNew] = names.add(name);
    if (isNew && !isUtf8(name)) table.fail("this row is not UTF-8 text; save the file as UTF-8");
    return number;
  };
  std::uint64_t gapJunctions = 0;
  while (table.next()) {
    edges.pre.push_back(neuronIn(columns.pre));
    edges.post.push_back(neuronIn(columns.post));
    edges.weight.push_back(columns.weight ? table.number(*columns.weight) : 1);
    if (columns.delay) edges.delay.push_back(table.number(*columns.delay));
    if (columns.type && isGapJunction(table.cell(*columns.type))) ++gapJunctions;
    edges.origin.rowLines.push_back(table.line());
  }
  if (edges.pre.empty()) table.fail("there are no connections under the header");

  const auto appearsAgain = [&](std::uint32_t neuron) {
    return std::ranges::count(edges.pre, neuron) + std::ranges::count(edges.post, neuron) > 1;
  };
  if (columns.firstRowInDoubt && !appearsAgain(edges.pre[0]) && !appearsAgain(edges.post[0])) {
    throw InputError(table.file(), edges.origin.rowLines[0],
                     "is this row a header or a connection? Remove it if it is a header, or pass "
                     "--pre 1 --post 2 if it is a connection");
  }

  const auto inhibitory = std::ranges::count_if(edges.weight, [](double weight) { return weight < 0; });
  list.assumptions.push_back(inhibitory == 0 ? "The weights have no signs, so every connection excites."
                                             : fmt::format("The {} rows with a negative weight inhibit.", inhibitory));
  list.assumptions.push_back(fmt::format(
      "{} connections as listed: they act like the others, and none is mirrored.",
      gapJunctions > 0 ? fmt::format("The {} gap-junction rows are", gapJunctions) : "Any gap-junction rows are"));
  list.names = names.names();
  return list;
}

}  // namespace ranvier
