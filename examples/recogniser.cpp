// Evolves a recogniser of AB, reads its states, and joins it with one that is compiled from an expression.
#include <fmt/format.h>

#include <ranvier/evolve.hpp>
#include <ranvier/transducer.hpp>

int main() {
  using namespace ranvier;
  const Evolution evolution = evolve({.patterns = {"AB"}, .runs = 2});
  const Recogniser& evolved = championOf(evolution.runs[0]).best;

  const Transducer transducer = extractTransducer(evolved);
  for (const Transducer::State& state : transducer.states) fmt::print("{:6} {}\n", state.name, state.markText());

  const Recogniser both = unite(std::vector{evolved, compileExpression("CB*C")});
  for (const Hearing::Window& window : recognise(both, "AAAACBBCAB").windows) {
    fmt::print("{}{} ", window.letter, window.fired ? "!" : "");
  }
  fmt::print("\n");
  return transducer.equivalent() ? 0 : 1;
}
