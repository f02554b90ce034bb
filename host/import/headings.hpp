// Finds columns by their usual headings.
#pragma once

#include "io/table.hpp"

namespace ranvier::import {

using Column = std::optional<std::size_t>;
using Keys = std::vector<std::string>;  // as columnKey gives them

bool hasAny(std::span<const std::string> keys, const Keys& wanted);

// The column of the first key that the table has.
Column findFirst(const Table& table, const Keys& keys);

// If the table has two of the keys, this asks for `option`.
Column findOnly(const Table& table, const Keys& keys, std::string_view option);

void requireUtf8(const Table& table, std::string_view text);

}  // namespace ranvier::import
