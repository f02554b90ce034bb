#include "import/edge_columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace ranvier::import {
namespace {

struct End {
  Keys usual;
  Keys coarser;  // that count only without a usual one
};

const End kPre{{"pre",
                "source",
                "from",
                "src",
                "origin",
                "presynaptic",
                "preneuron",
                "preid",
                "sourceid",
                "neuron1",
                "bodyidpre",
                "prerootid",
                "preptrootid",
                "presynapticid",
                "startidbodyid",
                "bodypre",
                "prebodyid",
                "presynapticneuron",
                "precell",
                "sourceneuron",
                "sourcenode",
                "sourcenodeid",
                "node1",
                "fromid",
                "fromnodeid",
                "fromneuron",
                "preskid",
                "preskeletonid",
                "presynapticskeletonid",
                "idpre"},
               {"presynapticindex", "preindex", "preidx", "typepre", "pretype", "sourcetype", "neuron"}};
const End kPost{{"post",
                 "target",
                 "to",
                 "dst",
                 "destination",
                 "postsynaptic",
                 "postneuron",
                 "postid",
                 "targetid",
                 "neuron2",
                 "bodyidpost",
                 "postrootid",
                 "postptrootid",
                 "postsynapticid",
                 "endidbodyid",
                 "bodypost",
                 "postbodyid",
                 "postsynapticneuron",
                 "postcell",
                 "targetneuron",
                 "targetnode",
                 "targetnodeid",
                 "node2",
                 "toid",
                 "tonodeid",
                 "toneuron",
                 "postskid",
                 "postskeletonid",
                 "postsynapticskeletonid",
                 "idpost"},
                {"postsynapticindex", "postindex", "postidx", "typepost", "posttype", "targettype", "muscle"}};

const Keys kWeightKeys{"weight", "weights", "synapses", "count", "syncount", "strength", "nsyns"};
const Keys kRarerWeightKeys{"weightint",        "nbr",       "numberofconnections", "nsyn",
                            "numsyn",           "nsynapses", "numsynapses",         "synapsecount",
                            "numberofsynapses", "synweight", "synapticweight",      "edgeweight",
                            "connectivity"};
const Keys kLengthKeys{"lengthmm", "tractlength", "tractlengthmm", "fiberlength", "fiberlengthmm", "distancemm"};
const Keys kLengthKeysWithoutUnit{"length", "distance"};
const Keys kTypeKeys{"type", "synapsetype", "connectiontype", "edgetype"};
// Only a single synapse has a place or an id.
const Keys kSynapseKeys{"x",         "prex",      "xpre",        "ctrx",           "centerx",       "ctrptposition",
                        "synid",     "synapseid", "connectorid", "ctrptpositionx", "preptposition", "preptpositionx",
                        "cleftscore"};
const Keys kNeverWeightKeys{"", "id", "index", "indexlevel0", "unnamed0", "delay"};
constexpr auto kFlyProduct = "excitatoryxconnectivity";

Column findEnd(const Table& table, const std::string& given, const End& end, std::string_view option) {
  if (!given.empty()) return table.findColumn(given);
  const Column usual = findOnly(table, end.usual, option);
  return usual ? usual : findOnly(table, end.coarser, option);
}

Column findWeight(const Table& table, const ImportOptions& options, const EdgeColumns& columns) {
  if (!options.weight.empty()) return options.weight == "none" ? Column() : table.column(options.weight);
  // The fly's count of synapses and its sign give the same as their product.
  if (const Column product = table.findColumn(kFlyProduct)) {
    const bool hasFactors = columns.transmitter && table.findColumn("connectivity");
    return hasFactors ? table.findColumn("connectivity") : product;
  }
  const Column usual = findOnly(table, kWeightKeys, "--weight");
  return usual ? usual : findOnly(table, kRarerWeightKeys, "--weight");
}

bool isUsed(const EdgeColumns& c, std::size_t column) {
  const std::array used{Column(c.pre), Column(c.post), c.weight, c.delay, c.length, c.type, c.transmitter};
  return std::ranges::count(used, column) > 0;
}

void refuseUnknownNumbers(Table& table, const EdgeColumns& columns) {
  if (findFirst(table, kSynapseKeys) || !table.next()) return;
  for (std::size_t column = 0; column < table.columnCount(); ++column) {
    const std::array key{columnKey(table.headings()[column])};
    const bool known = hasAny(key, kNeverWeightKeys) || hasAny(key, kLengthKeys) || hasAny(key, kPre.coarser) ||
                       hasAny(key, kPost.coarser);
    if (known || isUsed(columns, column) || !table.holdsNumber(column)) continue;
    table.fail(fmt::format("is column {} the weight? Say so with --weight, or pass --weight none",
                           inQuotes(table.headings()[column])));
  }
  table.rewind();
}

// Its unit may be any.
void refuseUnusedDelays(const Table& table, const EdgeColumns& columns) {
  for (std::size_t column = 0; column < table.columnCount(); ++column) {
    const std::string key = columnKey(table.headings()[column]);
    if (isUsed(columns, column) || !(key.starts_with("delay") || key.starts_with("latenc"))) continue;
    table.fail(fmt::format("does column {} hold delays in ms? Say so with --delay-column, or give one --delay for all",
                           inQuotes(table.headings()[column])));
  }
}

void findOthers(const Table& table, Graph& graph, EdgeColumns& columns) {
  const ImportOptions& options = graph.options();
  columns.type = findFirst(table, kTypeKeys);
  columns.transmitter = graph.signs().findColumn(table);
  if (options.delay) return;
  if (!options.delayColumn.empty()) {
    columns.delay = table.column(options.delayColumn);
  } else if (!options.lengthColumn.empty()) {
    columns.length = table.column(options.lengthColumn);
  } else {
    if (!options.speed) columns.delay = table.findColumn("delay");
    if (!columns.delay) columns.length = findOnly(table, kLengthKeys, "--length-column");
    if (options.speed && !columns.length) columns.length = findOnly(table, kLengthKeysWithoutUnit, "--length-column");
  }
}

EdgeColumns columnsUnderHeader(Table& table, Graph& graph) {
  const ImportOptions& options = graph.options();
  if (!std::ranges::all_of(table.headings(), isUtf8)) {
    table.fail("the header is not UTF-8 text; save the file as UTF-8");
  }
  const Column pre = findEnd(table, options.pre, kPre, "--pre");
  const Column post = findEnd(table, options.post, kPost, "--post");
  if (!pre || !post) table.fail("the header does not name both neurons");
  // In neuPrint's tables of neurons, these two count synapses.
  if (options.pre.empty() && pre == table.findColumn("pre") && table.findColumn("bodyid")) {
    table.fail("this looks like a table of cells; pass it as --nodes beside an edge list, or name --pre and --post");
  }
  if (table.findColumn(kFlyProduct)) graph.preferFlyPreset();
  EdgeColumns columns{*pre, *post};
  findOthers(table, graph, columns);
  columns.weight = findWeight(table, options, columns);
  if (!options.delay && !columns.delay && !columns.length) refuseUnusedDelays(table, columns);
  if (!columns.weight && options.weight.empty()) refuseUnknownNumbers(table, columns);
  return columns;
}

EdgeColumns columnsWithoutHeader(Table& table, Graph& graph) {
  const ImportOptions& options = graph.options();
  const auto failUnknown = [&] {
    table.fail(
        "cannot tell which columns hold the two neurons; name them with --pre and --post, or number them from 1 if "
        "there is no header. For a matrix pass --format matrix; a table of cells goes after --nodes");
  };
  table.assumeNoHeader();
  table.next();
  for (const std::string& given : {options.pre, options.post}) {
    if (!given.empty() && !parseIndex(given)) {
      table.fail(fmt::format("there is no header with a column {}", inQuotes(given)));
    }
  }
  const bool numbered = !options.pre.empty() && !options.post.empty();
  if (!numbered && (table.columnCount() > 3 || table.cell(0).empty())) failUnknown();
  EdgeColumns columns;
  if (!options.pre.empty()) columns.pre = table.column(options.pre);
  if (!options.post.empty()) columns.post = table.column(options.post);
  findOthers(table, graph, columns);
  if (options.weight.empty() && table.columnCount() > 3) {
    table.fail("say with --weight which column, if not \"none\", is the weight");
  }
  const std::size_t third = 3 - columns.pre - columns.post;
  if (options.weight.empty() && table.columnCount() == 3 && !isUsed(columns, third)) columns.weight = third;
  if (!options.weight.empty() && options.weight != "none") columns.weight = table.column(options.weight);
  const bool wordsFirst = !table.holdsNumber(columns.pre);
  if (!numbered && wordsFirst && columns.weight && !table.holdsNumber(*columns.weight)) failUnknown();
  // pandas numbers the columns that have no names.
  if (!numbered && table.columnCount() == 3 && table.cell(0) == "0" && table.cell(1) == "1" && table.cell(2) == "2") {
    table.fail(kHeaderOrConnection);
  }
  const bool countsColumns = table.cell(0) == "0" && table.cell(1) == "1" && table.next() && !table.holdsNumber(0);
  columns.firstRowInDoubt = !numbered && (countsColumns || (wordsFirst && !columns.weight));
  table.rewind();
  return columns;
}

}  // namespace

bool findEdgeHeader(Table& table, const ImportOptions& options) {
  return !parseIndex(options.pre) && table.findHeader([&](std::span<const std::string> keys) {
    const auto names = [&](const std::string& given, const End& end) {
      return given.empty() ? hasAny(keys, end.usual) || hasAny(keys, end.coarser) : hasAny(keys, {columnKey(given)});
    };
    return names(options.pre, kPre) && names(options.post, kPost);
  });
}

EdgeColumns chooseEdgeColumns(Table& table, bool hasHeader, Graph& graph) {
  const EdgeColumns columns = hasHeader ? columnsUnderHeader(table, graph) : columnsWithoutHeader(table, graph);
  if (columns.pre == columns.post || columns.weight == columns.pre || columns.weight == columns.post) {
    throw InputError(table.file(), 0, "--pre, --post and --weight must be three different columns");
  }
  const auto name = [&](std::size_t column) {
    return hasHeader ? inQuotes(table.headings()[column]) : table.headings()[column];
  };
  graph.say(fmt::format("{}Each row connects the cell in column {} to that in column {}, with {}.",
                        hasHeader ? "" : "The file has no header. ", name(columns.pre), name(columns.post),
                        columns.weight ? "the weight in column " + name(*columns.weight) : "a weight of 1"));
  if (columns.delay) graph.say(fmt::format("Column {} gives delays in ms.", name(*columns.delay)));
  if (columns.length) graph.say(fmt::format("Column {} gives lengths in mm.", name(*columns.length)));
  std::vector<std::string> unused;
  for (std::size_t column = 0; column < table.columnCount(); ++column) {
    if (!isUsed(columns, column)) unused.push_back(name(column));
  }
  if (!unused.empty()) graph.say(fmt::format("Columns not used: {}.", fmt::join(unused, ", ")));
  return columns;
}

}  // namespace ranvier::import
