#include "io/table.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstring>

#include "base/text.hpp"
#include "io/csv.hpp"

namespace ranvier {
namespace {

constexpr char kPointInDoubt = '?';  // until a number shows that points do not mark thousands
constexpr std::string_view kMinusSign = "\xE2\x88\x92";

std::optional<double> parseWithMark(std::string_view text, char decimalMark) {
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
bool couldBeThousands(std::string_view text, char mark) {
  const std::size_t first = text.find_first_of("0123456789");
  const std::size_t place = text.find(mark);
  return text[first] != '0' && place > first && place - first <= 3 && text.size() - place == 4 &&
         parseIndex(text.substr(place + 1));
}

// Tests eight letters at once for a point or a comma, which differ in one bit.
bool hasMark(std::string_view text) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  if (text.size() < sizeof kOnes) return std::ranges::any_of(text, [](char letter) { return (letter | 2) == '.'; });
  std::uint64_t found = 0;
  for (std::size_t first = 0; first < text.size(); first += sizeof kOnes) {
    std::uint64_t word = 0;
    std::memcpy(&word, &text[std::min(first, text.size() - sizeof word)], sizeof word);
    word = (word | 2 * kOnes) ^ '.' * kOnes;
    found |= (word - kOnes) & ~word;
  }
  return (found & 0x80 * kOnes) != 0;
}

// Most numbers in large tables are such as 3 or -12.
bool parseSmallWhole(std::string_view text, double& value) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  if (text.empty() || text.size() > 15) return false;
  std::int64_t whole = 0;
  for (const char digit : text) {
    if (digit < '0' || digit > '9') return false;
    whole = 10 * whole + (digit - '0');
  }
  value = static_cast<double>(negative ? -whole : whole);
  return true;
}

}  // namespace

std::optional<double> parseNumber(std::string_view text) { return parseWithMark(text, decimalMarkOf(text)); }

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

Table::Table(const std::filesystem::path& file) : Table(InputStream({file})) {}

Table::Table(InputStream stream) : rows_(std::move(stream)) {
  if (probe() && rows_.text().starts_with("%%MatrixMarket")) fail("this is a Matrix Market file, not a table");
  rowLine_ = 0;
  rewind();
}

// A row such as "#b,c,4" is not skipped: its name may really begin with #.
bool Table::isSkipped() const {
  if (cells().empty() || cells()[0].starts_with("```")) return true;
  const std::string_view first = cells()[0];
  return beginsWithHash() && (first == "#" || first.starts_with("# ") || first.starts_with("##") ||
                              (cells().size() == 1 && columnCount() != 1));
}

std::optional<std::size_t> Table::findColumn(std::string_view name) const {
  const std::string key = columnKey(name);
  const auto found = std::ranges::find(keys_, key);
  if (found == keys_.end()) return std::nullopt;
  if (std::ranges::count(keys_, key) > 1) {
    throw InputError(file(), headerLine_, "two columns are called " + inQuotes(name));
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
  throw InputError(file(), headerLine_,
                   fmt::format("there is no column {}; the columns are {}", inQuotes(name), fmt::join(shown, ", ")));
}

std::string Table::columnName(std::size_t column) const {
  return column < columnCount() ? inQuotes(headings_[column]) : std::to_string(column + 1);
}

void Table::rewind() { rows_.moveTo(firstRow_); }

bool Table::next() {
  if (!wholeNumbers_.empty()) wholeNumbers_.clear();
  while (rows_.next()) {
    rowLine_ = rows_.line();
    if (isSkipped()) continue;
    if (beginsWithHash()) fail("is this a comment or a name? Put a space after the # of a comment, or quote the name");
    if (headerLine_ > 0 && std::ranges::equal(cells(), headings_) && columnCount() > 1) {
      fail("this row repeats the header");
    }
    if (cells().size() > columnCount() && columnCount() > 0) {
      fail(fmt::format("this row has {} cells, but the table has {} columns", cells().size(), columnCount()));
    }
    return true;
  }
  if (decimalMark_ == kPointInDoubt) {
    throw InputError(file(), 0,
                     "between semicolons, numbers such as 1.200 could be fractions or thousands; write them with a "
                     "decimal comma, or without the point");
  }
  return false;
}

std::string_view Table::text(std::size_t column) const {
  const std::string_view given = cell(column);
  if (given.empty()) {
    const bool cut = column >= rows_.width() && rows_.endsWithoutNewline();
    fail(fmt::format("column {} is empty in this row{}", columnName(column), cut ? "; is the file cut short?" : ""));
  }
  return withoutFormulaGuard(given);
}

double Table::number(std::size_t column) {
  if (double whole = 0; parseSmallWhole(cell(column), whole)) return whole;
  const std::string_view given = text(column);
  const char mark = decimalMarkOf(given);
  const std::optional<double> value = parseWithMark(given, mark);
  const auto about = [&](std::string_view problem) {
    return fmt::format("{} in column {} {}", inQuotes(given), columnName(column), problem);
  };
  if (!value) fail(about("is not a finite number"));
  if (given.find(mark) == std::string_view::npos) return *value;
  const char earlier = decimalMark_ == kPointInDoubt ? '.' : decimalMark_;
  if (earlier != 0 && earlier != mark) fail(about("has another decimal mark than the numbers before it"));
  if (mark == ',' && decimalMark_ == 0 && rows_.separator() != ';' && couldBeThousands(given, mark)) {
    fail(about("could be a fraction or thousands; write it with a point, or without the comma"));
  }
  const bool inDoubt = mark == '.' && decimalMark_ != '.' && rows_.separator() == ';' && couldBeThousands(given, mark);
  decimalMark_ = inDoubt ? kPointInDoubt : mark;
  return *value;
}

std::string_view Table::neuron(std::size_t column) {
  const std::string_view given = text(column);
  if (!hasMark(given)) return given;
  const std::size_t mark = given.find_first_of(".,");
  if (mark + 1 == given.size()) return given;
  // Most such ids are as pandas writes them, 29.0.
  if (double whole = 0; given.substr(mark) == ".0" && given[0] > '0' && parseSmallWhole(given.substr(0, mark), whole)) {
    return given.substr(0, mark);
  }
  const std::optional<double> value = parseWithMark(given, given[mark]);
  if (!value || *value != std::floor(*value) || (given[mark] == ',' && couldBeThousands(given, ','))) return given;
  std::string& digits = wholeNumbers_.emplace_back(fmt::format("{:.0f}", *value));
  const std::size_t shown = std::min(given.find_first_of("eE"), given.size()) - 1;
  if (std::fabs(*value) >= 0x1p53 || shown < digits.size()) {
    fail(fmt::format("the id {} was rounded when the file was saved; save ids as text", inQuotes(given)));
  }
  return digits;
}

}  // namespace ranvier
