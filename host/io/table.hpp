// Reads delimited text as people save it: any usual separator, quotes, a title above the header, empty rows.
#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/row_reader.hpp"
#include "ranvier/error.hpp"

namespace ranvier {

// A column's name without case, punctuation or one of our units: "Time (ms)" becomes "time".
std::string columnKey(std::string_view name);

// The value of a finite number with a decimal point or comma.
std::optional<double> parseNumber(std::string_view text);

class Table {
 public:
  using HeaderTest = std::function<bool(std::span<const std::string>)>;

  explicit Table(const std::filesystem::path& file);  // it may be compressed
  explicit Table(InputStream stream);
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  // Looks near the top for a row whose column keys `accepts`, and makes it the header.
  bool findHeader(const HeaderTest& accepts);

  // Finds the header that has all of `names`, or fails.
  void requireHeader(std::initializer_list<std::string_view> names);

  // Takes the file to have no header. Its first row is then the first that is as wide as most.
  void assumeNoHeader();

  // Takes the file to be rows of any width, with neither a header nor a title.
  void assumeGrid();

  std::size_t columnCount() const { return headings_.size(); }
  const std::vector<std::string>& headings() const { return headings_; }  // numbers from 1, without a header
  std::optional<std::size_t> findColumn(std::string_view name) const;
  std::size_t column(std::string_view name) const;

  // Moves to the next row that holds anything.
  bool next();
  void rewind();

  // These fail on an empty cell. A text lasts until the next row.
  std::string_view text(std::size_t column) const;
  double number(std::size_t column);
  std::string_view neuron(std::size_t column);  // a name, or a whole number in plain digits however it was written

  std::string_view cell(std::size_t column) const { return column < cells().size() ? cells()[column] : ""; }
  std::span<const std::string_view> cells() const { return rows_.cells(); }  // without empty ones at the end
  bool holdsNumber(std::size_t column) const { return parseNumber(cell(column)).has_value(); }
  const RowReader& row() const { return rows_; }

  const std::string& file() const { return rows_.file(); }
  std::uint64_t line() const { return rowLine_; }
  [[noreturn]] void fail(const std::string& problem) const { throw InputError(file(), rowLine_, problem); }

 private:
  // The first row of the most common width.
  struct Shape {
    std::size_t width = 0;
    RowReader::Cursor first;
    int rows = 0;
  };

  bool findHeaderAmong(bool comments, const HeaderTest& accepts);
  bool nextRowConfirmsHeader();
  RowReader::Cursor topWithoutHeader();
  Shape chooseSeparator(bool countsEmptyCells);
  bool probe();
  bool beginsWithHash() const { return rows_.text().starts_with('#'); }
  bool isSkipped() const;
  std::string columnName(std::size_t column) const;

  RowReader rows_;
  RowReader::Cursor firstRow_;
  std::uint64_t rowLine_ = 0;
  std::uint64_t headerLine_ = 0;
  char decimalMark_ = 0;
  std::deque<std::string> wholeNumbers_;  // ids of this row that were written with a fraction of zero
  std::vector<std::string> headings_;
  std::vector<std::string> keys_;
};

}  // namespace ranvier
