#include "import/matrix_layout.hpp"

#include <algorithm>
#include <set>

#include "import/headings.hpp"

namespace ranvier::import {
namespace {

using Row = std::vector<std::string>;

constexpr std::size_t kRowsAtTop = 30;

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
    if (layout_.firstLabel > 0) layout_.corner = header()[layout_.firstLabel - 1];
  }

  const Layout& layout() const { return layout_; }

  bool isMatrix(const std::string& file) const {
    if (std::ranges::none_of(body(), [](const Row& row) { return std::ranges::any_of(row, isNumber); })) return false;
    const std::size_t width = layout_.hasHeader ? labels().size() : widest_ - layout_.firstValue;
    Row rowLabels;
    std::size_t zeros = 0;
    std::size_t texts = 0;
    for (const Row& row : body()) {
      if (row.size() < layout_.firstValue || (layout_.hasHeader && row == header())) continue;
      const auto values = std::span(row).subspan(layout_.firstValue, std::min(width, row.size() - layout_.firstValue));
      texts += std::ranges::count_if(values, isText);
      zeros += std::ranges::count_if(values, [](const std::string& cell) { return parseNumber(cell) == 0.0; });
      if (layout_.firstValue > 0) rowLabels.push_back(row[layout_.firstValue - 1]);
    }
    if (2 * texts > body().size()) return false;  // fewer are faults, which reading will name
    if (width > kWidestEdgeList) return true;
    if (layout_.hasHeader && layout_.firstValue > 0) {
      const bool cornerTells = layout_.corner.empty() || layout_.corner.find_first_of("/\\") != std::string::npos;
      const bool mayBeEdges = width < 3 && !cornerTells && rowLabels.size() != width;
      return (hasAny(labels(), rowLabels) && !mayBeEdges) ||
             (cornerTells && width > 1 && std::ranges::all_of(rowLabels, isText));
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

}  // namespace

Layout findLayout(Table& table) { return Top(table).layout(); }

bool isDenseMatrix(Table& table) { return Top(table).isMatrix(table.file()); }

bool isMissing(std::string_view cell) {
  return cell == "NaN" || cell == "nan" || cell == "NA" || cell == "#N/A" || cell == "-";
}

}  // namespace ranvier::import
