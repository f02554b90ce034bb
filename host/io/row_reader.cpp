#include "io/row_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "ranvier/error.hpp"

namespace ranvier {
namespace {

constexpr std::size_t kLongestRow = 1 << 26;
constexpr std::size_t kLongestQuote = 1 << 20;  // that runs over several lines
constexpr std::size_t kKeptTop = 1 << 20;       // so that a pipe can go back to its first rows
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

bool isPlain(char letter) { return static_cast<signed char>(letter) > ' '; }

// Passes eight letters at a time, up to a separator or a control character such as a tab or a line break.
const char* skipOrdinary(const char* at, const char* end, char separator) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  for (std::uint64_t word = 0; end - at >= 8; at += sizeof word) {
    std::memcpy(&word, at, sizeof word);
    const std::uint64_t others = word ^ static_cast<unsigned char>(separator) * kOnes;
    const std::uint64_t stops = (((others - kOnes) & ~others) | ((word - ' ' * kOnes) & ~word)) & 0x80 * kOnes;
    if (stops != 0) return at + std::countr_zero(stops) / 8;
  }
  return at;
}

std::string_view cellOf(const char* begin, const char* end) {
  const std::string_view cell(begin, static_cast<std::size_t>(end - begin));
  return begin == end || (isPlain(*begin) && isPlain(end[-1])) ? cell : trimmed(cell);
}

}  // namespace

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

void refuseBinary(std::string_view piece, const std::string& file) {
  if (piece.find('\0') == std::string_view::npos) return;
  throw InputError(file, 0, "is not UTF-8 text; unpack it, or save it as UTF-8");
}

RowReader::RowReader(InputStream stream) : stream_(std::move(stream)), file_(stream_.source().name()) {
  setSeparator(separator_);
  load(false);
}

void RowReader::setSeparator(char separator) {
  separator_ = separator;
  endsCell_ = {};
  for (const char letter : {'\0', '\n', '\r', separator, separator == ' ' ? '\t' : separator}) {
    endsCell_[static_cast<unsigned char>(letter)] = true;
  }
}

// Reads on until there is at least one more whole line. What waits doubles, so that a long row is split few times.
void RowReader::load(bool mayDrop) {
  if (mayDrop && dropped_ + position_ > kKeptTop) {
    text_.erase(0, position_);
    complete_ -= position_;
    dropped_ += std::exchange(position_, 0);
  }
  const std::size_t wanted = 2 * complete_ - position_;
  while (!ended_ && complete_ <= wanted) {
    if (text_.size() - complete_ > kLongestRow) {
      throw InputError(file_, nextLine_, fmt::format("a row is longer than the limit of {} MiB", kLongestRow >> 20));
    }
    std::string_view piece = stream_.read();
    refuseBinary(piece, file_);
    ended_ = piece.empty();
    if (dropped_ == 0 && text_.empty() && piece.starts_with(kByteOrderMark)) piece.remove_prefix(kByteOrderMark.size());
    text_ += piece;
    // A carriage return at the very end may be half of a line break.
    const std::size_t last = piece.substr(0, piece.size() - (piece.ends_with('\r') ? 1 : 0)).find_last_of("\r\n");
    if (last != std::string_view::npos) complete_ = text_.size() - piece.size() + last + 1;
  }
  if (ended_) complete_ = text_.size();
}

void RowReader::moveTo(Cursor cursor) {
  if (cursor.offset < dropped_) {
    std::error_code unknown;
    if (!std::filesystem::is_regular_file(stream_.source().file, unknown)) {
      throw InputError(file_, 0, "must be read twice, which a pipe cannot be; save it as a file");
    }
    stream_ = InputStream(stream_.source());
    text_.clear();
    dropped_ = position_ = complete_ = 0;
    ended_ = false;
    while (!ended_ && complete_ < cursor.offset) load(false);
  }
  position_ = std::min<std::size_t>(cursor.offset - dropped_, complete_);
  nextLine_ = cursor.line;
}

void RowReader::skipBlanks(const char*& at) const {
  while (*at == ' ' || (*at == '\t' && separator_ != '\t')) ++at;
}

// Broken if the quote is not closed, or text follows it.
RowReader::Split RowReader::takeQuotedCell(const char*& at) {
  const std::string_view rest(at + 1, text_.data() + complete_);
  std::size_t close = rest.find('"');
  const std::size_t firstQuote = close;
  while (close != std::string_view::npos && at[close + 2] == '"') close = rest.find('"', close + 2);
  if (close == std::string_view::npos) {
    return ended_ || rest.size() > kLongestQuote ? Split::kBroken : Split::kNeedsText;
  }
  std::string_view cell = rest.substr(0, close);
  nextLine_ += static_cast<std::uint64_t>(std::ranges::count(cell, '\n'));
  if (close != firstQuote) {
    std::string& single = unquoted_.emplace_back();
    for (std::size_t i = 0; i < cell.size(); i += cell[i] == '"' ? 2 : 1) single += cell[i];
    cell = single;
  }
  cells_.push_back(cellOf(cell.data(), cell.data() + cell.size()));
  const char* const end = at += close + 2;
  skipBlanks(at);
  return atRowEnd(at) || *at == separator_ || (separator_ == ' ' && at > end) ? Split::kDone : Split::kBroken;
}

// The zero byte behind the text ends the last row.
RowReader::Split RowReader::split() {
  cells_.clear();
  if (!unquoted_.empty()) unquoted_.clear();
  const char* const start = text_.data() + position_;
  const char* const end = text_.data() + text_.size();
  const std::size_t separatorSize = separator_ == ' ' ? 0 : 1;
  for (const char* at = start;; at += separatorSize) {
    skipBlanks(at);
    if (*at == '"') {
      const char* after = at;
      if (const Split result = takeQuotedCell(after); result != Split::kDone) return result;
      at = after;
    } else {
      const char* const first = at;
      at = skipOrdinary(at, end, separator_);
      while (!endsCell_[static_cast<unsigned char>(*at)]) ++at;
      cells_.push_back(cellOf(first, at));
    }
    if (!atRowEnd(at)) continue;
    row_ = {start, at};
    return Split::kDone;
  }
}

bool RowReader::read(bool strict, char comment) {
  if (position_ == complete_ && !ended_) load(strict);
  if (position_ == complete_) return false;
  line_ = nextLine_;
  Split result = split();
  for (; result == Split::kNeedsText; result = split()) {
    nextLine_ = line_;
    load(strict);
  }
  if (result == Split::kBroken) {
    if (strict && text_[position_] != comment) {
      throw InputError(file_, line_, "a quoted cell is not closed properly");
    }
    nextLine_ = line_;
    cells_.clear();
    row_ = std::string_view(text_).substr(position_);
    row_ = row_.substr(0, row_.find_first_of("\r\n"));
  }
  width_ = cells_.size();
  while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
  position_ += row_.size();
  if (text_[position_] == '\r') ++position_;
  if (text_[position_] == '\n') ++position_;
  ++nextLine_;
  return true;
}

bool RowReader::next(char comment) { return read(true, comment); }

bool RowReader::probe() { return read(false, '#'); }

}  // namespace ranvier
