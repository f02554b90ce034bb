#include "evolve/genome.hpp"

#include <algorithm>
#include <cmath>

#include "simulation/clock.hpp"

namespace ranvier::recognisers {
namespace {

using namespace kernels::evolve;

constexpr float kFirstSpread = 40;
constexpr float kNewcomersVoice = 12;  // weak, so that a new neuron does not upset what works

// As the file has it, so that the network that is judged is the one that is written.
double rounded(float gene) { return std::round(100.0 * weightOf(gene)) / 100; }

}  // namespace

Body::Body(const Problem& problem, const std::optional<Recogniser>& frozen, u32 longestDelay)
    : problem_(problem), frozenPart_(frozen.value_or(Recogniser{})), longestDelay_(longestDelay) {
  if (frozen) frozen_ = problem.lower(*frozen);
}

Genome Body::grown(Genome genome) const {
  const u32 letters = problem_.letters();
  const u32 added = outputOf(genome);
  for (Genome::Gene& gene : genome.genes) {
    gene.spread = 0;
    if (gene.to == added) ++gene.to;
  }
  const auto connect = [&](u32 from, u32 to, float spread) {
    genome.genes.push_back({.from = from, .to = to, .spread = spread});
  };
  for (u32 letter = 0; letter < letters; ++letter) connect(letter, added, kFirstSpread);
  if (extends()) connect(letters + frozen_.output, added, kFirstSpread);
  for (u32 other = frozen_.neurons; other < added; ++other) {
    connect(letters + other, added, kFirstSpread);
    connect(letters + added, other, kNewcomersVoice);
  }
  connect(letters + added, added, kFirstSpread);
  connect(letters + added, added + 1, kNewcomersVoice);
  ++genome.interneurons;
  std::ranges::sort(genome.genes, {}, [](const Genome::Gene& gene) { return std::pair(gene.to, gene.from); });
  return genome;
}

Genome Body::blank(u32 interneurons) const {
  Genome genome;
  while (genome.interneurons < interneurons) genome = grown(std::move(genome));
  for (Genome::Gene& gene : genome.genes) gene.spread = kFirstSpread;
  return genome;
}

void Body::adopt(Genome& genome, std::span<const float> numbers, float rate) const {
  for (std::size_t i = 0; i < genome.genes.size(); ++i) {
    Genome::Gene& gene = genome.genes[i];
    if (Genome::isFading(gene)) continue;
    gene.weight = (1 - rate) * gene.weight + rate * numbers[i];
    if (longestDelay_ > 1) gene.delay = (1 - rate) * gene.delay + rate * numbers[genome.genes.size() + i];
  }
}

Circuit Body::circuit(const Genome& genome) const {
  Circuit circuit{outputOf(genome) + 1, outputOf(genome), frozen_.links};
  for (const Genome::Gene& gene : genome.genes) {
    circuit.links.push_back({gene.from, gene.to, static_cast<float>(rounded(gene.weight * gene.share)),
                             delayOf(gene.delay, longestDelay_)});
  }
  return circuit;
}

Request Body::generation(const Problem& problem, const Genome& genome, double noise, u32 population, u32 letters,
                         u64 key) const {
  const auto count = static_cast<u32>(genome.genes.size());
  Circuit evolving = circuit(genome);
  for (u32 i = 0; i < count; ++i) {
    Link& link = evolving.links[frozen_.links.size() + i];
    if (Genome::isFading(genome.genes[i])) continue;
    link.weightGene = i;
    if (longestDelay_ > 1) link.delayGene = count + i;
  }
  Request request = problem.request(std::move(evolving), noise, population, letters, key, longestDelay_);
  for (u32 i = 0; i < numbersIn(count); ++i) {
    const Genome::Gene& gene = genome.genes[i % count];
    request.centre.push_back(i < count ? gene.weight : gene.delay);
    request.spread.push_back(gene.spread);
    request.geneTargets.push_back(gene.to);
  }
  Order& order = request.order;
  order.centre = request.centre;
  order.spread = request.spread;
  order.geneTargets = request.geneTargets;
  order.watched = {frozen_.neurons, outputOf(genome)};
  return request;
}

Recogniser Body::recogniser(const Genome& genome) const {
  Recogniser made = frozenPart_;
  made.pattern = problem_.pattern();
  made.conditions = problem_.conditions();
  const auto unusedName = [&](const std::string& stem) {
    for (u32 number = 1;; ++number) {
      std::string name = stem + std::to_string(number);
      if (std::ranges::count(made.neurons, name) == 0) return name;
    }
  };
  made.output = "out";
  if (const auto taken = std::ranges::find(made.neurons, made.output); taken != made.neurons.end()) {
    *taken = unusedName(made.output);
    for (Recogniser::Connection& connection : made.connections) {
      if (connection.from == made.output) connection.from = *taken;
      if (connection.to == made.output) connection.to = *taken;
    }
  }

  std::vector<std::string> sources;
  for (const char letter : problem_.alphabet()) sources.emplace_back(1, letter);
  sources.insert(sources.end(), made.neurons.begin(), made.neurons.end());
  for (u32 neuron = frozen_.neurons; neuron < outputOf(genome); ++neuron) {
    const auto touches = [&](const Genome::Gene& gene) { return gene.to == neuron || gene.from == sources.size(); };
    const bool pruned = std::ranges::none_of(genome.genes, touches);
    sources.push_back(pruned ? "" : made.neurons.emplace_back(unusedName("n")));
  }
  sources.push_back(made.neurons.emplace_back(made.output));

  const Clock clock(made.conditions.dt);
  for (const Genome::Gene& gene : genome.genes) {
    made.connections.push_back({sources[gene.from], sources[problem_.letters() + gene.to],
                                rounded(gene.weight * gene.share), clock.ms(delayOf(gene.delay, longestDelay_))});
  }
  return made;
}

}  // namespace ranvier::recognisers
