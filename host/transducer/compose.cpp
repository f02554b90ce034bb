// The weights and delays here are tuned to the default neuron, signal and silence.
#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "transducer/problem.hpp"

namespace ranvier {
namespace {

using namespace recognisers;
using Set = Positions::Set;

class Builder {
 public:
  Builder(std::string pattern, Conditions conditions)
      : made_{std::move(pattern), std::move(conditions), {}, "out", {}} {
    // The clock fires from the first letter on. Its steady inhibition holds the others against noise.
    add("clock");
    fromEveryLetter("clock", 60);
    connect("clock", "clock", 60);
  }

  void add(const std::string& neuron) { made_.neurons.push_back(neuron); }

  void connect(const std::string& from, const std::string& to, double weight, double delay = 1) {
    made_.connections.push_back({from, to, weight, delay});
  }

  void fromEveryLetter(const std::string& to, double weight, double delay = 1) {
    for (const char letter : made_.conditions.alphabet) connect(std::string(1, letter), to, weight, delay);
  }

  Recogniser finish() {
    made_.neurons.push_back(made_.output);
    Problem(made_.pattern, made_.conditions).lower(made_);
    return std::move(made_);
  }

 private:
  Recogniser made_;
};

// A state is what may come next. Several can be active at once, so the network grows with the expression and not with
// its deterministic automaton. The start is always active, and has no lock.
class Compiler {
 public:
  explicit Compiler(const Problem& problem)
      : problem_(problem), positions_(problem.positions()), builder_(problem.pattern(), problem.conditions()) {}

  Recogniser compile() {
    // It shuts the gates during the first letter, when no lock has begun to fire.
    builder_.add("boot");
    builder_.fromEveryLetter("boot", 200);
    builder_.connect("clock", "boot", -1000, 3);
    builder_.connect("clock", "out", -30);
    for (u32 state = 0; state < states_.size(); ++state) {
      for (u32 letter = 0; letter < problem_.letters(); ++letter) addGate(state, letter);
    }
    return builder_.finish();
  }

 private:
  static std::string lockName(std::size_t state) { return fmt::format("lock{}", state); }

  // Every letter starts it and it keeps itself firing, unless a gate stops it: its state is active while it is silent.
  std::string lockFor(const Set& followers) {
    const auto [known, isNew] = numbers_.emplace(followers, states_.size());
    std::string lock = lockName(known->second);
    if (!isNew) return lock;
    states_.push_back(followers);
    builder_.add(lock);
    builder_.fromEveryLetter(lock, 35, 3);
    builder_.connect(lock, lock, 50);
    builder_.connect("clock", lock, -25);
    return lock;
  }

  // It fires when its letter meets the silent lock.
  void addGate(u32 state, u32 letter) {
    Set next;
    bool accepts = false;
    for (u32 i = 1; i < positions_.size(); ++i) {
      if (!states_[state][i] || positions_.letters[i] != letter) continue;
      next |= positions_.followers[i] & ~positions_.followers[0];
      accepts = accepts || positions_.accepting[i];
    }
    if (next.none() && !accepts) return;

    const std::string input(1, problem_.alphabet()[letter]);
    const std::string gate = fmt::format("gate{}{}", state, input);
    builder_.add(gate);
    builder_.connect(input, gate, 45, 3);
    builder_.connect(input, gate, -50, 10);  // or its last spikes would fall into the next window
    builder_.connect("clock", gate, -15);
    if (state > 0) {
      builder_.connect(lockName(state), gate, -250, 7);
      builder_.connect("boot", gate, -300);
    }
    if (accepts) builder_.connect(gate, "out", 50);
    if (next.any()) builder_.connect(gate, lockFor(next), -500);
  }

  const Problem& problem_;
  const Positions& positions_;
  Builder builder_;
  std::vector<Set> states_{positions_.followers[0]};
  std::unordered_map<Set, std::size_t> numbers_;
};

}  // namespace

Recogniser compileExpression(const std::string& expression, const Conditions& conditions) {
  return Compiler(Problem(expression, conditions)).compile();
}

Recogniser unite(std::span<const Recogniser> parts) {
  if (parts.size() < 2) throw InputError("a union needs two networks or more");
  Conditions conditions = Problem(parts[0].pattern, parts[0].conditions).conditions();
  std::vector<std::string> patterns;
  for (const Recogniser& part : parts) {
    const Problem problem(part.pattern, part.conditions);
    problem.lower(part);
    requireSameTimesAndNeuron(conditions, part.conditions);
    if (!std::ranges::is_permutation(problem.alphabet(), conditions.alphabet)) {
      throw InputError(fmt::format(
          "the networks must hear the same letters, but one has {} and another {}; make each with the same --alphabet",
          conditions.alphabet, problem.alphabet()));
    }
    conditions.noise = std::min(conditions.noise, part.conditions.noise);
    patterns.push_back(part.pattern);
  }

  Builder builder(fmt::to_string(fmt::join(patterns, "|")), conditions);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto renamed = [&](const std::string& name) {
      const bool isLetter = name.size() == 1 && conditions.alphabet.find(name) != std::string::npos;
      return isLetter ? name : fmt::format("part{}.{}", i + 1, name);
    };
    for (const std::string& neuron : parts[i].neurons) builder.add(renamed(neuron));
    for (const auto& [from, to, weight, delay] : parts[i].connections) {
      builder.connect(renamed(from), renamed(to), weight, delay);
    }
    builder.connect(renamed(parts[i].output), "out", 100);
  }
  builder.connect("clock", "out", -20);
  builder.fromEveryLetter("out", -100, 14);  // ends the answer before the next window
  return builder.finish();
}

}  // namespace ranvier
