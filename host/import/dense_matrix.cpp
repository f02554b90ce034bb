// Matrices that are written out in full, with labels on both sides, on one, or on none.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "import/matrix.hpp"
#include "import/matrix_layout.hpp"
#include "import/readers.hpp"

namespace ranvier::import {
namespace {

using kernels::u32;
using Row = std::vector<std::string>;

constexpr u32 kMostRowsForColumn = 50;
constexpr u32 kMostRisingByChance = 5;

class Reader {
 public:
  Reader(Table& table, Layout layout) : table_(table), layout_(std::move(layout)) {}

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

Matrix readWithAnyLabels(Table& table, Layout layout, bool asks) {
  Matrix matrix = Reader(table, layout).read();
  if (layout.hasHeader || layout.firstValue > 0) return matrix;
  const bool idsAbove = matrix.height >= matrix.width && couldBeIds(matrix, &Matrix::Entry::row, matrix.width);
  const bool idsBeside = matrix.width >= matrix.height && couldBeIds(matrix, &Matrix::Entry::column, matrix.height);
  if (asks && idsAbove && idsBeside && matrix.width > kMostRisingByChance) {
    throw InputError(table.file(), 0,
                     "do the first row and column hold ids? Empty the corner if so, or else pass --format matrix");
  }
  layout.hasHeader = idsAbove && matrix.height == matrix.width + 1;
  layout.firstValue = idsBeside && matrix.width == matrix.height + 1 ? 1 : 0;
  return layout.hasHeader || layout.firstValue > 0 ? Reader(table, layout).read() : std::move(matrix);
}

// Either would pass for further cells.
void refuseTotalsAndOtherCase(const Matrix& matrix, const std::string& file) {
  for (const Row* labels : {&matrix.rowLabels, &matrix.columnLabels}) {
    if (!hasAny(std::array{columnKey(labels->back())}, {"total", "totals", "grandtotal", "sum", "all"})) continue;
    throw InputError(file, 0,
                     fmt::format("the last {}, {}, looks like a total; remove it, or rename the cell",
                                 labels == &matrix.rowLabels ? "row" : "column", inQuotes(labels->back())));
  }
  const std::set rows(matrix.rowLabels.begin(), matrix.rowLabels.end());
  const std::set columns(matrix.columnLabels.begin(), matrix.columnLabels.end());
  std::set<std::string> onlyRows;
  for (const std::string& label : rows) {
    if (!columns.contains(label)) onlyRows.insert(lowered(label));
  }
  for (const std::string& label : columns) {
    if (rows.contains(label) || !onlyRows.contains(lowered(label))) continue;
    throw InputError(file, 0,
                     fmt::format("the column {} differs from a row's label only in letter case", inQuotes(label)));
  }
}

// R numbers columns V1, V2, …, puts an X before a number, and turns punctuation into points.
bool columnsAreRenamedRows(const Matrix& matrix) {
  const auto alike = [](const std::string& row, const std::string& column) {
    const std::string key = columnKey(column);
    return key == columnKey(row) || (parseIndex(row) && (key == 'v' + row || key == 'x' + row));
  };
  return matrix.rowLabels != matrix.columnLabels && std::ranges::equal(matrix.rowLabels, matrix.columnLabels, alike);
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

void readDenseMatrix(Table& table, Graph& graph) {
  const Layout layout = findLayout(table);
  const bool asks = graph.options().format == ImportOptions::Format::kAuto;
  Matrix matrix = readWithAnyLabels(table, layout, asks);
  const auto fail = [&](const std::string& problem) {
    throw InputError(table.file(), 0, fmt::format("has {} rows of {} numbers{}", matrix.height, matrix.width, problem));
  };
  const bool hasRowLabels = !matrix.rowLabels.empty();
  const bool hasColumnLabels = !matrix.columnLabels.empty();
  if (hasRowLabels && hasColumnLabels) {
    refuseTotalsAndOtherCase(matrix, table.file());
    if (asks && matrix.width <= kWidestEdgeList && matrix.height > matrix.width &&
        parseIndex(matrix.rowLabels.back())) {
      fail("; pass --format matrix, or name an edge list's columns with --pre, --post and --weight");
    }
    if (asks && columnsAreRenamedRows(matrix)) {
      fail(
          ", whose columns seem to be its rows under other labels; make them equal, or pass --format matrix if they "
          "are different cells");
    }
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
    if (matrix.height / kMostRowsForColumn > matrix.width && asks) {
      fail("; pass --format matrix, or number an edge list's columns with --pre, --post and --weight");
    }
    numberCells(matrix, 0, graph);
  }
  const bool rowsAreTargets = namesTargets(layout.corner);
  if (rowsAreTargets) graph.say(fmt::format("The corner, {}, says that rows are targets.", inQuotes(layout.corner)));
  graph.begin("matrix", Graph::Timing::kNone);
  connectMatrix(std::move(matrix), !rowsAreTargets, graph);
}

}  // namespace ranvier::import
