// The genetic algorithm, which finds a network that nearly works.
#pragma once

#include "model/evolve/desk.hpp"
#include "model/evolve/draws.hpp"

namespace ranvier::kernels::evolve {

// The best of eight. Ranks are a function of the parents alone, so children are made independently of each other.
RANVIER_HD inline u32 tournament(const Desk& desk, Draws& draws) {
  u64 contestants = draws.wide();
  u32 best = 255;
  for (u32 i = 0; i < 8; ++i, contestants >>= 8) best = smaller(best, static_cast<u32>(contestants & 255));
  return desk.ranking()[best * desk.order.population / 256];
}

RANVIER_HD inline void breed(const Desk& desk, u32 child) {
  constexpr u32 kCrossoverPercent = 30;
  constexpr u32 kMutationOdds = 77;  // in 256
  constexpr float kMutationSize = 16;
  constexpr float kLog2E = 1.442695F;

  const Order& order = desk.order;
  const u32 living = desk.living();
  Draws draws(order.key, Draws::Use::kGenes, child);
  if (order.generation == 0) {
    for (u32 i = 0; i < order.genes(); ++i) {
      desk.gene(living, child, i) = weightOf(order.centre[i] + order.spread[i] * draws.normal(desk.normals));
    }
    return;
  }

  const bool elite = child < order.population / 32;
  const u32 mother = elite ? desk.ranking()[child] : tournament(desk, draws);
  const u32 father = tournament(desk, draws);
  const u64 fromFather = !elite && draws.chance(kCrossoverPercent) ? draws.wide() : 0;  // a bit for each neuron
  const float size = elite ? 0 : kMutationSize * addPowerOfTwo(kLog2E * draws.normal(desk.normals), 0.0F);
  const std::array<const float*, 2> parents{&desk.gene(1 - living, mother, 0), &desk.gene(1 - living, father, 0)};
  float* genes = &desk.gene(living, child, 0);
  const u32 zeroOdds = elite || order.densityCost == 0
                           ? 0
                           : smaller(256 / order.genes(), kMutationOdds);  // about one gene in each child
  u64 bits = 0;
  for (u32 i = 0; i < order.genes(); ++i, bits >>= 8 + kNormalBits) {
    if (i % 3 == 0) bits = draws.wide();
    const float inherited = parents[fromFather >> order.geneTargets[i] % 64 & 1][u64{i} * kPack];
    const auto mutates = static_cast<float>((bits & 255) < kMutationOdds);
    const auto stays = static_cast<float>((~bits & 255) >= zeroOdds);
    genes[u64{i} * kPack] =
        stays * weightOf(inherited + mutates * size * desk.normals[bits >> 8 & ((1U << kNormalBits) - 1)]);
  }
}

}  // namespace ranvier::kernels::evolve
