// Plays a user's letters to a recogniser in the simulator.
#include <algorithm>

#include "model/evolve/draws.hpp"
#include "ranvier/recogniser.hpp"
#include "simulation/clock.hpp"
#include "transducer/reading.hpp"

namespace ranvier {
namespace {

using namespace recognisers;
using namespace kernels::evolve;

constexpr u32 kNeuronPopulation = 1;

// The step at which each window begins, and then the last one's end.
std::vector<kernels::Step> windowEdges(const Stream& stream, std::size_t letters, u64 seed) {
  Draws draws(keyFor(seed, KeyUse::kSilences), Draws::Use::kMoments, 0);
  std::vector<kernels::Step> edges{0};
  while (edges.size() <= letters) edges.push_back(edges.back() + stream.drawWindow(draws));
  return edges;
}

Network networkFromRest(const Recogniser& recogniser, std::string_view letters, std::uint64_t seed) {
  const Problem problem(recogniser.pattern, recogniser.conditions);
  const Word word = toWord(letters, problem.alphabet());
  if (word.empty()) throw InputError("there are no letters to play");
  const Conditions& conditions = problem.conditions();
  const Clock clock(conditions.dt);
  const std::vector<kernels::Step> edges = windowEdges(problem.stream(), word.size(), seed);

  Population channels{.name = "letters", .model = "threshold"};
  for (const char letter : problem.alphabet()) channels.names.emplace_back(1, letter);
  Population neurons{
      .name = "neurons", .model = "adex", .parameters = {{"noise", conditions.noise}}, .names = recogniser.neurons};
  for (const NeuronKey& key : neuronKeys()) neurons.parameters.emplace(key.modelName, conditions.neuron.*key.member);
  Network network{
      .dt = conditions.dt, .duration = clock.ms(edges.back()), .seed = seed, .populations = {channels, neurons}};

  std::array<ConnectionTable, 2> tables;
  const std::vector<Link> links = problem.unsorted(recogniser).links;
  for (std::size_t i = 0; i < links.size(); ++i) {
    const Link& link = links[i];
    const bool fromNeuron = link.from >= problem.letters();
    ConnectionTable& table = tables[fromNeuron];
    table.pre.push_back(link.from - (fromNeuron ? problem.letters() : 0));
    table.post.push_back(link.to);
    table.weight.push_back(recogniser.connections[i].weight);
    table.delay.push_back(clock.ms(link.delay));
  }
  for (u32 i = 0; i < 2; ++i) {
    if (!tables[i].pre.empty()) {
      network.projections.push_back({network.populations[i].name, "neurons", std::move(tables[i])});
    }
  }

  SpikeTimes signals;
  for (std::size_t i = 0; i < word.size(); ++i) {
    for (u32 step = 0; step < problem.stream().signal; ++step) {
      signals.times.push_back(clock.ms(edges[i] + step));
      signals.neurons.push_back(word[i]);
    }
  }
  network.stimuli.push_back({.to = "letters", .source = std::move(signals)});
  return network;
}

Hearing hearFromRest(const Recogniser& recogniser, std::string_view letters, std::uint64_t seed,
                     const SimulationOptions& options) {
  const Network network = networkFromRest(recogniser, letters, seed);
  SimulationOptions small = options;
  if (small.device == Device::kAuto) small.device = Device::kCpu;
  Simulation simulation(network, small);
  simulation.run(network.duration.value_or(0));
  Hearing hearing{{}, simulation.takeSpikes(), simulation.device(), simulation.deviceDescription()};

  const Problem problem(recogniser.pattern, recogniser.conditions);
  const std::vector<kernels::Step> edges = windowEdges(problem.stream(), letters.size(), seed);
  const u32 output = problem.lower(recogniser).output;
  const Clock clock(network.dt);
  auto spike = hearing.spikes.begin();
  u32 state = 0;
  for (const u8 letter : toWord(letters, problem.alphabet())) {
    const std::size_t i = hearing.windows.size();
    state = problem.ideal().next(state, letter);
    Hearing::Window window{letters[i], clock.ms(edges[i]), clock.ms(edges[i + 1]), false,
                           problem.ideal().accepts[state]};
    for (; spike != hearing.spikes.end() && spike->time < window.end; ++spike) {
      window.fired = window.fired || (spike->population == kNeuronPopulation && spike->neuron == output);
    }
    hearing.windows.push_back(window);
  }
  return hearing;
}

// Rest is seldom an evolved network's start state. Where that would show, it is first led there.
std::string afterSettling(const Recogniser& recogniser, std::string_view letters, std::uint64_t seed) {
  const Problem problem(recogniser.pattern, recogniser.conditions);
  toWord(letters, problem.alphabet());  // names a wrong letter by its place in the user's text
  Recogniser quiet = recogniser;
  quiet.conditions.noise = 0;
  const Hearing first = hearFromRest(quiet, letters.substr(0, kSettlingLetters), seed, {.threads = 1});
  if (std::ranges::all_of(first.windows,
                          [](const Hearing::Window& window) { return window.fired == window.matches; })) {
    return std::string(letters);
  }
  return toText(leadIn(problem.ideal(), kSettlingLetters + 1, seed), problem.alphabet()).append(letters);
}

}  // namespace

Network toNetwork(const Recogniser& recogniser, std::string_view letters, std::uint64_t seed) {
  return networkFromRest(recogniser, afterSettling(recogniser, letters, seed), seed);
}

Hearing recognise(const Recogniser& recogniser, std::string_view letters, std::uint64_t seed,
                  const SimulationOptions& options) {
  Hearing hearing = hearFromRest(recogniser, afterSettling(recogniser, letters, seed), seed, options);
  hearing.windows.erase(hearing.windows.begin(), hearing.windows.end() - std::ssize(letters));
  return hearing;
}

}  // namespace ranvier
