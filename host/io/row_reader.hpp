// Splits UTF-8 text into rows and cells as it streams by.
#pragma once

#include <array>
#include <deque>
#include <span>

#include "io/input_stream.hpp"

namespace ranvier {

// Without spaces, tabs and no-break spaces at its ends.
std::string_view trimmed(std::string_view text);

// Throws InputError if a piece of a file cannot be part of UTF-8 text.
void refuseBinary(std::string_view piece, const std::string& file);

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

class RowReader {
 public:
  struct Cursor {
    std::uint64_t offset = 0;
    std::uint64_t line = 1;
  };

  explicit RowReader(InputStream stream);

  // A space stands for any run of blanks.
  void setSeparator(char separator);
  char separator() const { return separator_; }

  // False at the end of the file. Broken quotes are an error, except in a row that begins with `comment`.
  bool next(char comment = '#');

  // For trying out the top of a file: broken quotes give a row without cells, and the text stays in memory.
  bool probe();

  // Going back beyond the top of a long file reads it again.
  Cursor cursor() const { return {dropped_ + position_, nextLine_}; }
  void moveTo(Cursor cursor);

  // These last until the next row. Empty cells at its end count only towards its width.
  std::span<const std::string_view> cells() const { return cells_; }
  std::string_view text() const { return row_; }
  std::size_t width() const { return width_; }
  bool endsWithoutNewline() const { return row_.data() + row_.size() == text_.data() + text_.size(); }

  std::uint64_t line() const { return line_; }
  const std::string& file() const { return file_; }

 private:
  enum class Split : std::uint8_t { kDone, kBroken, kNeedsText };

  bool read(bool strict, char comment);
  void load(bool mayDrop);
  Split split();
  Split takeQuotedCell(const char*& at);
  void skipBlanks(const char*& at) const;
  bool atRowEnd(const char* at) const { return *at == '\n' || *at == '\r' || *at == '\0'; }

  InputStream stream_;
  std::string file_;
  std::string text_;
  std::uint64_t dropped_ = 0;  // bytes before text_
  std::size_t position_ = 0;
  std::size_t complete_ = 0;  // where the last whole line ends
  bool ended_ = false;
  char separator_ = ',';
  std::array<bool, 256> endsCell_{};

  std::uint64_t line_ = 0;
  std::uint64_t nextLine_ = 1;
  std::string_view row_;
  std::size_t width_ = 0;
  std::vector<std::string_view> cells_;
  std::deque<std::string> unquoted_;  // cells with doubled quotes in them
};

}  // namespace ranvier
