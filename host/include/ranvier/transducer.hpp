// Reads a recogniser as the finite state transducer (Q, Σ, Δ, q0, F, σ) that its own spiking shows.
#pragma once

#include <optional>

#include "ranvier/recogniser.hpp"

namespace ranvier {

// Σ is `alphabet`, Δ is {quiet, spiking}, q0 is the first state, and F are those that are `spiking`.
struct Transducer {
  struct State {
    std::string name;  // "start", or "h" and the shortest word that leads here
    bool spiking;
    // Which interneurons keep firing in this state. Where the network has several ways to be in it, the commonest is
    // the first.
    std::vector<std::vector<std::string>> marks;
    std::vector<std::uint32_t> next;  // σ, by letter

    // The first of the marks, such as "{n1, n2}".
    std::string markText() const;
  };

  // A shortest word from q0 at whose end the transducer and the pattern disagree.
  struct Counterexample {
    std::string word;
    bool matches;
    std::uint32_t replays;
    std::uint32_t confirmed;  // replays in which the network erred too
  };

  std::string alphabet;
  std::vector<State> states;
  bool usesLetters = false;  // the spiking hid some state, and the last two letters were needed as well
  std::uint32_t unseenTransitions = 0;
  std::optional<Counterexample> counterexample;
  double fidelity = 0;  // how often it gives the network's output, when run beside it on a fresh hard stream
  double stateFidelity = 0;

  bool equivalent() const { return !counterexample && unseenTransitions == 0; }
};

Transducer extractTransducer(const Recogniser& recogniser, std::uint64_t seed = 1,
                             const SimulationOptions& options = {});

}  // namespace ranvier
