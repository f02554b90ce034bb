#include "transducer/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "base/text.hpp"
#include "ranvier/error.hpp"

namespace ranvier::recognisers {
namespace {

using Set = Positions::Set;

bool isLetter(char c) { return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); }

class Parser {
 public:
  Parser(std::string_view text, std::string_view alphabet) : text_(text), alphabet_(alphabet) {}

  Positions parse() {
    constexpr std::size_t kMostCharacters = std::size_t{16} * kMostPatternLetters;
    if (text_.empty()) throw InputError("the pattern is empty");
    if (text_.size() > kMostCharacters) fail(fmt::format("has more than {} characters", kMostCharacters));
    const Part whole = alternatives(0);
    if (at_ < text_.size()) failHere("closes no group");
    if (whole.canBeEmpty) fail("matches the empty word, so every letter would end a match");
    result_.followers[0] = whole.first;
    result_.accepting = whole.last;
    return result_;
  }

 private:
  struct Part {
    Set first;
    Set last;
    bool canBeEmpty = true;
  };

  [[noreturn]] void fail(const std::string& problem) const {
    throw InputError(fmt::format("the pattern {} {}", inQuotes(text_), problem));
  }

  [[noreturn]] void failHere(const std::string& problem) const {
    fail(fmt::format("has {} at position {}, which {}", characterAt(text_, at_), at_ + 1, problem));
  }

  bool nextIsOneOf(std::string_view characters) const {
    return at_ < text_.size() && characters.find(text_[at_]) != std::string_view::npos;
  }

  void follow(const Set& from, const Set& to) {
    for (u32 i = 0; i < result_.size(); ++i) {
      if (from[i]) result_.followers[i] |= to;
    }
  }

  Part alternatives(u32 depth) {
    Part any = sequence(depth);
    while (nextIsOneOf("|")) {
      ++at_;
      const Part other = sequence(depth);
      any = {any.first | other.first, any.last | other.last, any.canBeEmpty || other.canBeEmpty};
    }
    return any;
  }

  Part sequence(u32 depth) {
    Part all;
    while (at_ < text_.size() && !nextIsOneOf("|)")) {
      const Part next = repeated(depth);
      follow(all.last, next.first);
      all = {all.canBeEmpty ? all.first | next.first : all.first, next.canBeEmpty ? all.last | next.last : next.last,
             all.canBeEmpty && next.canBeEmpty};
    }
    return all;
  }

  Part repeated(u32 depth) {
    if (nextIsOneOf("*+?")) failHere("has no letter or group before it to repeat");
    Part part = nextIsOneOf("(") ? group(depth + 1) : letter();
    if (nextIsOneOf("*+")) follow(part.last, part.first);
    part.canBeEmpty = part.canBeEmpty || nextIsOneOf("*?");
    if (nextIsOneOf("*+?")) ++at_;
    return part;
  }

  Part group(u32 depth) {
    if (depth > kDeepestGroups) fail(fmt::format("has groups nested more than {} deep", kDeepestGroups));
    const std::size_t opening = at_++;
    const Part part = alternatives(depth);
    if (at_++ == text_.size()) {
      at_ = opening;
      failHere("is never closed");
    }
    return part;
  }

  Part letter() {
    if (!isLetter(text_[at_])) failHere("is not a letter, a digit or one of ( ) | * + ?");
    const std::size_t index = alphabet_.find(text_[at_]);
    if (index == std::string_view::npos) failHere(fmt::format("is not in the alphabet {}", alphabet_));
    if (result_.size() > kMostPatternLetters) fail(fmt::format("has more than {} letters", kMostPatternLetters));
    ++at_;
    const Set only = Set().set(result_.size());
    result_.letters.push_back(static_cast<u8>(index));
    result_.followers.emplace_back();
    return {only, only, false};
  }

  std::string_view text_;
  std::string_view alphabet_;
  std::size_t at_ = 0;
  Positions result_;
};

}  // namespace

std::string characterAt(std::string_view text, std::size_t at) {
  std::size_t end = at + 1;
  while (end < text.size() && (text[end] & 0xC0) == 0x80) ++end;
  return inQuotes(text.substr(at, end - at));
}

std::string alphabetFor(const std::string& alphabet, std::string_view pattern, std::string base) {
  for (std::size_t i = 0; i < alphabet.size(); ++i) {
    if (isLetter(alphabet[i]) && alphabet.find(alphabet[i]) == i) continue;
    throw InputError(fmt::format("the alphabet {} has {}{}", inQuotes(alphabet), characterAt(alphabet, i),
                                 isLetter(alphabet[i]) ? " twice" : ", which is not a letter from A to Z or a digit"));
  }
  if (!alphabet.empty()) return alphabet;
  const std::size_t given = base.size();
  for (const char c : pattern) {
    if (isLetter(c) && base.find(c) == std::string::npos) base += c;
  }
  std::sort(base.begin() + static_cast<std::ptrdiff_t>(given), base.end());
  return base;
}

Positions parseExpression(std::string_view expression, std::string_view alphabet) {
  return Parser(expression, alphabet).parse();
}

Automaton idealAutomaton(std::string_view expression, const Positions& positions, u32 letters) {
  std::vector<Set> withLetter(letters);
  for (u32 i = 1; i < positions.size(); ++i) withLetter[positions.letters[i]].set(i);

  // Only what may come next matters, and whether a match has just ended, for which bit 0 stands.
  Automaton automaton{letters, {}, {}};
  std::vector<Set> states{positions.followers[0]};
  std::unordered_map<Set, u32> numbers{{states[0], 0}};
  for (u32 state = 0; state < states.size(); ++state) {
    if (states.size() > kMostIdealStates) {
      throw InputError(fmt::format("the automaton of the pattern {} has more than {} states", inQuotes(expression),
                                   kMostIdealStates));
    }
    automaton.accepts.push_back(states[state][0]);
    for (u32 letter = 0; letter < letters; ++letter) {
      const Set reached = states[state] & withLetter[letter];
      Set next = positions.followers[0];
      for (u32 i = 1; reached.any() && i < positions.size(); ++i) {
        if (reached[i]) next |= positions.followers[i];
      }
      next[0] = (reached & positions.accepting).any();
      const auto [known, isNew] = numbers.emplace(next, states.size());
      if (isNew) states.push_back(next);
      automaton.transitions.push_back(known->second);
    }
  }
  return minimise(automaton, 0).automaton;
}

Word toWord(std::string_view text, std::string_view alphabet) {
  Word word(text.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::size_t index = alphabet.find(text[i]);
    if (index == std::string_view::npos) {
      throw InputError(
          fmt::format("letter {} is {}, which is not in the alphabet {}", i + 1, characterAt(text, i), alphabet));
    }
    word[i] = static_cast<u8>(index);
  }
  return word;
}

std::string toText(const Word& word, std::string_view alphabet) {
  std::string text;
  for (const u8 letter : word) text += alphabet[letter];
  return text;
}

}  // namespace ranvier::recognisers
