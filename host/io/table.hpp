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

#include "ranvier/error.hpp"

namespace ranvier {

// A whole UTF-8 file, without its byte order mark.
std::string readText(const std::filesystem::path& file, std::uint64_t mostBytes = UINT64_MAX);

// A column's name without case, punctuation or one of our units: "Time (ms)" becomes "time".
std::string columnKey(std::string_view name);

class Table {
 public:
  using HeaderTest = std::function<bool(std::span<const std::string>)>;

  explicit Table(const std::filesystem::path& file);
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  // Looks near the top for a row whose column keys `accepts`, and makes it the header.
  bool findHeader(const HeaderTest& accepts);

  // Finds the header that has all of `names`, or fails.
  void requireHeader(std::initializer_list<std::string_view> names);

  // Takes the file to have no header. Its first row is then the first that is as wide as most.
  void assumeNoHeader();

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

  std::string_view cell(std::size_t column) const { return column < cells_.size() ? cells_[column] : ""; }
  bool holdsNumber(std::size_t column) const;

  const std::string& file() const { return file_; }
  std::uint64_t line() const { return rowLine_; }
  [[noreturn]] void fail(const std::string& problem) const { throw InputError(file_, rowLine_, problem); }

 private:
  struct Cursor {
    std::size_t offset = 0;
    std::uint64_t line = 1;
  };

  bool findHeaderAmong(bool comments, const HeaderTest& accepts);
  bool nextRowConfirmsHeader();
  bool splitRow(bool strict);
  bool takeQuotedCell();
  void takePlainCell();
  bool atRowEnd() const;
  void skipBlanks();
  bool isSkipped() const;

  std::string file_;
  std::string text_;
  char separator_ = ',';  // a space stands for any run of blanks
  Cursor cursor_;
  Cursor firstRow_;
  std::uint64_t rowLine_ = 0;
  std::uint64_t headerLine_ = 0;
  bool rowBeginsWithHash_ = false;
  char decimalMark_ = 0;
  std::vector<std::string_view> cells_;
  std::deque<std::string> rewritten_;  // cells of this row that differ from their text in the file
  std::vector<std::string> headings_;
  std::vector<std::string> keys_;
};

}  // namespace ranvier
