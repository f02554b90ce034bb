#include "import/matrix.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ranvier::import {

using kernels::u32;

void numberCells(Matrix& matrix, u32 first, Graph& graph) {
  const bool square = matrix.height == matrix.width;
  for (u32 i = 0; i < matrix.height; ++i) matrix.rowLabels.push_back(fmt::format("{}{}", square ? "" : "r", first + i));
  for (u32 i = 0; i < matrix.width; ++i) {
    matrix.columnLabels.push_back(fmt::format("{}{}", square ? "" : "c", first + i));
  }
  graph.say(square ? fmt::format("The matrix has no labels, so its cells are numbered from {}.", first)
                   : fmt::format("The matrix has no labels and is not square, so its rows (r{0}, r{1}, ...) and its "
                                 "columns (c{0}, c{1}, ...) are different cells.",
                                 first, first + 1));
}

void connectMatrix(Matrix matrix, bool rowsAreSources, Graph& graph, std::span<const double> lengths) {
  if (graph.options().rows != ImportOptions::Rows::kAuto) {
    rowsAreSources = graph.options().rows == ImportOptions::Rows::kSources;
  }
  graph.say(fmt::format(
      "The matrix has {} rows and {} columns. Each entry that is not zero connects {}.", matrix.height, matrix.width,
      rowsAreSources ? "its row to its column: rows are sources" : "its column to its row: rows are targets"));
  if (matrix.missing > 0) graph.say(fmt::format("The {} entries such as NaN are no connections.", matrix.missing));
  const auto cellsOf = [&](const std::vector<std::string>& labels) {
    std::vector<u32> cells(labels.size());
    std::ranges::transform(labels, cells.begin(), [&](const std::string& label) { return graph.cell(label); });
    return cells;
  };
  const std::vector<u32> rows = cellsOf(matrix.rowLabels);
  const std::vector<u32> columns = cellsOf(matrix.columnLabels);
  for (std::size_t i = 0; !matrix.entries.empty(); ++i, matrix.entries.pop_front()) {
    const Matrix::Entry& entry = matrix.entries.front();
    Edge edge{rows[entry.row], columns[entry.column], entry.value, lengths.empty() ? 0 : lengths[i]};
    if (!rowsAreSources) std::swap(edge.pre, edge.post);
    graph.count(edge.weight);
    graph.connect(edge);
  }
}

}  // namespace ranvier::import
