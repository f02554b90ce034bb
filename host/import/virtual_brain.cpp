// The Virtual Brain's connectivities: weights.txt, tract_lengths.txt and centres.txt in an archive or a folder.
#include <fmt/format.h>

#include <algorithm>

#include "import/matrix.hpp"
#include "import/readers.hpp"

namespace ranvier::import {
namespace {

std::optional<Source> find(std::span<const Source> files, std::initializer_list<std::string_view> stems) {
  std::optional<Source> found;
  for (const Source& source : files) {
    const std::string name = std::filesystem::path(source.name()).filename().string();
    const auto isThis = [&](std::string_view stem) { return name.starts_with(fmt::format("{}.txt", stem)); };
    if (std::ranges::none_of(stems, isThis)) continue;
    if (found) throw InputError(source.name(), 0, fmt::format("cannot tell this from {}; keep one", found->name()));
    found = source;
  }
  return found;
}

Matrix readSquare(const Source& source, std::uint32_t side) {
  Table table{InputStream(source)};
  Matrix matrix = readPlainMatrix(table);
  if (side == 0) side = std::max(matrix.height, matrix.width);
  if (matrix.height != side || matrix.width != side) {
    throw InputError(
        source.name(), 0,
        fmt::format("has {} rows and {} columns, but should have {} of each", matrix.height, matrix.width, side));
  }
  return matrix;
}

// Both matrices list their entries row by row.
std::vector<double> lengthsOf(const Matrix& weights, const Matrix& lengths) {
  const auto placeOf = [](const Matrix::Entry& entry) { return std::pair(entry.row, entry.column); };
  std::vector<double> found;
  auto length = lengths.entries.begin();
  for (const Matrix::Entry& weight : weights.entries) {
    while (length != lengths.entries.end() && placeOf(*length) < placeOf(weight)) ++length;
    found.push_back(length != lengths.entries.end() && placeOf(*length) == placeOf(weight) ? length->value : 0);
  }
  return found;
}

// Fine parcellations give many nodes the name of one region.
std::vector<std::string> readNames(const Source& source, std::uint32_t side, Graph& graph) {
  Table table{InputStream(source)};
  table.assumeGrid();
  std::vector<std::string> regions;
  NameIndex distinct;
  while (table.next()) {
    requireUtf8(table, table.text(0));
    distinct.add(regions.emplace_back(table.neuron(0)));
  }
  if (regions.size() != side) {
    throw InputError(source.name(), 0, fmt::format("names {} regions, but the weights have {}", regions.size(), side));
  }
  if (distinct.names().size() == side) {
    graph.say("The cells are the regions of centres.txt.");
    return regions;
  }
  graph.say(
      "Names repeat in centres.txt, so each cell has its index from 0 behind its name, and the annotation \"region\".");
  const std::size_t annotation = graph.addAnnotation("region");
  std::vector<std::string> names;
  for (const std::string& region : regions) {
    graph.annotate(annotation, graph.cell(names.emplace_back(fmt::format("{}_{}", region, names.size()))), region);
  }
  return names;
}

}  // namespace

bool isVirtualBrain(std::span<const Source> files) {
  return find(files, {"weights"}) && (find(files, {"tract_lengths"}) || find(files, {"centres", "centers"}));
}

void readVirtualBrain(std::span<const Source> files, Graph& graph) {
  graph.say("This is a connectivity of The Virtual Brain, whose matrices run from column to row.");
  Matrix weights = readSquare(find(files, {"weights"}).value_or(Source()), 0);
  if (const std::optional<Source> centres = find(files, {"centres", "centers"})) {
    weights.rowLabels = weights.columnLabels = readNames(*centres, weights.height, graph);
  } else {
    numberCells(weights, 0, graph);
  }
  std::vector<double> lengths;
  const std::optional<Source> tracts = find(files, {"tract_lengths"});
  if (tracts) lengths = lengthsOf(weights, readSquare(*tracts, weights.height));
  graph.begin("The Virtual Brain", tracts ? Graph::Timing::kLengths : Graph::Timing::kNone);
  connectMatrix(std::move(weights), false, graph, lengths);
}

}  // namespace ranvier::import
