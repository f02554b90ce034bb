#include "transducer/automaton.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

namespace ranvier::recognisers {

Ways::Ways(const Automaton& automaton, u32 from) : steps_(automaton.size()), reached_{from} {
  steps_[from].from = from;
  for (std::size_t i = 0; i < reached_.size(); ++i) {
    for (u32 letter = 0; letter < automaton.letters; ++letter) {
      const u32 next = automaton.next(reached_[i], letter);
      if (next == kNoState || reaches(next)) continue;
      steps_[next] = {reached_[i], static_cast<u8>(letter)};
      reached_.push_back(next);
    }
  }
}

Word Ways::to(u32 state) const {
  Word word;
  for (; state != reached_.front(); state = steps_[state].from) word.push_back(steps_[state].letter);
  std::ranges::reverse(word);
  return word;
}

// Moore's algorithm: split the classes of states by where each letter leads, until none splits.
Minimised minimise(const Automaton& automaton, u32 start) {
  const Ways ways(automaton, start);
  std::vector<u32> classes(automaton.size(), kNoState);
  for (const u32 state : ways.reached()) classes[state] = automaton.accepts[state] ? 1 : 0;
  std::size_t count = 0;
  while (true) {
    std::map<std::vector<u32>, u32> numbers;
    std::vector<u32> finer = classes;
    for (const u32 state : ways.reached()) {
      std::vector<u32> signature{classes[state]};
      for (u32 letter = 0; letter < automaton.letters; ++letter) {
        signature.push_back(classes[automaton.next(state, letter)]);
      }
      finer[state] = numbers.emplace(std::move(signature), numbers.size()).first->second;
    }
    classes = std::move(finer);
    if (std::exchange(count, numbers.size()) == numbers.size()) break;
  }

  Automaton least{automaton.letters, {}, {}};
  for (const u32 state : ways.reached()) {
    if (classes[state] < least.size()) continue;
    least.accepts.push_back(automaton.accepts[state]);
    for (u32 letter = 0; letter < least.letters; ++letter) {
      least.transitions.push_back(classes[automaton.next(state, letter)]);
    }
  }
  return {std::move(least), std::move(classes)};
}

std::optional<Word> shortestDifference(const Automaton& a, const Automaton& b) {
  struct Visit {
    u32 inA, inB;
    std::size_t from;
    u8 letter;
  };
  std::vector<Visit> visits{{0, 0, 0, 0}};
  std::unordered_set<u64> seen;
  for (std::size_t i = 0; i < visits.size(); ++i) {
    for (u32 letter = 0; letter < a.letters; ++letter) {
      const Visit next{a.next(visits[i].inA, letter), b.next(visits[i].inB, letter), i, static_cast<u8>(letter)};
      if (!seen.insert(u64{next.inA} << 32 | next.inB).second) continue;
      visits.push_back(next);
      if (a.accepts[next.inA] == b.accepts[next.inB]) continue;
      Word word;
      for (std::size_t at = visits.size() - 1; at > 0; at = visits[at].from) word.push_back(visits[at].letter);
      std::ranges::reverse(word);
      return word;
    }
  }
  return std::nullopt;
}

}  // namespace ranvier::recognisers
