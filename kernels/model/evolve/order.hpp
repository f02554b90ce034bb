// What the host asks of a back end, one generation or one check at a time, and what it gets back.
#pragma once

#include <span>

#include "model/evolve/cell.hpp"

namespace ranvier::kernels::evolve {

inline constexpr u32 kUnscoredLetters = 4;
inline constexpr float kStrongestWeight = 250;  // nS, of those that evolve
inline constexpr float kLongestDelayGene = 120;
inline constexpr u32 kHistoryBits = 32;
inline constexpr u32 kLabelsInRow = 24;  // as many flags as a float holds
inline constexpr u32 kFewestDenseNeurons = 3;
inline constexpr u32 kMostDenseNeurons = 8;
inline constexpr u32 kNone = ~0U;

// Sources count the letters first and the neurons after them.
struct Link {
  u32 from;
  u32 to;
  float weight;
  u32 delay;  // steps
  u32 weightGene = kNone;
  u32 delayGene = kNone;
};

struct Wiring {
  CellConstants cell;
  u32 letters;
  u32 neurons;
  u32 output;
  u32 longestDelay;             // that a link has or can evolve
  u32 longestEvolvedDelay;      // at most kHistoryBits
  std::span<const Link> links;  // by target and then source
  // For each target and source, the link or kNone. Only a network that DenseCircuit can run has this.
  std::span<const u32> matrix;
};

struct Words {
  std::span<const u8> letters;
  std::span<const u32> ends;
};

// A state of the pattern's own automaton.
struct IdealState {
  bool accepts;
  u8 group;  // states that the interneurons should tell apart are in different groups
};

struct Stream {
  enum class Kind : u8 { kUniform, kHard, kScript };

  Kind kind;
  u32 segments;                                       // each is played from rest
  u32 length;                                         // the letters in a segment, with the unscored ones
  u32 signal, shortestSilence, longestSilence, tail;  // steps
  std::span<const u32> transitions;                   // by state and letter
  std::span<const IdealState> states;
  Words examples;              // that match
  Words lessons;               // that a check has failed on
  std::span<const u8> script;  // by network and position

  RANVIER_HD u32 drawWindow(auto& draws) const {
    return signal + shortestSilence + draws.below(longestSilence - shortestSilence + 1);
  }
};

enum class Task : u8 {
  kBreed,   // a generation of the genetic algorithm
  kRefine,  // a generation of the evolution strategy
  kCut,     // individual i is `centre` without gene i
  kCheck,   // all individuals are the same network, and each hears its own stream
};

struct Order {
  Task task;
  u32 generation;  // 0 begins anew around `centre`
  u32 population;  // a multiple of kPack
  u64 key;
  Wiring wiring;
  Stream stream;
  std::span<const float> centre;
  std::span<const float> spread;
  std::span<const u32> geneTargets;  // the neuron that each gene's link leads to
  Range watched;                     // the neurons whose activity should tell the groups apart
  u32 groups;                        // 0: that is no part of the cost
  float densityCost;                 // of a network in which no gene is zero

  RANVIER_HD u32 genes() const { return static_cast<u32>(centre.size()); }
  RANVIER_HD u32 packs() const { return population / kPack; }
  RANVIER_HD u32 tiles() const { return packs() * stream.segments; }

  void visitArrays(auto visit) {
    visit(wiring.links), visit(wiring.matrix), visit(stream.transitions), visit(stream.states), visit(stream.script);
    for (Words* words : {&stream.examples, &stream.lessons}) visit(words->letters), visit(words->ends);
    visit(centre), visit(spread), visit(geneTargets);
  }
};

struct Tally {
  u32 matches = 0;
  u32 misses = 0;
  u32 falseAlarms = 0;

  RANVIER_HD u32 errors() const { return misses + falseAlarms; }
  bool operator==(const Tally&) const = default;
};

// With a report come values: the best individual's genes (kBreed), the mean's (kRefine), each individual's errors
// (kCut), or how many letters each individual had heard at its first error, if it made one (kCheck).
struct Report {
  Tally tally;      // of the best individual; for a check, of all
  u32 eliteErrors;  // the elite is the best eighth
  float eliteCost;
  u64 steps;  // of all networks together

  bool operator==(const Report&) const = default;
};

RANVIER_HD inline u32 valueCount(const Order& order) {
  return order.task == Task::kBreed || order.task == Task::kRefine ? order.genes() : order.population;
}

RANVIER_HD inline float weightOf(float gene) { return larger(smaller(gene, kStrongestWeight), -kStrongestWeight); }

RANVIER_HD inline u32 delayOf(float gene, u32 longest) {
  return smaller(1 + static_cast<u32>(std::fabs(weightOf(gene)) / kLongestDelayGene * static_cast<float>(longest)),
                 longest);
}

}  // namespace ranvier::kernels::evolve
