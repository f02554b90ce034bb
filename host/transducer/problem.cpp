#include "transducer/problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/require.hpp"
#include "base/text.hpp"
#include "model/evolve/draws.hpp"
#include "ranvier/error.hpp"

namespace ranvier::recognisers {
namespace {

using namespace kernels;
using namespace kernels::evolve;

static_assert(kSettlingLetters == kUnscoredLetters);

constexpr double kTailMs = 8;
constexpr double kLargestNumber = 1e6;  // far beyond any neuron's, and far within single precision
constexpr double kSmallestPositive = 1e-3;

u32 stepsWithin(std::string_view name, double ms, double dt, u32 least, u32 most) {
  const double steps = math::roundToSteps(ms, dt);
  if (ms >= 0 && steps >= least && steps <= most) return static_cast<u32>(steps);
  throw InputError(fmt::format("{} must be from {} to {} steps of {} ms, but is {} ms", name, least, most, dt, ms));
}

Adex::Constants deriveNeuron(const Conditions& conditions) {
  std::map<std::string_view, double> values;
  for (const NeuronKey& key : neuronKeys()) {
    const double value = values[key.modelName] = conditions.neuron.*key.member;
    const bool positive =
        std::ranges::find(Adex::kParameters, key.modelName, &ParameterInfo::name)->domain == Adex::Domain::kPositive;
    // A plain Euler step would overshoot with a time constant that is briefer than itself.
    const double least = key.name.starts_with("tau") ? conditions.dt : positive ? kSmallestPositive : -kLargestNumber;
    requireWithin(key.name, value, least, kLargestNumber);
  }
  const auto given = [&](std::string_view name) { return values[name]; };
  if (const auto fault = Adex::check(given)) {
    throw InputError(fmt::format("{} must be {} {}", fault->name, fault->relation, fault->other));
  }
  return Adex::derive(given, {.dt = conditions.dt, .scale = 1});
}

// Empty unless a DenseCircuit can run the network.
std::vector<u32> denseMatrix(const Wiring& wiring, const Stream& stream) {
  if (!wiring.cell.isPlain() || wiring.neurons < kFewestDenseNeurons || wiring.neurons > kMostDenseNeurons ||
      wiring.output != wiring.neurons - 1 || wiring.longestDelay > 1 || stream.shortestSilence == 0) {
    return {};
  }
  const u32 sources = wiring.letters + wiring.neurons;
  std::vector<u32> matrix(u64{wiring.neurons} * sources, kNone);
  for (u32 i = 0; i < wiring.links.size(); ++i) {
    const Link& link = wiring.links[i];
    const bool twice = std::exchange(matrix[link.to * sources + link.from], i) != kNone;
    if (twice || link.from == sources - 1 || (link.to == wiring.output && link.from < wiring.letters)) return {};
  }
  return matrix;
}

}  // namespace

std::span<const NeuronKey> neuronKeys() {
  using N = RecogniserNeuron;
  static constexpr auto kKeys = std::to_array<NeuronKey>({
      {"capacitance", "c_m", &N::capacitance},
      {"g_leak", "g_leak", &N::gLeak},
      {"e_leak", "v_rest", &N::eLeak},
      {"v_threshold", "v_threshold", &N::vThreshold},
      {"slope", "slope", &N::slope},
      {"v_peak", "v_peak", &N::vPeak},
      {"v_reset", "v_reset", &N::vReset},
      {"a", "a", &N::a},
      {"b", "b", &N::b},
      {"tau_w", "tau_w", &N::tauW},
      {"e_exc", "e_exc", &N::eExc},
      {"e_inh", "e_inh", &N::eInh},
      {"tau_exc", "tau_exc", &N::tauExc},
      {"tau_inh", "tau_inh", &N::tauInh},
  });
  return kKeys;
}

void requireSameTimesAndNeuron(const Conditions& a, const Conditions& b) {
  const auto require = [](std::string_view name, double one, double other) {
    if (one == other) return;
    throw InputError(fmt::format("the networks must agree in {}, but one has {} and another {}", name, one, other));
  };
  require("dt", a.dt, b.dt);
  require("signal", a.signal, b.signal);
  for (u32 i = 0; i < 2; ++i) require("silence", a.silence[i], b.silence[i]);
  for (const NeuronKey& key : neuronKeys()) require(key.name, a.neuron.*key.member, b.neuron.*key.member);
}

void WordList::add(const Word& word) {
  letters.insert(letters.end(), word.begin(), word.end());
  ends.push_back(static_cast<u32>(letters.size()));
}

Problem::Problem(std::string pattern, Conditions conditions, u32 known)
    : pattern_(std::move(pattern)), conditions_(std::move(conditions)) {
  conditions_.alphabet = alphabetFor(conditions_.alphabet, pattern_);
  positions_ = parseExpression(pattern_, alphabet());
  ideal_ = idealAutomaton(pattern_, positions_, static_cast<u32>(alphabet().size()));
  groupStates(known);
  drawExamples();

  const double dt = conditions_.dt;
  requireWithin("dt", dt, kSmallestPositive, kTailMs / 2);
  requireWithin("noise", conditions_.noise, 0, 100);
  neuron_ = deriveNeuron(conditions_);
  stream_ = {.kind = Stream::Kind::kHard,
             .segments = 0,
             .length = 0,
             .signal = stepsWithin("signal", conditions_.signal, dt, 1, kLongestWindowPart),
             .shortestSilence = stepsWithin("silence", conditions_.silence[0], dt, 0, kLongestWindowPart),
             .longestSilence = stepsWithin("silence", conditions_.silence[1], dt, 0, kLongestWindowPart),
             .tail = static_cast<u32>(math::roundToSteps(kTailMs, dt)),
             .transitions = ideal_.transitions,
             .states = states_,
             .examples = examples_.view(),
             .lessons = {},
             .script = {}};
  if (conditions_.silence[0] > conditions_.silence[1]) {
    throw InputError(fmt::format("the shortest silence, {} ms, is longer than the longest, {} ms",
                                 conditions_.silence[0], conditions_.silence[1]));
  }
}

// States with the same transitions differ only in the answer that led to them, which needs no memory.
void Problem::groupStates(u32 known) {
  const Ways ways(ideal_, 0);
  std::map<std::vector<u32>, u32> groupOfRow;
  for (u32 state = 0; state < ideal_.size(); ++state) {
    const auto row = ideal_.transitions.begin() + std::ptrdiff_t{state} * letters();
    const auto depth = static_cast<u32>(ways.to(state).size());
    const auto [entry, isNew] = groupOfRow.emplace(std::vector(row, row + letters()), 0);
    if (isNew && (state == 0 || depth >= known)) entry->second = groups_++;
    states_.push_back({ideal_.accepts[state], static_cast<u8>(entry->second)});
    if (ideal_.accepts[state] && shortestMatch_.empty()) shortestMatch_ = ways.to(state);
  }
}

// Random walks through the expression, which make for its end once they have grown long.
void Problem::drawExamples() {
  constexpr u32 kExamples = 512;
  Draws draws(0, Draws::Use::kLetters, 0);
  for (u32 i = 0; i < (isWord() ? 1 : kExamples); ++i) {
    Word word;
    for (u32 at = 0;; word.push_back(positions_.letters[at])) {
      std::vector<u32> ways;
      for (u32 next = 1; next < positions_.size(); ++next) {
        if (positions_.followers[at][next]) ways.push_back(next);
      }
      if (positions_.accepting[at]) ways.push_back(kNoState);
      at = word.size() > positions_.size() + 16 ? ways.back() : ways[draws.below(static_cast<u32>(ways.size()))];
      if (at == kNoState) break;
    }
    examples_.add(word);
    longestExample_ = std::max(longestExample_, static_cast<u32>(word.size()));
  }
}

u32 Problem::delaySteps(double ms) const { return stepsWithin("a delay", ms, conditions_.dt, 1, kLongestLinkDelay); }

Circuit Problem::unsorted(const Recogniser& recogniser) const {
  if (recogniser.neurons.size() > kMostNeurons || recogniser.connections.size() > kMostConnections) {
    throw InputError(fmt::format("a recogniser can have {} neurons and {} connections, but this one has {} and {}",
                                 kMostNeurons, kMostConnections, recogniser.neurons.size(),
                                 recogniser.connections.size()));
  }
  std::map<std::string, u32> sources;
  for (const char letter : alphabet()) sources.emplace(std::string(1, letter), sources.size());
  for (const std::string& name : recogniser.neurons) {
    if (name.empty()) throw InputError("a neuron has an empty name");
    const auto [known, isNew] = sources.emplace(name, sources.size());
    if (isNew) continue;
    throw InputError(fmt::format("the neuron {} has the name of {}", inQuotes(name),
                                 known->second < letters() ? "a letter" : "another"));
  }
  const auto neuron = [&](const std::string& name, std::string_view role) {
    const auto found = sources.find(name);
    if (found != sources.end() && found->second >= letters()) return found->second - letters();
    throw InputError(fmt::format("{} {}, which is not one of the neurons", role, inQuotes(name)));
  };

  Circuit circuit{static_cast<u32>(recogniser.neurons.size()), neuron(recogniser.output, "the output is"), {}};
  for (const Recogniser::Connection& connection : recogniser.connections) {
    try {
      const auto from = sources.find(connection.from);
      if (from == sources.end()) {
        throw InputError(fmt::format("it comes from {}, which is neither a neuron nor in the alphabet {}",
                                     inQuotes(connection.from), alphabet()));
      }
      requireWithin("its weight", connection.weight, -kLargestNumber, kLargestNumber);
      circuit.links.push_back({from->second, neuron(connection.to, "it leads to"),
                               static_cast<float>(connection.weight), delaySteps(connection.delay)});
    } catch (const InputError& error) {
      throw InputError(fmt::format("connection {}: {}", circuit.links.size() + 1, error.what()));
    }
  }
  return circuit;
}

Circuit Problem::lower(const Recogniser& recogniser) const {
  Circuit circuit = unsorted(recogniser);
  std::ranges::sort(circuit.links, {},
                    [](const Link& link) { return std::tuple(link.to, link.from, link.delay, link.weight); });
  return circuit;
}

Request Problem::request(Circuit circuit, double noise, u32 population, u64 letters, u64 key,
                         u32 longestEvolvedDelay) const {
  Request request;
  request.links = std::move(circuit.links);
  Order& order = request.order;
  order.task = Task::kCheck;
  order.population = population;
  order.key = key;

  // Short segments make many tiles of equal work.
  const u64 mostInSegment = std::max(128U, 8 * longestExample_);
  order.stream = stream_;
  order.stream.segments = static_cast<u32>(divideRoundingUp(letters, mostInSegment));
  order.stream.length = static_cast<u32>(divideRoundingUp<u64>(letters, order.stream.segments)) + kUnscoredLetters;

  Adex::Constants neuron = neuron_;
  neuron.noise = noise * std::sqrt(conditions_.dt);
  u32 longestDelay = longestEvolvedDelay;
  for (const Link& link : request.links) longestDelay = std::max(longestDelay, link.delay);
  order.wiring = {CellConstants::from(neuron),
                  ideal_.letters,
                  circuit.neurons,
                  circuit.output,
                  longestDelay,
                  longestEvolvedDelay,
                  request.links,
                  {}};
  request.matrix = denseMatrix(order.wiring, order.stream);
  order.wiring.matrix = request.matrix;
  return request;
}

Request Problem::check(Circuit circuit, const TestStream& stream, u64 key) const {
  const u64 packs = std::clamp<u64>(stream.letters / (u64{kPack} * std::max(128U, 8 * longestExample_)), 1, 4);
  const auto population = static_cast<u32>(packs * kPack);
  Request made =
      request(std::move(circuit), stream.noise, population, divideRoundingUp<u64>(stream.letters, population), key);
  if (!stream.hard) made.order.stream.kind = Stream::Kind::kUniform;
  return made;
}

u64 keyFor(u64 seed, KeyUse use, u32 unit, u64 position) {
  const RandomBlock block = RandomKey{seed, kernels::Purpose::kRecogniser, static_cast<u32>(use)}.block(unit, position);
  return u64{block.a} << 32 | block.b;
}

Score scoreOf(const Order& order, TestStream stream, const Tally& tally) {
  stream.letters = u64{order.population} * order.stream.segments * (order.stream.length - kUnscoredLetters);
  return {stream, tally.matches, tally.misses, tally.falseAlarms};
}

}  // namespace ranvier::recognisers
