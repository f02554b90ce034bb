// Matrices that are written out in full, with labels on both sides, on one, or on none.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "import/matrix.hpp"
#include "import/readers.hpp"

namespace ranvier::import {
namespace {

using kernels::u32;
using Row = std::vector<std::string>;

constexpr std::size_t kRowsAtTop = 30;
constexpr std::size_t kWidestEdgeList = 8;  // of numbers alone, as a rule
constexpr u32 kMostRowsForColumn = 50;

bool isMissing(std::string_view cell) {
  return cell == "NaN" || cell == "nan" || cell == "NA" || cell == "#N/A" || cell == "-";
}

bool isNumber(std::string_view cell) { return parseNumber(cell).has_value(); }

bool isText(std::string_view cell) { return !cell.empty() && !isMissing(cell) && !isNumber(cell); }

bool areDistinct(std::span<const std::string> cells) {
  return std::set(cells.begin(), cells.end()).size() == cells.size();
}

bool hasTextAfterFirst(const Row& row) { return std::any_of(row.begin() + 1, row.end(), isText); }

// As pandas does for columns without names.
bool countsColumns(const Row& row) {
  std::size_t column = 0;
  return std::ranges::all_of(row, [&](const std::string& cell) { return cell == std::to_string(column++); });
}

// Where the labels and the numbers are.
struct Layout {
  std::size_t skipped = 0;  // rows of a title
  bool hasHeader = false;
  std::size_t firstLabel = 0;  // in the header
  std::size_t firstValue = 0;  // in a row, whose label stands just before
};

// The first rows of a table, which tell its layout.
class Top {
 public:
  explicit Top(Table& table) {
    table.assumeGrid();
    while (rows_.size() < kRowsAtTop && table.next()) {
      widest_ = std::max(widest_, rows_.emplace_back(table.cells().begin(), table.cells().end()).size());
      lines_.push_back(table.line());
    }
    table.rewind();
    findHeader();
    if (!body().empty()) findRowLabels();
  }

  const Layout& layout() const { return layout_; }

  // Such as "post/pre", which says what the rows are.
  std::string corner() const { return layout_.firstLabel > 0 ? header()[layout_.firstLabel - 1] : ""; }

  bool isMatrix(const std::string& file) const {
    if (std::ranges::none_of(body(), [](const Row& row) { return std::ranges::any_of(row, isNumber); })) return false;
    const std::size_t width = layout_.hasHeader ? labels().size() : widest_ - layout_.firstValue;
    Row rowLabels;
    std::size_t zeros = 0;
    for (const Row& row : body()) {
      if (row.size() < layout_.firstValue || (layout_.hasHeader && row == header())) continue;
      const auto values = std::span(row).subspan(layout_.firstValue, std::min(width, row.size() - layout_.firstValue));
      if (width <= kWidestEdgeList || &row == body().data()) {
        if (std::ranges::any_of(values, isText)) return false;
      }
      zeros += std::ranges::count_if(values, [](const std::string& cell) { return parseNumber(cell) == 0.0; });
      if (layout_.firstValue > 0) rowLabels.push_back(row[layout_.firstValue - 1]);
    }
    if (width > kWidestEdgeList) return true;
    if (layout_.hasHeader && layout_.firstValue > 0) {
      const bool cornerTells = corner().empty() || corner().find_first_of("/\\") != std::string::npos;
      return hasAny(labels(), rowLabels) || (cornerTells && width > 1 && std::ranges::all_of(rowLabels, isText));
    }
    if (width > 3 && body().size() == width + 1 && countsColumns(body()[0])) return true;
    if (body().size() != width || width < 2) return false;
    if (width + layout_.firstValue > 3) return true;
    if (zeros < width) return false;
    throw InputError(file, lines_[layout_.skipped],
                     "is this a matrix or an edge list? Say so with --format matrix or --format edges");
  }

 private:
  const Row& header() const { return rows_[layout_.skipped]; }
  std::span<const std::string> labels() const { return std::span(header()).subspan(layout_.firstLabel); }
  std::span<const Row> body() const { return std::span(rows_).subspan(layout_.skipped + (layout_.hasHeader ? 1 : 0)); }

  // The fullest row above the numbers, or else a first row of numbers that are ids.
  void findHeader() {
    const auto filled = [](const Row& row) { return row.size() - std::ranges::count(row, ""); };
    std::size_t most = 2;
    std::size_t row = 0;
    for (; row < rows_.size() && std::ranges::none_of(rows_[row], isNumber); ++row) {
      if (filled(rows_[row]) < most || rows_[row].size() + 1 < widest_) continue;
      most = filled(rows_[row]);
      layout_ = {row, true};
    }
    if (layout_.hasHeader) return;
    layout_.skipped = row;
    if (row + 1 >= rows_.size()) return;
    const Row& first = rows_[row];
    const Row& second = rows_[row + 1];
    const bool hasCorner = first[0].empty() ? second.size() < 2 || !second[1].empty() || isText(second[0])
                                            : isText(first[0]) && isNumber(second[0]);
    layout_.hasHeader = areDistinct(first) && (hasCorner || (hasTextAfterFirst(first) && !hasTextAfterFirst(second)));
  }

  void findRowLabels() {
    const bool textFirst = std::ranges::any_of(body(), [](const Row& row) { return isText(row[0]); });
    layout_.firstValue = textFirst ? 1 : 0;
    if (!layout_.hasHeader) return;
    const auto blanks = std::ranges::find_if_not(header(), &std::string::empty) - header().begin();
    if (blanks > 0) {
      layout_.firstLabel = layout_.firstValue = static_cast<std::size_t>(blanks);
    } else if (header().size() + 1 == widest_) {
      layout_.firstValue = 1;  // R leaves out the corner
    } else if (textFirst || (isText(header()[0]) && !hasTextAfterFirst(header()))) {
      layout_.firstLabel = layout_.firstValue = 1;
    }
  }

  std::vector<Row> rows_;
  std::vector<std::uint64_t> lines_;
  std::size_t widest_ = 0;
  Layout layout_;
};

class Reader {
 public:
  Reader(Table& table, Layout layout) : table_(table), layout_(layout) {}

  Matrix read() && {
    table_.rewind();
    for (std::size_t row = 0; row < layout_.skipped; ++row) table_.next();
    if (layout_.hasHeader && table_.next()) readHeader();
    NameIndex rowLabels;
    while (table_.next()) {
      if (layout_.hasHeader && std::ranges::equal(table_.cells(), header_)) continue;  // some repeat it at the foot
      if (layout_.firstValue > 0) addLabel(layout_.firstValue - 1, rowLabels, "row");
      readValues();
    }
    if (matrix_.height == 0) throw InputError(table_.file(), 0, "there are no rows of numbers");
    matrix_.rowLabels = rowLabels.names();
    if (!layout_.hasHeader) dropEmptyColumns();
    return std::move(matrix_);
  }

 private:
  void addLabel(std::size_t column, NameIndex& labels, std::string_view kind) {
    const std::string_view label = table_.neuron(column);
    requireUtf8(table_, label);
    if (!labels.add(label).second) {
      table_.fail(
          fmt::format("two {}s of the matrix have the label {}; if this is an edge list, name its columns with "
                      "--pre and --post",
                      kind, inQuotes(label)));
    }
  }

  void readHeader() {
    header_.assign(table_.cells().begin(), table_.cells().end());
    NameIndex labels;
    for (std::size_t column = layout_.firstLabel; column < header_.size(); ++column) addLabel(column, labels, "column");
    matrix_.columnLabels = labels.names();
    matrix_.width = static_cast<u32>(labels.names().size());
  }

  void readValues() {
    const bool blanksSeparate = table_.row().separator() == ' ';
    const std::size_t given = (blanksSeparate ? table_.cells().size() : table_.row().width()) - layout_.firstValue;
    std::size_t filled = table_.cells().size() - layout_.firstValue;
    if (matrix_.height == 0 && !layout_.hasHeader) matrix_.width = static_cast<u32>(given);
    if (layout_.firstValue > 0 && filled == matrix_.width + 1 &&
        table_.cells().back() == table_.cell(layout_.firstValue - 1)) {
      --filled;  // the label again
    }
    if (given < std::max(filledColumns_, matrix_.columnLabels.size()) || filled > matrix_.width) {
      table_.fail(fmt::format("this row of the matrix has {} entries, but should have {}{}", given, matrix_.width,
                              given < matrix_.width ? "; is the file cut short?" : ""));
    }
    filledColumns_ = std::max(filledColumns_, filled);
    for (u32 column = 0; column < filled; ++column) {
      const std::string_view cell = table_.cell(layout_.firstValue + column);
      if (cell.empty() || cell == zero_) continue;
      if (isMissing(cell)) {
        ++matrix_.missing;
      } else if (const double value = table_.number(layout_.firstValue + column); value != 0) {
        matrix_.entries.push_back({matrix_.height, column, value});
      } else {
        zero_ = cell;
      }
    }
    ++matrix_.height;
  }

  // Spreadsheets pad rows with separators.
  void dropEmptyColumns() {
    const bool couldBeSquare = filledColumns_ <= matrix_.height && matrix_.height <= matrix_.width;
    matrix_.width = couldBeSquare ? matrix_.height : static_cast<u32>(filledColumns_);
  }

  Table& table_;
  Layout layout_;
  Matrix matrix_;
  Row header_;
  std::string zero_;  // as the file spells it, since most entries are that
  std::size_t filledColumns_ = 0;
};

// Whether the first row, or the first column, holds rising whole numbers, as ids and indices do.
bool couldBeIds(const Matrix& matrix, u32 Matrix::Entry::* across, u32 count) {
  std::vector<double> values;
  for (const Matrix::Entry& entry : matrix.entries) {
    if (entry.*across == 0) values.push_back(entry.value);
  }
  return values.size() + 1 >= count && std::ranges::adjacent_find(values, std::greater_equal()) == values.end() &&
         std::ranges::all_of(values, [](double value) { return value > 0 && value == std::floor(value); });
}

Matrix readWithAnyLabels(Table& table, Layout layout) {
  Matrix matrix = Reader(table, layout).read();
  if (layout.hasHeader || layout.firstValue > 0) return matrix;
  const bool idsAbove = matrix.height >= matrix.width && couldBeIds(matrix, &Matrix::Entry::row, matrix.width);
  const bool idsBeside = matrix.width >= matrix.height && couldBeIds(matrix, &Matrix::Entry::column, matrix.height);
  layout.hasHeader = idsAbove && matrix.height == matrix.width + 1;
  layout.firstValue = idsBeside && matrix.width == matrix.height + 1 ? 1 : 0;
  return layout.hasHeader || layout.firstValue > 0 ? Reader(table, layout).read() : std::move(matrix);
}

bool namesTargets(const std::string& corner) {
  const std::string key = columnKey(corner.substr(0, corner.find_first_of("/\\")));
  if (key.find("pre") != std::string::npos) return false;
  return key.starts_with("post") || key.ends_with("post") || key.starts_with("target") || key == "to";
}

}  // namespace

Matrix readPlainMatrix(Table& table) {
  table.assumeGrid();
  return Reader(table, {}).read();
}

bool isDenseMatrix(Table& table) { return Top(table).isMatrix(table.file()); }

void readDenseMatrix(Table& table, Graph& graph) {
  const Top top(table);
  Matrix matrix = readWithAnyLabels(table, top.layout());
  const auto fail = [&](const std::string& problem) {
    throw InputError(table.file(), 0, fmt::format("has {} rows of {} numbers{}", matrix.height, matrix.width, problem));
  };
  const bool hasRowLabels = !matrix.rowLabels.empty();
  const bool hasColumnLabels = !matrix.columnLabels.empty();
  if (hasRowLabels && hasColumnLabels) {
    graph.say("The labels of the rows and the columns name the cells; equal labels are one cell.");
  } else if (hasRowLabels || hasColumnLabels) {
    if (matrix.height != matrix.width) {
      fail(
          " with labels on one side only. If it is a matrix, it is cut short or needs them on both; if it is an edge "
          "list, name its columns with --pre and --post");
    }
    graph.say(fmt::format("The first {} names the cells.", hasRowLabels ? "column" : "row"));
    (hasRowLabels ? matrix.columnLabels : matrix.rowLabels) = hasRowLabels ? matrix.rowLabels : matrix.columnLabels;
  } else {
    if (matrix.height / kMostRowsForColumn > matrix.width && graph.options().format == ImportOptions::Format::kAuto) {
      fail("; pass --format matrix, or number an edge list's columns with --pre, --post and --weight");
    }
    numberCells(matrix, 0, graph);
  }
  const bool rowsAreTargets = namesTargets(top.corner());
  if (rowsAreTargets) graph.say(fmt::format("The corner, {}, says that rows are targets.", inQuotes(top.corner())));
  graph.begin("matrix", Graph::Timing::kNone);
  connectMatrix(std::move(matrix), !rowsAreTargets, graph);
}

}  // namespace ranvier::import
