#include "ranvier/evolve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>

#include "cuda/evolve/breeder.hpp"
#include "evolve/run.hpp"
#include "simulation/machine.hpp"
#include "transducer/passes.hpp"

namespace ranvier {
namespace {

using namespace recognisers;
using namespace kernels::evolve;
namespace cpu = kernels::cpu;

constexpr u32 kMostGpuSlots = 2048;

// On the CPU each worker has a slot, and takes one run after another. A GPU has one worker with many slots.
class Batch {
 public:
  Batch(const EvolveOptions& options, const std::deque<Search>& searches, const DeviceChoice& choice)
      : options_(options), searches_(searches), choice_(choice), budget_(choice.memoryLimit), results_(runs()) {}

  Evolution run() {
    u64 rows = 0;
    for (const Search& search : searches_) rows = std::max(rows, search.rowsInSlot());
    const bool onGpu = choice_.device == Device::kGpu;
    // Half of the memory is left for the tallies, and for networks that do not fit in registers.
    const auto fitting = static_cast<u32>(std::clamp<u64>(budget_.limit() / 2 / (rows * sizeof(Row)), 1, runs()));
    const Capacity capacity{onGpu ? std::min(fitting, kMostGpuSlots) : 1, rows};
    std::atomic<u32> working = onGpu ? 1 : std::min(fitting, choice_.threads);
    cpu::workAsTeam(choice_.threads, working, [&] {
      try {
        work(*(onGpu ? kernels::gpu::makeBreeder(capacity, budget_)
                     : makeHostBreeder(capacity, budget_, passesFor(choice_))),
             capacity.slots);
      } catch (...) {
        stopping_ = true;
        throw;
      }
    });

    Evolution evolution{std::vector<std::vector<EvolvedRun>>(searches_.size()), stopping_, choice_.device,
                        choice_.description};
    for (u32 i = 0; i < runs(); ++i) {
      if (auto& result = results_[i]) evolution.runs[i % searches_.size()].push_back(std::move(*result));
    }
    return evolution;
  }

 private:
  struct Slot {
    u32 index = 0;  // in the batch, where the patterns take turns
    std::unique_ptr<Run> run;
  };

  u32 runs() const { return static_cast<u32>(searches_.size()) * options_.runs; }

  void refill(Slot& slot) {
    if (slot.run && slot.run->done()) {
      perfect_ += results_[slot.index].emplace(slot.run->takeResult()).outcome == EvolvedRun::Outcome::kPerfect ? 1 : 0;
      ++finished_;
      slot.run.reset();
    }
    if (slot.run || stopping_ || begun_ >= runs()) return;
    slot.index = begun_++;
    if (slot.index >= runs()) return;
    slot.run = std::make_unique<Run>(searches_[slot.index % searches_.size()], slot.index / searches_.size(),
                                     passesFor(choice_));
  }

  void work(Breeder& breeder, u32 slotCount) {
    std::vector<Slot> slots(slotCount);
    std::vector<Job> jobs;
    while (true) {
      jobs.clear();
      for (u32 i = 0; i < slotCount; ++i) {
        refill(slots[i]);
        if (slots[i].run) jobs.push_back({i, {}});
      }
      if (jobs.empty()) return;
      const auto eachJob = [&](const auto& handle) {
        cpu::shareOut(static_cast<u32>(jobs.size()), [&](u32 i) { handle(jobs[i], *slots[jobs[i].slot].run); });
      };
      eachJob([&](Job& job, Run& run) {
        if (stopping_) run.stop(EvolvedRun::Outcome::kInterrupted);
        job.order = run.order();
      });
      breeder.carryOut(jobs);
      eachJob([&](const Job& job, Run& run) {
        const u64 before = run.state().result.networkSteps;
        run.absorb(job.report, job.values);
        steps_ += run.state().result.networkSteps - before;
      });
      report(*slots[jobs.front().slot].run);
    }
  }

  void report(const Run& run) {
    const std::unique_lock lock(reporting_, std::try_to_lock);
    if (!lock || !options_.progress) return;
    if (!options_.progress({runs(), finished_, perfect_, steps_, run.activity()})) stopping_ = true;
  }

  const EvolveOptions& options_;
  const std::deque<Search>& searches_;
  const DeviceChoice& choice_;
  kernels::MemoryBudget budget_;
  std::vector<std::optional<EvolvedRun>> results_;
  std::atomic<u32> begun_ = 0;
  std::atomic<u32> finished_ = 0;
  std::atomic<u32> perfect_ = 0;
  std::atomic<u64> steps_ = 0;
  std::atomic<bool> stopping_ = false;
  std::mutex reporting_;
};

// A GPU takes about a millisecond for a generation, however few runs share it.
JobEstimate estimate(const std::deque<Search>& searches, u32 runs) {
  constexpr u32 kUsefulThreadsInRun = 8;
  const auto all = static_cast<u32>(searches.size()) * runs;
  return {.usefulThreads = all * kUsefulThreadsInRun, .gpuShouldWin = [all](u32 threads) { return all > 8 * threads; }};
}

std::deque<Search> searchesFor(const EvolveOptions& options) {
  if (options.patterns.empty()) throw InputError("a pattern is needed");
  if (options.runs == 0 || options.runs * options.patterns.size() > kMostRuns) {
    throw InputError(
        fmt::format("a batch has from 1 to {} runs, not {}", kMostRuns, options.runs * options.patterns.size()));
  }
  if (!(options.mostSteps > 0)) throw InputError("a run needs some network-steps");
  std::deque<Search> searches;
  for (const std::string& pattern : options.patterns) searches.emplace_back(options, pattern);
  return searches;
}

}  // namespace

void check(const EvolveOptions& options) {
  chooseDevice(options.simulation, estimate(searchesFor(options), options.runs));
}

Evolution evolve(const EvolveOptions& options) {
  const std::deque<Search> searches = searchesFor(options);
  return onChosenDevice(options.simulation, estimate(searches, options.runs), [&](const DeviceChoice& choice) {
    try {
      const auto begun = std::chrono::steady_clock::now();
      Evolution evolution = Batch(options, searches, choice).run();
      evolution.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - begun).count();
      return evolution;
    } catch (const kernels::BudgetExceeded& exceeded) {
      throw MemoryError(fmt::format("the search needs at least {}, but the memory limit is {}",
                                    formatBytes(exceeded.needed),
                                    formatBytes(static_cast<double>(choice.memoryLimit))));
    }
  });
}

const EvolvedRun& championOf(std::span<const EvolvedRun> runs) {
  if (runs.empty()) throw InputError("there is no run to choose from");
  return *std::ranges::min_element(runs, {}, [](const EvolvedRun& run) {
    const bool perfect = run.outcome == EvolvedRun::Outcome::kPerfect;
    const Score& hard = run.scores.at(0);
    return std::tuple(!perfect, perfect ? run.best.connections.size() : 0,
                      static_cast<double>(hard.errors()) / static_cast<double>(hard.stream.letters));
  });
}

std::string_view toString(EvolvedRun::Outcome outcome) {
  return std::array{"perfect", "failed", "interrupted"}[static_cast<int>(outcome)];
}

std::string_view toString(Generation::Phase phase) {
  return std::array{"explore", "polish", "prune"}[static_cast<int>(phase)];
}

}  // namespace ranvier
