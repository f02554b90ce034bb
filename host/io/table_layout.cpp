// How a Table finds its separator, its header and its first row.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "io/table.hpp"

namespace ranvier {
namespace {

constexpr std::string_view kSeparators = ",\t;| ";
constexpr int kRowsAtTop = 100;
constexpr std::uint64_t kLinesAtTop = 10'000;  // with the empty ones

}  // namespace

bool Table::probe() {
  const bool found = rows_.cursor().line <= kLinesAtTop && rows_.probe();
  rowLine_ = rows_.line();
  return found;
}

// Any sentence splits into words, so a header made of words must be as wide as the row under it.
bool Table::nextRowConfirmsHeader() {
  if (std::ranges::count(keys_, "") > 0) return false;
  const RowReader::Cursor start = rows_.cursor();
  bool found = probe();
  while (found && isSkipped()) found = probe();
  const bool confirms = !found || cells().size() == keys_.size();
  rows_.moveTo(start);
  return confirms;
}

bool Table::findHeaderAmong(bool comments, const HeaderTest& accepts) {
  const bool words = rows_.separator() == ' ';
  rows_.moveTo({});
  for (int row = 0; row < kRowsAtTop && probe(); ++row) {
    if (cells().empty() || beginsWithHash() != comments) continue;
    const std::span<const std::string_view> names = cells().subspan(cells()[0] == "#" && words ? 1 : 0);
    keys_.clear();
    std::ranges::transform(names, std::back_inserter(keys_), columnKey);
    if (!accepts(keys_)) continue;
    std::vector<std::string> headings(names.begin(), names.end());
    const std::uint64_t line = rowLine_;
    if ((comments || words) && !nextRowConfirmsHeader()) continue;
    headings_ = std::move(headings);
    rowLine_ = headerLine_ = line;
    firstRow_ = rows_.cursor();
    return true;
  }
  keys_.clear();
  return false;
}

// NumPy writes its header as a comment.
bool Table::findHeader(const HeaderTest& accepts) {
  for (const bool comments : {false, true}) {
    for (const char separator : kSeparators) {
      rows_.setSeparator(separator);
      if (findHeaderAmong(comments, accepts)) return true;
    }
  }
  return false;
}

void Table::requireHeader(std::initializer_list<std::string_view> names) {
  const auto countIn = [&](std::span<const std::string> keys) {
    return std::ranges::count_if(names, [&](std::string_view name) { return std::ranges::count(keys, name) > 0; });
  };
  for (auto wanted = std::ssize(names); wanted > 0; --wanted) {
    if (!findHeader([&](std::span<const std::string> keys) { return countIn(keys) >= wanted; })) continue;
    for (const std::string_view name : names) column(name);
    return;
  }
  throw InputError(file(), 1, fmt::format("there is no header row that names {}", fmt::join(names, ", ")));
}

// Collections of graphs begin their edge lists with comments in the style of Matrix Market.
RowReader::Cursor Table::topWithoutHeader() {
  RowReader::Cursor top;
  for (rows_.moveTo(top); probe() && rows_.text().starts_with('%');) {
    const std::string_view rest = rows_.text().substr(1);
    if (!rest.empty() && !rest.starts_with(' ') && !rest.starts_with('%')) break;
    top = rows_.cursor();
  }
  return top;
}

// Where two separators fit equally many rows, a comma is more likely the decimal mark.
Table::Shape Table::chooseSeparator(bool countsEmptyCells) {
  headings_.clear();
  headerLine_ = 0;
  const RowReader::Cursor top = topWithoutHeader();
  Shape best;
  char chosen = 0;
  for (const char separator : std::string_view("\t;|, ")) {
    rows_.setSeparator(separator);
    rows_.moveTo(top);
    std::map<std::size_t, Shape> shapes;
    RowReader::Cursor start;
    for (int row = 0; row < kRowsAtTop && (start = rows_.cursor(), probe());) {
      if (isSkipped()) continue;
      ++row;
      const std::size_t width = countsEmptyCells && separator != ' ' ? rows_.width() : cells().size();
      if (width < 2) continue;
      Shape& shape = shapes.try_emplace(width, Shape{width, start}).first->second;
      ++shape.rows;
      const bool mayBeWords = separator == ' ' && chosen != 0 && chosen != ' ' && 2 * best.rows > shape.rows;
      if (shape.rows <= best.rows || mayBeWords) continue;
      best = shape;
      chosen = separator;
    }
  }
  if (chosen == 0) throw InputError(file(), 1, "there are no rows with two or more columns");
  rows_.setSeparator(chosen);
  rows_.moveTo(top);
  return best;
}

void Table::assumeNoHeader() {
  const Shape shape = chooseSeparator(false);
  firstRow_ = shape.first;
  // What stands above may be a title, unless it looks like a row that lacks a cell or has too many.
  while (rows_.cursor().offset < firstRow_.offset && probe()) {
    const std::size_t width = cells().size();
    if (isSkipped() || width < 2) continue;
    if (holdsNumber(0) || holdsNumber(width - 1) || width + 1 == shape.width) {
      fail(fmt::format("this row has {} cells, but most have {}; if it is a title, begin it with \"# \"", width,
                       shape.width));
    }
  }
  for (std::size_t i = 1; i <= shape.width; ++i) headings_.push_back(std::to_string(i));
  keys_ = headings_;
  rewind();
}

void Table::assumeGrid() {
  chooseSeparator(true);
  keys_.clear();
  firstRow_ = rows_.cursor();
}

}  // namespace ranvier
