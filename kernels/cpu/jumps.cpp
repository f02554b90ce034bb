#include "cpu/jumps.hpp"

#include <algorithm>

#include "cpu/random_lanes.hpp"

namespace ranvier::kernels::cpu {

Jumps::Jumps(const PlanView& plan, const Stretch& stretch, u32 trial, MemoryBudget& budget)
    : key_(plan.noiseKey(trial)), noise_(budget, stretch.count) {
  withModel(stretch.population.model, [&]<class Model>(Model) {
    if constexpr (Model::kContinuous) {
      for (u32 i = 0; i < stretch.count; ++i) noise_[i] = stretch.constantsAt<Model>(plan, i).noise;
    }
  });
}

void Jumps::draw(InstructionSet instructions, const Stretch& stretch, Step step, double* jumps) const {
  const PopulationPlan& population = stretch.population;
  const bool noisy =
      population.noisy && withModel(population.model, [&]<class Model>(Model) { return feelsNoiseIn<Model>(step); });
  const Range all{stretch.firstNeuron, stretch.firstNeuron + stretch.count};
  alignas(64) std::array<u32, kMostNormalsAtOnce> words;
  alignas(64) std::array<double, kMostNormalsAtOnce> normals;
  if (!noisy) normals.fill(0);
  for (u32 first = all.begin / 4 * 4; first < all.end; first += kMostNormalsAtOnce) {
    const Range part = all.overlap({first, first + kMostNormalsAtOnce});
    if (noisy) {
      const u32 groups = divideRoundingUp(part.end - first, kWordsAtOnce);
      drawWords(instructions, key_, first / 4, step, Counting::kUnits, groups, words.data());
      toNormals(instructions, words.data(), groups * kWordsAtOnce, normals.data());
    }
    const u32 index = part.begin - all.begin;
    const double* const normal = &normals[part.begin - first];
    const double* const noise = &noise_[index];
    i64* const kicks = population.kicked ? stretch.inputs.kicks() + stretch.firstInput + index : nullptr;
    runWith(instructions, [=, jump = jumps + index, count = u64{part.size()}] {
      if (kicks == nullptr) {
        for (u64 i = 0; i < count; ++i) jump[i] = jumpOf(0, noise[i], normal[i]);
      } else {
        for (u64 i = 0; i < count; ++i) jump[i] = jumpOf(std::exchange(kicks[i], 0), noise[i], normal[i]);
      }
    });
  }
}

}  // namespace ranvier::kernels::cpu
