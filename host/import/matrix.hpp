// A matrix of weights, whatever it was read from.
#pragma once

#include <deque>

#include "import/graph.hpp"

namespace ranvier::import {

struct Matrix {
  struct Entry {
    std::uint32_t row;
    std::uint32_t column;
    double value;
  };

  std::uint32_t height = 0;
  std::uint32_t width = 0;
  std::vector<std::string> rowLabels{};  // either may be empty
  std::vector<std::string> columnLabels{};
  std::deque<Entry> entries{};  // that are not zero
  std::uint64_t missing = 0;    // entries such as NaN
};

// Reads a table of numbers alone. Its entries come row by row.
Matrix readPlainMatrix(Table& table);

// Names rows and columns by their numbers. They are different cells unless the matrix is square.
void numberCells(Matrix& matrix, std::uint32_t first, Graph& graph);

// For a matrix with all its labels. `lengths` is empty, or has one for each entry.
void connectMatrix(Matrix matrix, bool rowsAreSources, Graph& graph, std::span<const double> lengths = {});

}  // namespace ranvier::import
