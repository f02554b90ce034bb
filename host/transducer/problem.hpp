// A pattern under its conditions, checked and in the kernels' terms.
#pragma once

#include "model/evolve/order.hpp"
#include "ranvier/recogniser.hpp"
#include "transducer/expression.hpp"

namespace ranvier::recognisers {

using kernels::evolve::Link;
using kernels::evolve::Order;

inline constexpr u32 kLongestLinkDelay = 1024;     // steps
inline constexpr u32 kLongestWindowPart = 10'000;  // steps of signal or silence
inline constexpr u32 kMostNeurons = 4096;
inline constexpr u32 kMostConnections = 200'000;

// A key of the network file's "neuron", its name in a model file, and its member.
struct NeuronKey {
  std::string_view name;
  std::string_view modelName;
  double RecogniserNeuron::* member;
};

std::span<const NeuronKey> neuronKeys();

// Throws InputError unless they are equal in all but alphabet and noise.
void requireSameTimesAndNeuron(const Conditions& a, const Conditions& b);

struct WordList {
  std::vector<u8> letters;
  std::vector<u32> ends;

  void add(const Word& word);
  kernels::evolve::Words view() const { return {letters, ends}; }
};

// A network by numbers.
struct Circuit {
  u32 neurons = 0;
  u32 output = 0;
  std::vector<Link> links;
};

// An order, and the arrays that it alone refers to. Moving it keeps them in place.
struct Request {
  Order order{};
  std::vector<Link> links;
  std::vector<u32> matrix;
  std::vector<float> centre;
  std::vector<float> spread;
  std::vector<u32> geneTargets;
};

class Problem {
 public:
  // Throws InputError. Of the states within `known` letters of the start, interneurons need tell none from another.
  Problem(std::string pattern, Conditions conditions, u32 known = 0);

  const std::string& pattern() const { return pattern_; }
  const Conditions& conditions() const { return conditions_; }  // with its alphabet filled in
  const std::string& alphabet() const { return conditions_.alphabet; }
  const Positions& positions() const { return positions_; }
  const Automaton& ideal() const { return ideal_; }
  u32 letters() const { return ideal_.letters; }
  u32 groups() const { return groups_; }
  const Word& shortestMatch() const { return shortestMatch_; }
  bool isWord() const { return positions_.size() == pattern_.size() + 1; }
  const kernels::evolve::Stream& stream() const { return stream_; }  // a hard one, without a length

  u32 delaySteps(double ms) const;
  Circuit unsorted(const Recogniser& recogniser) const;  // with the links in the order of the connections
  Circuit lower(const Recogniser& recogniser) const;

  // An order in which each of `population` networks hears at least `letters` scored ones.
  Request request(Circuit circuit, double noise, u32 population, u64 letters, u64 key,
                  u32 longestEvolvedDelay = 1) const;
  Request check(Circuit circuit, const TestStream& stream, u64 key) const;

  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;

 private:
  void drawExamples();
  void groupStates(u32 known);

  std::string pattern_;
  Conditions conditions_;
  Positions positions_;
  Automaton ideal_;
  std::vector<kernels::evolve::IdealState> states_;
  WordList examples_;
  kernels::Adex::Constants neuron_{};
  kernels::evolve::Stream stream_{};
  u32 groups_ = 0;
  Word shortestMatch_;
  u32 longestExample_ = 0;
};

// `use` tells the keys of one seed apart, and `unit` and `position` those of one use.
enum class KeyUse : u8 { kSearch, kScore, kTransducer, kSilences };
u64 keyFor(u64 seed, KeyUse use, u32 unit = 0, u64 position = 0);

Score scoreOf(const Order& order, TestStream stream, const kernels::evolve::Tally& tally);

}  // namespace ranvier::recognisers
