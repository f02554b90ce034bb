#include "cpu/drn/backend.hpp"

#include <algorithm>

#include "cpu/drn/trainer.hpp"
#include "cpu/threads.hpp"

namespace ranvier::kernels::drn {
namespace {

class Cpu : public Backend {
 public:
  Cpu(const Samples& samples, MemoryBudget& budget, u32 threads, cpu::InstructionSet instructions)
      : samples_(samples), budget_(budget), threads_(threads), instructions_(instructions) {}

  void train(std::span<Fit> fits, u32 until, Watch& watch) override {
    cpu::forEachTask(fits.size(), threads_, [&](u64 task, u32 /*thread*/) {
      if (!watch.stop) train(fits[task], std::min(until, fits[task].recipe.steps), watch);
    });
  }

  void answer(std::span<const Query> queries) override {
    cpu::forEachTask(queries.size(), threads_, [&](u64 task, u32 /*thread*/) { answer(queries[task]); });
  }

 private:
  void train(Fit& fit, u32 until, Watch& watch) const {
    constexpr u32 kStepsBetweenLooks = 32;
    Scratch scratch(budget_);
    Trainer trainer(samples_, fit, instructions_, scratch);
    for (u32 step = fit.step; step < until && !watch.stop; step += kStepsBetweenLooks) {
      const u32 steps = std::min(kStepsBetweenLooks, until - step);
      for (u32 taken = 0; taken < steps; ++taken) trainer.takeStep();
      watch.steps += steps;
    }
    trainer.save(fit);
  }

  void answer(const Query& query) const {
    const u64 neurons = query.model.shape.neurons();
    Scratch scratch(budget_);
    Forward pass(samples_, query.model, kGroup, instructions_, scratch);
    pass.sumBundles();
    for (u32 first = 0; first < query.rowCount; first += kGroup) {
      const u32 count = std::min(kGroup, query.rowCount - first);
      for (u32 b = 0; b < kGroup; ++b) pass.rows[b] = query.rows[first + std::min(b, count - 1)];
      pass.hear();
      for (u32 b = 0; b < count; ++b) {
        for (u64 n = 0; n < neurons; ++n) query.loudness[(first + b) * neurons + n] = pass.loudnesses[n * kGroup + b];
      }
    }
  }

  Samples samples_;
  MemoryBudget& budget_;
  u32 threads_;
  cpu::InstructionSet instructions_;
};

}  // namespace

std::unique_ptr<Backend> cpuBackend(const Samples& samples, MemoryBudget& budget, u32 threads,
                                    cpu::InstructionSet instructions) {
  return std::make_unique<Cpu>(samples, budget, threads, instructions);
}

}  // namespace ranvier::kernels::drn
