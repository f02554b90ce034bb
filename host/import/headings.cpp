#include "import/headings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace ranvier::import {

bool hasAny(std::span<const std::string> keys, const Keys& wanted) {
  return std::ranges::find_first_of(keys, wanted) != keys.end();
}

Column findFirst(const Table& table, const Keys& keys) {
  for (const std::string& key : keys) {
    if (const Column column = table.findColumn(key)) return column;
  }
  return std::nullopt;
}

Column findOnly(const Table& table, const Keys& keys, std::string_view option) {
  const Column first = findFirst(table, keys);
  for (const std::string& key : keys) {
    const Column other = table.findColumn(key);
    if (!first || !other || other == first) continue;
    table.fail(fmt::format("both {} and {} could be meant; choose one with {}", inQuotes(table.headings()[*first]),
                           inQuotes(table.headings()[*other]), option));
  }
  return first;
}

void requireUtf8(const Table& table, std::string_view text) {
  if (!isUtf8(text)) table.fail("this row is not UTF-8 text; save the file as UTF-8");
}

}  // namespace ranvier::import
