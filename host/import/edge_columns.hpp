// Which column of an edge list holds what.
#pragma once

#include "import/graph.hpp"

namespace ranvier::import {

struct EdgeColumns {
  std::size_t pre = 0;
  std::size_t post = 1;
  Column weight{};
  Column delay{};
  Column length{};
  Column type{};
  Column transmitter{};
  bool firstRowInDoubt = false;  // it may be a header of unknown words
};

// Looks for a header that names both cells.
bool findEdgeHeader(Table& table, const ImportOptions& options);

// Says what it chose, or throws InputError with the option that would decide.
EdgeColumns chooseEdgeColumns(Table& table, bool hasHeader, Graph& graph);

}  // namespace ranvier::import
