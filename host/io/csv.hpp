// Writes CSV files quickly, with users' text kept as text.
#pragma once

#include <fmt/format.h>

#include <array>
#include <string>
#include <string_view>

namespace ranvier {

// Quotes a text where CSV needs that, and puts an apostrophe before one that a spreadsheet would take for a formula.
std::string csvCell(std::string_view text);

// Takes that apostrophe away again.
std::string_view withoutFormulaGuard(std::string_view cell);

// Writes numbers in their shortest exact form, and remembers recent ones, since results repeat few of them often.
class NumberTexts {
 public:
  // Lasts until the next call.
  std::string_view operator()(double number);

 private:
  struct Entry {
    std::uint64_t bits = 0;
    std::size_t size = 0;
    std::array<char, 32> text{};
  };

  std::array<Entry, 256> entries_{};
};

}  // namespace ranvier
