#include "io/table.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <map>

#include "io/csv.hpp"
#include "network/place.hpp"

namespace ranvier {
namespace {

constexpr std::string_view kSeparators = ",\t;| ";
constexpr int kRowsAtTop = 100;
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr std::string_view kMinusSign = "\xE2\x88\x92";

std::string_view trimmed(std::string_view text) {
  while (true) {
    if (text.starts_with(' ') || text.starts_with('\t')) {
      text.remove_prefix(1);
    } else if (text.ends_with(' ') || text.ends_with('\t')) {
      text.remove_suffix(1);
    } else if (text.starts_with(kNoBreakSpace)) {
      text.remove_prefix(kNoBreakSpace.size());
    } else if (text.ends_with(kNoBreakSpace)) {
      text.remove_suffix(kNoBreakSpace.size());
    } else {
      return text;
    }
  }
}

std::optional<double> parseNumber(std::string_view text, char decimalMark) {
  const bool negated = text.starts_with(kMinusSign);
  text.remove_prefix(negated ? kMinusSign.size() : text.starts_with('+') ? 1 : 0);
  double value = 0;
  const fast_float::parse_options options(fast_float::chars_format::general, decimalMark);
  const auto [end, error] = fast_float::from_chars_advanced(text.begin(), text.end(), value, options);
  if (error != std::errc() || end != text.end() || !std::isfinite(value)) return std::nullopt;
  return negated ? -value : value;
}

char decimalMarkOf(std::string_view text) { return text.find(',') == std::string_view::npos ? '.' : ','; }

// Such as 1,234: a fraction in one country, and a thousand times that in another.
bool couldBeThousands(std::string_view text) {
  const std::size_t first = text.find_first_of("0123456789");
  const std::size_t comma = text.find(',');
  return text[first] != '0' && comma > first && comma - first <= 3 && text.size() - comma == 4;
}

}  // namespace

std::string readText(const std::filesystem::path& file, std::uint64_t mostBytes) {
  std::ifstream in(file, std::ios::binary);
  if (!in) throw InputError(file.string(), 0, fmt::format("cannot be read: {}", std::strerror(errno)));
  std::error_code unknown;
  if (std::filesystem::is_directory(file, unknown)) throw InputError(file.string(), 0, "is a folder, not a file");
  std::string text;
  const std::uintmax_t size = std::filesystem::file_size(file, unknown);
  if (!unknown && size <= mostBytes) text.reserve(size);
  std::array<char, 1 << 16> buffer{};
  while (in.read(buffer.data(), buffer.size()).gcount() > 0) {
    const std::string_view piece(buffer.data(), static_cast<std::size_t>(in.gcount()));
    if (piece.find('\0') != std::string_view::npos) {
      throw InputError(file.string(), 0, "is not UTF-8 text; unpack it, or save it as UTF-8");
    }
    if (text.size() + piece.size() > mostBytes) {
      throw InputError(file.string(), 0, fmt::format("is larger than the limit of {} bytes", mostBytes));
    }
    text += piece;
  }
  if (in.bad()) throw InputError(file.string(), 0, fmt::format("cannot be read: {}", std::strerror(errno)));
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

std::string columnKey(std::string_view name) {
  std::string key;
  std::size_t lastWord = 0;
  bool inWord = false;
  for (const unsigned char c : name) {
    const bool letter = std::isalnum(c) != 0 || c >= 0x80;
    if (letter && !inWord) lastWord = key.size();
    if (letter) key += static_cast<char>(std::tolower(c));
    inWord = letter;
  }
  const std::string unit = key.substr(lastWord);
  if (lastWord > 0 && (unit == "ms" || unit == "mv" || unit == "pa" || unit == "hz")) key.resize(lastWord);
  return key;
}

Table::Table(const std::filesystem::path& file) : file_(file.string()), text_(readText(file)) {
  if (text_.starts_with("%%MatrixMarket")) throw InputError(file_, 1, "this is a Matrix Market file, not a table");
}

bool Table::atRowEnd() const {
  return cursor_.offset == text_.size() || text_[cursor_.offset] == '\n' || text_[cursor_.offset] == '\r';
}

void Table::skipBlanks() {
  while (text_[cursor_.offset] == ' ' || (text_[cursor_.offset] == '\t' && separator_ != '\t')) ++cursor_.offset;
}

void Table::takePlainCell() {
  const std::size_t first = cursor_.offset;
  const char other = separator_ == ' ' ? '\t' : separator_;
  while (!atRowEnd() && text_[cursor_.offset] != separator_ && text_[cursor_.offset] != other) ++cursor_.offset;
  cells_.push_back(trimmed(std::string_view(text_).substr(first, cursor_.offset - first)));
}

// False if the quote is not closed, or text follows it.
bool Table::takeQuotedCell() {
  std::string& cell = rewritten_.emplace_back();
  do {
    const std::size_t close = text_.find('"', cursor_.offset + 1);
    if (close == std::string::npos) return false;
    cell.append(text_, cursor_.offset + 1, close - cursor_.offset);
    cursor_.offset = close + 1;
  } while (text_[cursor_.offset] == '"');
  cell.pop_back();
  cursor_.line += static_cast<std::uint64_t>(std::ranges::count(cell, '\n'));
  cells_.push_back(trimmed(cell));
  const std::size_t end = cursor_.offset;
  skipBlanks();
  return atRowEnd() || text_[cursor_.offset] == separator_ || (separator_ == ' ' && cursor_.offset > end);
}

// False at the end of the file. Unless `strict`, a line with broken quotes is a row without cells.
bool Table::splitRow(bool strict) {
  if (cursor_.offset == text_.size()) return false;
  const Cursor start = cursor_;
  rowLine_ = cursor_.line;
  rowBeginsWithHash_ = text_[cursor_.offset] == '#';
  cells_.clear();
  rewritten_.clear();
  while (true) {
    skipBlanks();
    if (text_[cursor_.offset] != '"') {
      takePlainCell();
    } else if (!takeQuotedCell()) {
      if (strict && !rowBeginsWithHash_) fail("a quoted cell is not closed properly");
      cells_.clear();
      cursor_ = {std::min(text_.find_first_of("\r\n", start.offset), text_.size()), start.line};
    }
    if (atRowEnd()) break;
    if (separator_ != ' ') ++cursor_.offset;
  }
  while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
  if (text_[cursor_.offset] == '\r') ++cursor_.offset;
  if (text_[cursor_.offset] == '\n') ++cursor_.offset;
  ++cursor_.line;
  return true;
}

// A row such as "#b,c,4" is not skipped: its name may really begin with #.
bool Table::isSkipped() const {
  if (cells_.empty() || cells_[0].starts_with("```")) return true;
  return rowBeginsWithHash_ && (cells_[0] == "#" || cells_[0].starts_with("# ") || cells_[0].starts_with("##") ||
                                (cells_.size() == 1 && columnCount() != 1));
}

// Any sentence splits into words, so a header made of words must be as wide as the row under it.
bool Table::nextRowConfirmsHeader() {
  if (std::ranges::count(keys_, "") > 0) return false;
  const Cursor start = cursor_;
  while (splitRow(false) && isSkipped()) {
  }
  const bool confirms = isSkipped() || cursor_.offset == start.offset || cells_.size() == keys_.size();
  cursor_ = start;
  return confirms;
}

bool Table::findHeaderAmong(bool comments, const HeaderTest& accepts) {
  cursor_ = {};
  for (int row = 0; row < kRowsAtTop && splitRow(false); ++row) {
    if (cells_.empty() || rowBeginsWithHash_ != comments) continue;
    if (cells_[0] == "#" && separator_ == ' ') cells_.erase(cells_.begin());
    keys_.clear();
    std::ranges::transform(cells_, std::back_inserter(keys_), columnKey);
    if (!accepts(keys_)) continue;
    std::vector<std::string> headings(cells_.begin(), cells_.end());
    const std::uint64_t line = rowLine_;
    if ((comments || separator_ == ' ') && !nextRowConfirmsHeader()) continue;
    headings_ = std::move(headings);
    rowLine_ = headerLine_ = line;
    firstRow_ = cursor_;
    return true;
  }
  keys_.clear();
  return false;
}

// NumPy writes its header as a comment.
bool Table::findHeader(const HeaderTest& accepts) {
  for (const bool comments : {false, true}) {
    for (const char separator : kSeparators) {
      separator_ = separator;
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
  throw InputError(file_, 1, fmt::format("there is no header row that names {}", fmt::join(names, ", ")));
}

void Table::assumeNoHeader() {
  struct Shape {
    int rows = 0;
    Cursor first;
  };
  // Where two separators fit equally many rows, a comma is more likely the decimal mark.
  int mostRows = 0;
  char best = 0;
  std::size_t width = 0;
  for (const char separator : std::string_view("\t;|, ")) {
    separator_ = separator;
    cursor_ = {};
    std::map<std::size_t, Shape> shapes;
    Cursor start;
    for (int row = 0; row < kRowsAtTop && (start = cursor_, splitRow(false)); row += cells_.empty() ? 0 : 1) {
      if (cells_.size() < 2 || isSkipped()) continue;
      Shape& shape = shapes.try_emplace(cells_.size(), Shape{0, start}).first->second;
      ++shape.rows;
      if (shape.rows <= mostRows || (separator == ' ' && best != 0 && best != ' ' && 2 * mostRows > shape.rows)) {
        continue;
      }
      mostRows = shape.rows;
      best = separator;
      width = cells_.size();
      firstRow_ = shape.first;
    }
  }
  if (best == 0) throw InputError(file_, 1, "there are no rows with two or more columns");
  separator_ = best;

  // What stands above may be a title, unless it looks like a row that lacks a cell or has too many.
  for (cursor_ = {}; cursor_.offset < firstRow_.offset && splitRow(false);) {
    if (isSkipped() || cells_.size() < 2) continue;
    if (holdsNumber(0) || holdsNumber(cells_.size() - 1) || cells_.size() + 1 == width) {
      fail(fmt::format("this row has {} cells, but most have {}; if it is a title, begin it with \"# \"", cells_.size(),
                       width));
    }
  }
  for (std::size_t i = 1; i <= width; ++i) headings_.push_back(std::to_string(i));
  keys_ = headings_;
  rewind();
}

std::optional<std::size_t> Table::findColumn(std::string_view name) const {
  const std::string key = columnKey(name);
  const auto found = std::ranges::find(keys_, key);
  if (found == keys_.end()) return std::nullopt;
  if (std::ranges::count(keys_, key) > 1) {
    throw InputError(file_, headerLine_, "two columns are called " + inQuotes(name));
  }
  return static_cast<std::size_t>(found - keys_.begin());
}

std::size_t Table::column(std::string_view name) const {
  const std::optional<std::size_t> found = findColumn(name);
  if (found) return *found;
  std::vector<std::string> shown;
  std::ranges::transform(headings_, std::back_inserter(shown),
                         [](const std::string& heading) { return inQuotes(heading); });
  shown.resize(std::min<std::size_t>(shown.size(), 20));
  throw InputError(file_, headerLine_,
                   fmt::format("there is no column {}; the columns are {}", inQuotes(name), fmt::join(shown, ", ")));
}

void Table::rewind() { cursor_ = firstRow_; }

bool Table::next() {
  while (splitRow(true)) {
    if (isSkipped()) continue;
    if (rowBeginsWithHash_) {
      fail("is this a comment or a name? Put a space after the # of a comment, or quote the name");
    }
    if (headerLine_ > 0 && std::ranges::equal(cells_, headings_) && columnCount() > 1) {
      fail("this row repeats the header");
    }
    if (cells_.size() > columnCount()) {
      fail(fmt::format("this row has {} cells, but the table has {} columns", cells_.size(), columnCount()));
    }
    return true;
  }
  return false;
}

std::string_view Table::text(std::size_t column) const {
  if (cell(column).empty()) fail(fmt::format("column {} is empty in this row", inQuotes(headings_[column])));
  return withoutFormulaGuard(cells_[column]);
}

bool Table::holdsNumber(std::size_t column) const {
  return parseNumber(cell(column), decimalMarkOf(cell(column))).has_value();
}

double Table::number(std::size_t column) {
  const std::string_view given = text(column);
  const char mark = decimalMarkOf(given);
  const std::optional<double> value = parseNumber(given, mark);
  const auto about = [&](std::string_view problem) {
    return fmt::format("{} in column {} {}", inQuotes(given), inQuotes(headings_[column]), problem);
  };
  if (!value) fail(about("is not a finite number"));
  if (given.find(mark) == std::string_view::npos) return *value;
  if (decimalMark_ != 0 && decimalMark_ != mark) fail(about("has another decimal mark than the numbers before it"));
  if (mark == ',' && decimalMark_ == 0 && separator_ != ';' && couldBeThousands(given)) {
    fail(about("could be a fraction or thousands; write it with a point, or without the comma"));
  }
  decimalMark_ = mark;
  return *value;
}

std::string_view Table::neuron(std::size_t column) {
  const std::string_view given = text(column);
  const std::size_t mark = given.find_first_of(".,");
  if (mark == std::string_view::npos || mark + 1 == given.size()) return given;
  const std::optional<double> value = parseNumber(given, given[mark]);
  if (!value || *value != std::floor(*value) || (given[mark] == ',' && couldBeThousands(given))) return given;
  std::string& digits = rewritten_.emplace_back(fmt::format("{:.0f}", *value));
  const std::size_t shown = std::min(given.find_first_of("eE"), given.size()) - 1;
  if (std::fabs(*value) >= 0x1p53 || shown < digits.size()) {
    fail(fmt::format("the id {} was rounded when the file was saved; save ids as text", inQuotes(given)));
  }
  return digits;
}

}  // namespace ranvier
