// The network that a run is working on.
#pragma once

#include "transducer/problem.hpp"

namespace ranvier::recognisers {

// The frozen neurons come first, then the interneurons that evolve, and last the output.
struct Genome {
  struct Gene {
    u32 from;  // letters first, then neurons
    u32 to;
    float weight = 0;
    float delay = 0;   // on the scale of weights
    float spread = 0;  // with which a first generation scatters both
    float share = 1;   // below 1, the connection is fading: it has this share of its weight, and does not evolve
  };

  u32 interneurons = 0;
  std::vector<Gene> genes;  // by target and then source

  static bool isFading(const Gene& gene) { return gene.share < 1; }
};

// What all genomes of a search have in common.
class Body {
 public:
  Body(const Problem& problem, const std::optional<Recogniser>& frozen, u32 longestDelay);

  bool extends() const { return frozen_.neurons > 0; }
  u32 numbersIn(u32 genes) const { return longestDelay_ > 1 ? 2 * genes : genes; }

  // With one more interneuron, connected in every way that is allowed.
  Genome grown(Genome genome) const;
  Genome blank(u32 interneurons) const;

  // Moves by `rate` of the way to the numbers that a back end has reported.
  void adopt(Genome& genome, std::span<const float> numbers, float rate) const;

  Request generation(const Problem& problem, const Genome& genome, double noise, u32 population, u32 letters,
                     u64 key) const;
  Circuit circuit(const Genome& genome) const;
  Recogniser recogniser(const Genome& genome) const;

 private:
  u32 outputOf(const Genome& genome) const { return frozen_.neurons + genome.interneurons; }

  const Problem& problem_;
  Recogniser frozenPart_;
  Circuit frozen_;
  u32 longestDelay_;
};

}  // namespace ranvier::recognisers
