#include "io/csv.hpp"

#include <fmt/compile.h>

#include <bit>

namespace ranvier {
namespace {

// Apostrophes in front count too, so that guarding and unguarding always undo each other.
bool needsGuard(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  if (first == std::string_view::npos || std::string_view("=+-@\t\r").find(text[first]) == std::string_view::npos) {
    return false;
  }
  const bool negativeId = text[0] == '-' && text.find_first_not_of("0123456789", 1) == std::string_view::npos;
  return !negativeId;
}

}  // namespace

std::string csvCell(std::string_view text) {
  std::string cell = needsGuard(text) ? "'" : "";
  const bool needsQuotes = text.find_first_of(",;\t\"\r\n") != std::string_view::npos || text.starts_with('#');
  for (const char character : text) cell.append(character == '"' ? 2 : 1, character);
  return needsQuotes ? '"' + cell + '"' : cell;
}

std::string_view withoutFormulaGuard(std::string_view cell) {
  return cell.starts_with('\'') && needsGuard(cell.substr(1)) ? cell.substr(1) : cell;
}

std::string_view NumberTexts::operator()(double number) {
  const auto bits = std::bit_cast<std::uint64_t>(number);
  Entry& entry = entries_[bits * 0x9E3779B97F4A7C15 >> 56];
  if (entry.size == 0 || entry.bits != bits) {
    entry.bits = bits;
    entry.size =
        static_cast<std::size_t>(fmt::format_to(entry.text.data(), FMT_COMPILE("{}"), number) - entry.text.data());
  }
  return {entry.text.data(), entry.size};
}

}  // namespace ranvier
