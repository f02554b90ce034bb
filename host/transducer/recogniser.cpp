#include "ranvier/recogniser.hpp"

#include <fmt/format.h>

#include "model/evolve/draws.hpp"
#include "simulation/clock.hpp"
#include "transducer/passes.hpp"
#include "transducer/problem.hpp"

namespace ranvier {
namespace {

using namespace recognisers;
using namespace kernels::evolve;

constexpr u64 kMostScoredLetters = 100'000'000;
constexpr u32 kNeuronPopulation = 1;

double shareOf(u64 good, u64 bad) {
  return good + bad == 0 ? 1 : static_cast<double>(good) / static_cast<double>(good + bad);
}

// The step at which each window begins, and then the last one's end.
std::vector<kernels::Step> windowEdges(const Stream& stream, std::size_t letters, u64 seed) {
  Draws draws(keyFor(seed, KeyUse::kSilences), Draws::Use::kMoments, 0);
  std::vector<kernels::Step> edges{0};
  while (edges.size() <= letters) edges.push_back(edges.back() + stream.drawWindow(draws));
  return edges;
}

}  // namespace

double Score::precision() const { return shareOf(matches - misses, falseAlarms); }
double Score::recall() const { return shareOf(matches - misses, misses); }

Score score(const Recogniser& recogniser, const TestStream& stream, std::uint64_t seed,
            const SimulationOptions& options) {
  if (stream.letters == 0 || stream.letters > kMostScoredLetters) {
    throw InputError(fmt::format("a test stream has from 1 to {} letters, not {}", kMostScoredLetters, stream.letters));
  }
  Conditions conditions = recogniser.conditions;
  conditions.noise = stream.noise;
  const Problem problem(recogniser.pattern, conditions);
  const Request request = problem.check(problem.lower(recogniser), stream, keyFor(seed, KeyUse::kScore));
  const DeviceChoice choice = chooseHost(options);
  kernels::MemoryBudget budget(choice.memoryLimit);
  Job job{0, request.order};
  kernels::cpu::workAsTeam(choice.threads, 1,
                           [&] { makeHostBreeder({1, 0}, budget, passesFor(choice))->carryOut({&job, 1}); });
  return scoreOf(request.order, stream, job.report.tally);
}

Network toNetwork(const Recogniser& recogniser, std::string_view letters, std::uint64_t seed) {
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

Hearing recognise(const Recogniser& recogniser, std::string_view letters, std::uint64_t seed,
                  const SimulationOptions& options) {
  const Network network = toNetwork(recogniser, letters, seed);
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

}  // namespace ranvier
