// Deterministic automata whose states say yes or no.
#pragma once

#include <optional>
#include <vector>

#include "model/portable.hpp"

namespace ranvier::recognisers {

using kernels::u32;
using kernels::u64;
using kernels::u8;

// Letters by their place in the alphabet.
using Word = std::vector<u8>;

inline constexpr u32 kNoState = ~0U;

// It starts in state 0.
struct Automaton {
  u32 letters = 0;
  std::vector<u32> transitions;  // by state and letter
  std::vector<bool> accepts;

  u32 size() const { return static_cast<u32>(accepts.size()); }
  u32 next(u32 state, u32 letter) const { return transitions[u64{state} * letters + letter]; }

  u32 after(const Word& word) const {
    u32 state = 0;
    for (const u8 letter : word) state = next(state, letter);
    return state;
  }
};

// The shortest ways from a state to all others. Transitions to kNoState are not taken.
class Ways {
 public:
  Ways(const Automaton& automaton, u32 from);

  const std::vector<u32>& reached() const { return reached_; }  // the nearest first
  bool reaches(u32 state) const { return steps_[state].from != kNoState; }
  Word to(u32 state) const;

 private:
  struct Step {
    u32 from = kNoState;
    u8 letter = 0;
  };

  std::vector<Step> steps_;
  std::vector<u32> reached_;
};

struct Minimised {
  Automaton automaton;       // with states in the order of their shortest words
  std::vector<u32> stateOf;  // for each old state, or kNoState if it cannot be reached
};

Minimised minimise(const Automaton& automaton, u32 start);

// A shortest word that one accepts and the other does not.
std::optional<Word> shortestDifference(const Automaton& a, const Automaton& b);

}  // namespace ranvier::recognisers
