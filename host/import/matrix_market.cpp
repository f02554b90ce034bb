// The Matrix Market exchange format (Boisvert, Pozo and Remington 1996).
#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "import/matrix.hpp"
#include "import/readers.hpp"

namespace ranvier::import {
namespace {

using kernels::u32;
using kernels::u64;

// A header is believed only as far as the entries under it bear it out.
constexpr u64 mostCellsFor(u64 entries) { return std::min<u64>(1'000'000 + 10 * entries, kMostNeurons); }

class Reader {
 public:
  explicit Reader(InputStream stream) : rows_(std::move(stream)) {
    rows_.setSeparator(' ');
    readBanner();
  }

  Matrix read() {
    if (!next() || rows_.cells().size() != (sparse_ ? 3 : 2)) {
      fail(sparse_ ? "the numbers of rows, columns and entries must come first"
                   : "the numbers of rows and columns must come first");
    }
    const u64 sizeLine = rows_.line();
    matrix_.height = static_cast<u32>(whole(0, 1, kMostNeurons, "the number of rows"));
    matrix_.width = static_cast<u32>(whole(1, 1, kMostNeurons, "the number of columns"));
    if (mirror_ != 0 && matrix_.height != matrix_.width) fail("a symmetric matrix must be square");
    const u64 side = matrix_.height;
    const u64 full = mirror_ == 0 ? side * matrix_.width : side * (side + mirror_) / 2;
    const u64 claimed = sparse_ ? whole(2, 0, side * matrix_.width, "the number of entries") : full;
    if (std::max(matrix_.height, matrix_.width) > mostCellsFor(claimed)) {
      fail(fmt::format("the size is beyond the limit of {} cells for {} entries", mostCellsFor(claimed), claimed));
    }
    u64 found = 0;
    for (row_ = topOf(0); next(); ++found) {
      if (found == claimed) {
        fail(fmt::format("there are more than the {} entries that line {} claims", claimed, sizeLine));
      }
      readEntry();
    }
    if (found < claimed) {
      throw InputError(
          rows_.file(), sizeLine,
          fmt::format("this line claims {} entries, but there are {}; is the file cut short?", claimed, found));
    }
    return std::move(matrix_);
  }

  void describe(Graph& graph) const {
    if (pattern_) graph.say("The file has no values, so each entry weighs 1.");
    if (mirror_ > 0) graph.say("The matrix is symmetric, so each entry off the diagonal connects both ways.");
    if (mirror_ < 0) {
      graph.say("The matrix is skew-symmetric, so each entry also connects back with the opposite sign.");
    }
  }

 private:
  void readBanner() {
    rows_.next();
    Keys words;
    std::ranges::transform(rows_.cells(), std::back_inserter(words), columnKey);
    const auto choose = [&](std::size_t place, const Keys& choices) {
      if (place >= words.size() || std::ranges::count(choices, words[place]) == 0) {
        fail(fmt::format("word {} of this line must be one of {}", place + 1, fmt::join(choices, ", ")));
      }
      return words[place];
    };
    choose(1, {"matrix"});
    sparse_ = choose(2, {"coordinate", "array"}) == "coordinate";
    if (hasAny(words, {"complex"})) fail("complex numbers cannot be weights");
    pattern_ = choose(3, {"real", "double", "integer", "unsignedinteger", "pattern"}) == "pattern";
    if (pattern_ && !sparse_) fail("an array must have values");
    const std::string symmetry = choose(4, {"general", "symmetric", "skewsymmetric"});
    mirror_ = symmetry == "general" ? 0 : symmetry == "symmetric" ? 1 : -1;
  }

  bool next() {
    while (rows_.next('%')) {
      if (!rows_.cells().empty() && !rows_.cells()[0].starts_with('%')) return true;
    }
    return false;
  }

  u64 whole(std::size_t cell, u64 least, u64 most, std::string_view what) const {
    const std::optional<u64> value = parseIndex(rows_.cells()[cell]);
    if (!value || *value < least || *value > most) {
      fail(fmt::format("{} must be from {} to {}, but is {}", what, least, most, inQuotes(rows_.cells()[cell])));
    }
    return *value;
  }

  // An array runs down each column, and holds only the lower triangle if it is symmetric.
  u32 topOf(u32 column) const { return mirror_ == 0 ? 0 : mirror_ > 0 ? column : column + 1; }

  void readEntry() {
    const std::size_t wanted = (sparse_ ? 2 : 0) + (pattern_ ? 0 : 1);
    if (rows_.cells().size() != wanted) {
      fail(fmt::format("this row has {} numbers, but the first line calls for {}", rows_.cells().size(), wanted));
    }
    if (sparse_) {
      row_ = static_cast<u32>(whole(0, 1, matrix_.height, "the row") - 1);
      column_ = static_cast<u32>(whole(1, 1, matrix_.width, "the column") - 1);
    }
    const std::optional<double> value = pattern_ ? 1 : parseNumber(rows_.cells().back());
    if (!value) fail(inQuotes(rows_.cells().back()) + " is not a finite number");
    if (*value != 0) {
      matrix_.entries.push_back({row_, column_, *value});
      if (mirror_ != 0 && row_ != column_) matrix_.entries.push_back({column_, row_, mirror_ * *value});
    }
    if (++row_ == matrix_.height) row_ = topOf(++column_);
  }

  [[noreturn]] void fail(const std::string& problem) const { throw InputError(rows_.file(), rows_.line(), problem); }

  RowReader rows_;
  Matrix matrix_;
  bool sparse_ = false;
  bool pattern_ = false;
  int mirror_ = 0;  // the sign of the entry across the diagonal
  u32 row_ = 0;
  u32 column_ = 0;
};

}  // namespace

// The Network Repository begins its files with one percent sign.
bool isMatrixMarket(std::string_view top) {
  return top.starts_with('%') && columnKey(top.substr(0, 16)).starts_with("matrixmarket");
}

void readMatrixMarket(InputStream stream, Graph& graph) {
  Reader reader(std::move(stream));
  Matrix matrix = reader.read();
  numberCells(matrix, 1, graph);
  reader.describe(graph);
  graph.begin("Matrix Market", Graph::Timing::kNone);
  connectMatrix(std::move(matrix), true, graph);
}

}  // namespace ranvier::import
