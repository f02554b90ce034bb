// Which column of an edge list holds what.
#pragma once

#include "import/graph.hpp"

namespace ranvier::import {

inline constexpr auto kHeaderOrConnection =
    "is this row a header or a connection? Remove it if it is a header, or pass --pre 1 --post 2 if it is a connection";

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
