// The evolution strategy that polishes a network: matrix adaptation (Beyer and Sendhoff 2017), which learns what CMA-ES
// does without decomposing a matrix. A sample is mean + step × shape × z, for normal draws z.
#pragma once

#include "model/evolve/desk.hpp"
#include "model/evolve/draws.hpp"

namespace ranvier::kernels::evolve {

class Strategy {
 public:
  RANVIER_HD explicit Strategy(const Desk& desk)
      : desk_(desk),
        size_(desk.order.genes()),
        parents_(desk.order.population / 4),
        mean_(desk.strategy()),
        path_(mean_ + size_),
        shapedPath_(path_ + size_),
        step_(shapedPath_ + size_),
        shape_(step_ + 1) {}

  template <class Lanes>
  RANVIER_HD void sample(const Lanes& lanes, u32 pack) const {
    using Real = typename Lanes::Real;
    const Order& order = desk_.order;
    Row* genes = desk_.genes(0, pack);
    Row* z = desk_.genes(1, pack);
    Draws draws(order.key, Draws::Use::kGenes, pack);
    for (u32 i = 0; i < size_; ++i) {
      lanes.store(z[i], Lanes::load(desk_.normals + draws.below(1U << kNormalBits) + lanes.first));
    }
    for (u32 i = 0; i < size_; ++i) {
      if (order.generation == 0) {
        lanes.store(genes[i], order.centre[i] + order.spread[i] * lanes.load(z[i]));
        continue;
      }
      Real offset = 0.0F;
      for (u32 j = 0; j < size_; ++j) offset += shape_[i * size_ + j] * lanes.load(z[j]);
      lanes.store(genes[i], mean_[i] + *step_ * offset);
    }
  }

  // Moves towards the best quarter of the ranked samples.
  RANVIER_HD void learn(const auto& team) const {
    const Order& order = desk_.order;
    if (order.generation == 0) team.each(size_, [&](u32 i) { begin(i); });

    const auto n = static_cast<float>(size_);
    const float effective = 0.75F * static_cast<float>(parents_);
    const float pathRate = (effective + 2) / (n + effective + 5);
    const float rankOne = 1 / ((n + 1.3F) * (n + 1.3F) + effective);
    const float rankMany = smaller(0.5F - rankOne, (effective - 2) / ((n + 2) * (n + 2) + effective));
    team.each(size_, [&](u32 i) {
      const float drift = weighted([&](u32 parent) { return desk_.gene(1, parent, i); });
      path_[i] = (1 - pathRate) * path_[i] + std::sqrt(effective * pathRate * (2 - pathRate)) * drift;
    });
    team.each(size_, [&](u32 i) {
      shapedPath_[i] = 0;
      for (u32 j = 0; j < size_; ++j) shapedPath_[i] += shape_[i * size_ + j] * path_[j];
    });
    team.each(size_, [&](u32 i) {
      float* row = shape_ + u64{i} * size_;
      for (u32 j = 0; j < size_; ++j) row[j] = (1 - rankOne - rankMany) * row[j] + rankOne * shapedPath_[i] * path_[j];
      float shift = 0;
      for (u32 rank = 0; rank < parents_; ++rank) {
        const u32 parent = desk_.ranking()[rank];
        const float offset = weightAt(rank) * (desk_.gene(0, parent, i) - mean_[i]);
        const float pull = rankMany * offset / *step_;
        const float* z = &desk_.gene(1, parent, 0);
        for (u32 j = 0; j < size_; ++j) row[j] += pull * z[u64{j} * kPack];
        shift += offset;
      }
      desk_.values[i] = mean_[i] = weightOf(mean_[i] + shift);
    });
    team.each(1, [&](u32) {
      float squares = 0;
      for (u32 i = 0; i < size_; ++i) squares += path_[i] * path_[i];
      const float growth = addPowerOfTwo(smaller(0.72F * pathRate * (squares / n - 1), 1.0F), 0.0F);
      *step_ = larger(smaller(*step_ * growth, kLargestStep), kSmallestStep);
    });
  }

 private:
  static constexpr float kSmallestStep = 0.01F;
  static constexpr float kLargestStep = 4;

  RANVIER_HD void begin(u32 i) const {
    mean_[i] = desk_.order.centre[i];
    path_[i] = 0;
    for (u32 j = 0; j < size_; ++j) shape_[i * size_ + j] = i == j ? desk_.order.spread[i] : 0;
    if (i == 0) *step_ = 1;
  }

  // The weights fall evenly with the rank, and add up to 1.
  RANVIER_HD float weightAt(u32 rank) const {
    return static_cast<float>(2 * (parents_ - rank)) / static_cast<float>(parents_ * (parents_ + 1));
  }

  RANVIER_HD float weighted(const auto& valueOf) const {
    float sum = 0;
    for (u32 rank = 0; rank < parents_; ++rank) sum += weightAt(rank) * valueOf(desk_.ranking()[rank]);
    return sum;
  }

  const Desk& desk_;
  u32 size_;
  u32 parents_;
  float* mean_;
  float* path_;
  float* shapedPath_;
  float* step_;
  float* shape_;
};

}  // namespace ranvier::kernels::evolve
