// Tables with a row for each connection or synapse.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "import/edge_columns.hpp"
#include "import/matrix_layout.hpp"
#include "import/readers.hpp"

namespace ranvier::import {
namespace {

using kernels::u32;
using kernels::u64;
using GapJunctions = ImportOptions::GapJunctions;

const Keys kSentKeys{"s", "sp", "send", "sendjoint"};

// Sorts the rows by their column `type`.
class RowTypes {
 public:
  enum class Kind : std::uint8_t { kSent, kInhibitory, kGap, kReceived };

  explicit RowTypes(Graph& graph) : graph_(graph), treatment_(graph.options().gapJunctions) {}

  Kind kindOf(std::string_view type) {
    const auto [number, isNew] = types_.add(type);
    if (isNew) kinds_.push_back(classify(columnKey(type)));
    return kinds_[number];
  }

  // For a row without one of its own. A gap junction does not use its cell's.
  u32 transmitterOf(Kind kind, const std::string& heading) {
    if (kind == Kind::kInhibitory && !graph_.options().inhibitory.empty()) return Signs::kNone;
    if (kind == Kind::kInhibitory && !std::exchange(givesSigns_, true)) graph_.signs().noteColumn(heading);
    if (kind != Kind::kGap && kind != Kind::kInhibitory) return Signs::kNone;
    return graph_.signs().numberOf(kind == Kind::kGap ? "gap junction" : "inhibitory");
  }

  // Whether the row becomes a connection.
  bool admits(Kind kind, const Edge& edge, u32 transmitter) {
    if (kind == Kind::kReceived) ++received_;
    if (kind != Kind::kGap) return kind != Kind::kReceived;
    gaps_.emplace_back(edge, transmitter);
    return treatment_ != GapJunctions::kDrop;
  }

  void finish(const std::string& file) {
    if (received_ > 0) {
      const auto isSent = [](const std::string& type) { return hasAny(std::array{columnKey(type)}, kSentKeys); };
      if (std::ranges::none_of(types_.names(), isSent)) {
        throw InputError(file, 0,
                         "its rows of the type R would be taken for WormAtlas's received synapses, but it has no sent "
                         "ones; rename the column of types");
      }
      graph_.say(
          fmt::format("The {} rows of received synapses (R, Rp) repeat the sent ones, and are left out.", received_));
    }
    if (gaps_.empty()) {
      graph_.say("No row is marked as a gap junction. Any that is one acts as listed, in one direction.");
      return;
    }
    const auto pairOf = [](const Edge& edge) { return u64{edge.pre} << 32 | edge.post; };
    std::vector<u64> listed;
    listed.reserve(gaps_.size());
    for (const auto& [edge, transmitter] : gaps_) listed.push_back(pairOf(edge));
    std::ranges::sort(listed);
    u64 oneWay = 0;
    for (auto [edge, transmitter] : gaps_) {
      std::swap(edge.pre, edge.post);
      if (std::ranges::binary_search(listed, pairOf(edge))) continue;
      ++oneWay;
      if (treatment_ == GapJunctions::kMirror) graph_.connect(edge, transmitter);
    }
    const std::array treated{
        fmt::format("connections as listed: they act like the others, and none is mirrored ({} have no reverse row)",
                    oneWay),
        fmt::format("connections like the others, and the {} without a reverse row are mirrored", oneWay),
        std::string("left out")};
    graph_.say(fmt::format("The {} gap-junction rows are {}.", gaps_.size(), treated[static_cast<int>(treatment_)]));
  }

 private:
  // WormAtlas lists each chemical synapse twice: as sent (S, Sp), and with the cells swapped as received (R, Rp).
  static Kind classify(const std::string& key) {
    if (key.starts_with("elec") || key.starts_with("gap") || key == "ej" || key == "gj") return Kind::kGap;
    if (key.starts_with("inh") || key.starts_with("gaba")) return Kind::kInhibitory;
    return key == "r" || key == "rp" || key == "receive" || key == "receivejoint" ? Kind::kReceived : Kind::kSent;
  }

  Graph& graph_;
  GapJunctions treatment_;
  NameIndex types_;
  std::vector<Kind> kinds_;
  std::vector<std::pair<Edge, u32>> gaps_;
  u64 received_ = 0;
  bool givesSigns_ = false;
};

class Reader {
 public:
  Reader(Table& table, const EdgeColumns& columns, Graph& graph)
      : table_(table),
        columns_(columns),
        graph_(graph),
        types_(graph),
        narrowest_(table.columnCount()),
        checkedCells_(graph.cellCount()) {}

  void read() {
    while (table_.next()) {
      takeRow(waiting_[count_]);
      if (++count_ == waiting_.size()) connectWaiting();
    }
    connectWaiting();
    if (!first_) table_.fail("there are no connections under the header");
    if (columns_.firstRowInDoubt && !firstCellsRecur_ && first_->pre != first_->post) {
      throw InputError(table_.file(), first_->line, kHeaderOrConnection);
    }
    types_.finish(table_.file());
  }

 private:
  struct Row {
    std::string pre;
    std::string post;
    Edge edge{};
    u32 transmitter = Signs::kNone;
    RowTypes::Kind kind = RowTypes::Kind::kSent;
  };

  void takeRow(Row& row) {
    const Column timing = columns_.delay ? columns_.delay : columns_.length;
    row.pre = table_.neuron(columns_.pre);
    row.post = table_.neuron(columns_.post);
    row.edge.line = table_.line();
    if (columns_.weight) row.edge.weight = table_.number(*columns_.weight);
    if (timing) row.edge.delay = table_.number(*timing);
    if (columns_.transmitter && table_.cell(*columns_.transmitter) != transmitter_.first) {
      transmitter_.first = table_.cell(*columns_.transmitter);
      transmitter_.second = graph_.signs().numberOf(transmitter_.first);
    }
    row.transmitter = transmitter_.second;
    if (columns_.type) {
      row.kind = types_.kindOf(table_.cell(*columns_.type));
      if (row.transmitter == Signs::kNone && graph_.options().transmitter != "none") {
        row.transmitter = types_.transmitterOf(row.kind, table_.headings()[*columns_.type]);
      }
    }
    if (table_.row().width() < narrowest_ && (first_ || count_ > 0) && table_.row().endsWithoutNewline()) {
      table_.fail("this last row has fewer cells than the others; is the file cut short?");
    }
    narrowest_ = std::min(narrowest_, table_.row().width());
  }

  u32 cellOf(const std::string& name, u64 line) {
    const u32 cell = graph_.cell(name);
    if (cell < checkedCells_) return cell;
    if (!isUtf8(name)) throw InputError(table_.file(), line, "this row is not UTF-8 text; save the file as UTF-8");
    if (isMissing(name) || (name == "0" && columnKey(table_.headings()[columns_.pre]).ends_with("rootid"))) {
      throw InputError(table_.file(), line,
                       fmt::format("{} stands for a missing cell, and would join unrelated rows; remove such rows, or "
                                   "list it in --nodes if it is a cell",
                                   inQuotes(name)));
    }
    checkedCells_ = cell + 1;
    return cell;
  }

  // Names are looked up many at a time, so that the waits for memory overlap.
  void connectWaiting() {
    const std::span<Row> rows(waiting_.data(), std::exchange(count_, 0));
    const Row* above = nullptr;
    for (Row& row : rows) {
      row.edge.pre = above != nullptr && above->pre == row.pre ? above->edge.pre : cellOf(row.pre, row.edge.line);
      row.edge.post = cellOf(row.post, row.edge.line);
      above = &row;
    }
    for (const Row& row : rows) {
      if (!first_) {
        first_ = row.edge;
      } else if (columns_.firstRowInDoubt) {
        for (const u32 cell : {row.edge.pre, row.edge.post}) {
          firstCellsRecur_ |= cell == first_->pre || cell == first_->post;
        }
      }
      graph_.count(row.edge.weight);
      if (types_.admits(row.kind, row.edge, row.transmitter)) graph_.connect(row.edge, row.transmitter);
    }
  }

  Table& table_;
  const EdgeColumns& columns_;
  Graph& graph_;
  RowTypes types_;
  std::array<Row, 128> waiting_;
  std::size_t count_ = 0;
  std::size_t narrowest_;
  std::pair<std::string, u32> transmitter_{"", Signs::kNone};  // of the row above, with its number
  u32 checkedCells_;                                           // at first those of the tables of cells
  std::optional<Edge> first_;
  bool firstCellsRecur_ = false;
};

}  // namespace

void readEdgeList(Table& table, bool hasHeader, Graph& graph) {
  const EdgeColumns columns = chooseEdgeColumns(table, hasHeader, graph);
  if (!columns.type && graph.options().gapJunctions != GapJunctions::kListed) {
    throw InputError(table.file(), 0, "--gap-junctions needs a column \"type\" that marks them");
  }
  using Timing = Graph::Timing;
  graph.begin("edge list", columns.delay ? Timing::kDelays : columns.length ? Timing::kLengths : Timing::kNone);
  Reader(table, columns, graph).read();
}

}  // namespace ranvier::import
