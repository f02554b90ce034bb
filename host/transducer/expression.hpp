// Regular expressions of letters, groups, |, *, + and ?.
#pragma once

#include <bitset>
#include <string>
#include <string_view>

#include "transducer/automaton.hpp"

namespace ranvier::recognisers {

inline constexpr u32 kMostPatternLetters = 256;
inline constexpr u32 kDeepestGroups = 64;
inline constexpr u32 kMostIdealStates = 4096;

// Glushkov's automaton: a state for each letter that stands in the expression, after state 0 for the start.
struct Positions {
  using Set = std::bitset<kMostPatternLetters + 1>;

  Word letters{0};  // that leads into each
  std::vector<Set> followers{Set()};
  Set accepting;

  u32 size() const { return static_cast<u32>(letters.size()); }
};

// In quotes, with the rest of its UTF-8 sequence.
std::string characterAt(std::string_view text, std::size_t at);

// All of these throw InputError.

// `alphabet` if it is valid; if it is empty, `base` with the pattern's other letters.
std::string alphabetFor(const std::string& alphabet, std::string_view pattern, std::string base = "ABC");

Positions parseExpression(std::string_view expression, std::string_view alphabet);

// The least automaton that accepts wherever a match ends.
Automaton idealAutomaton(std::string_view expression, const Positions& positions, u32 letters);

Word toWord(std::string_view text, std::string_view alphabet);
std::string toText(const Word& word, std::string_view alphabet);

}  // namespace ranvier::recognisers
