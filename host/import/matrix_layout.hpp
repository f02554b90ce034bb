// Finds the labels and the numbers of a dense matrix in its first rows.
#pragma once

#include "io/table.hpp"

namespace ranvier::import {

inline constexpr std::size_t kWidestEdgeList = 8;  // of numbers alone, as a rule

struct Layout {
  std::size_t skipped = 0;  // rows of a title
  bool hasHeader = false;
  std::size_t firstLabel = 0;  // in the header
  std::size_t firstValue = 0;  // in a row, whose label stands just before
  std::string corner{};        // such as "post/pre", which says what the rows are
};

Layout findLayout(Table& table);

// Asks for an option if the table could be an edge list too.
bool isDenseMatrix(Table& table);

// Such as NaN.
bool isMissing(std::string_view cell);

}  // namespace ranvier::import
