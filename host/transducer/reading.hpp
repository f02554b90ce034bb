// Learns an automaton from a network's labels: each situation and letter votes on the situation that follows.
#pragma once

#include "transducer/observation.hpp"

namespace ranvier::recognisers {

class Reading {
 public:
  // A situation is a label, and with `usesLetters` the last two letters as well.
  Reading(Observer& observer, bool usesLetters);

  bool usesLetters() const { return usesLetters_; }
  const Automaton& machine() const { return minimised_.automaton; }
  u32 unseenTransitions() const { return unseen_; }
  const std::optional<Word>& counterexample() const { return counterexample_; }
  bool equivalent() const { return !counterexample_ && unseen_ == 0; }

  // The labels of a state of the machine, the commonest first.
  std::vector<u32> labelsOf(u32 state) const;

  struct Fidelity {
    double outputs;
    double states;
  };

  // Runs the machine beside the network on a fresh hard stream.
  Fidelity fidelity(u64 letters) const;

  // In how many of kReplays the network's answer at the end of the counterexample is wrong too.
  static constexpr u32 kReplays = 128;
  u32 replay() const;

 private:
  struct Situation {
    u32 label;
    u32 windows = 0;
    u32 atIdealStart = 0;
    std::vector<std::vector<std::pair<u32, u32>>> votes;  // by letter: situations that followed, and how often
  };

  u64 keyAt(const Script& script, const std::vector<u32>& labels, u64 at) const;
  void watch(const Script& script);
  void elect();
  u32 winner(const std::vector<std::pair<u32, u32>>& votes) const;
  std::optional<Script> scriptForRareTransitions();

  Observer* observer_;
  bool usesLetters_;
  bool startRecurs_ = true;            // in the ideal automaton
  std::vector<Situation> situations_;  // the first is rest
  std::unordered_map<u64, u32> numbers_;
  Automaton elected_;
  u32 start_ = 0;
  u32 unseen_ = 0;
  Minimised minimised_;
  std::optional<Word> counterexample_;
};

// From the labels alone, unless they hide state that the last two letters reveal.
Reading readNetwork(Observer& observer);

// Letters that end in the ideal automaton's start, if any can: `length` random ones and then as few as needed.
Word leadIn(const Automaton& ideal, u32 length, u64 key);

}  // namespace ranvier::recognisers
