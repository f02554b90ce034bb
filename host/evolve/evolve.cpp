#include "ranvier/evolve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>

#include "base/stopwatch.hpp"
#include "cuda/evolve/breeder.hpp"
#include "evolve/ledger.hpp"
#include "simulation/machine.hpp"
#include "transducer/passes.hpp"

namespace ranvier {
namespace {

using namespace recognisers;
using namespace kernels::evolve;
namespace cpu = kernels::cpu;

constexpr u32 kMostGpuSlots = 2048;

// On the CPU each worker has a slot, and takes one run after another. A GPU has one worker with many slots. The work
// goes in spells, between which all runs are in the ledger.
class Batch {
 public:
  Batch(const EvolveOptions& options, const std::deque<Search>& searches, const DeviceChoice& choice)
      : options_(options),
        searches_(searches),
        choice_(choice),
        budget_(choice.memoryLimit),
        ledger_(options, searches) {}

  Evolution run() {
    const Peers peers(options_.simulation.ranks);
    while (!ledger_.finished() && !interrupted_) {
      pause_ = nextPause(options_.checkpoint, peers);
      runSpell();
      interrupted_ = peers.any(interrupted_);
      if (interrupted_ || isResumable(options_.checkpoint)) ledger_.writeCheckpoint();
    }
    stopping_ = true;
    if (interrupted_) runSpell();

    Evolution evolution{std::vector<std::vector<EvolvedRun>>(searches_.size()), interrupted_, choice_.device,
                        choice_.description};
    for (u32 i = 0; i < ledger_.size(); ++i) {
      if (ledger_[i].status != Status::kDone) continue;
      RunState& state = ledger_[i].state;
      state.result.best = ledger_.searchOf(i).body().recogniser(state.genome);
      evolution.runs[i % searches_.size()].push_back(std::move(state.result));
    }
    return evolution;
  }

 private:
  using Status = RunEntry::Status;

  struct Slot {
    u32 index = 0;  // in the ledger
    std::unique_ptr<Run> run;
  };

  void runSpell() {
    dealt_ = ledger_.deal(!stopping_);
    taken_ = 0;
    pausing_ = false;
    progress_ = ledger_.progress();
    if (!dealt_.empty()) {
      workOnDealt();
    } else if (options_.progress && !options_.progress(progress_)) {
      interrupted_ = true;
    }
    ledger_.share(dealt_);
  }

  void workOnDealt() {
    u64 rows = 0;
    for (const Search& search : searches_) rows = std::max(rows, search.rowsInSlot());
    const bool onGpu = choice_.device == Device::kGpu;
    // Half of the memory is left for the tallies, and for networks that do not fit in registers.
    const auto fitting =
        static_cast<u32>(std::clamp<u64>(budget_.limit() / 2 / (rows * sizeof(Row)), 1, dealt_.size()));
    const Capacity capacity{onGpu ? std::min(fitting, kMostGpuSlots) : 1, rows};
    cpu::workAsTeam(choice_.threads, onGpu ? 1 : std::min(fitting, choice_.threads), [&] {
      try {
        work(*(onGpu ? kernels::gpu::makeBreeder(capacity, budget_)
                     : makeHostBreeder(capacity, budget_, passesFor(choice_))),
             capacity.slots);
      } catch (...) {
        pausing_ = true;
        throw;
      }
    });
  }

  void release(Slot& slot, u32 place, const Breeder& breeder) {
    RunEntry& entry = ledger_[slot.index];
    const bool done = slot.run->done();
    entry = {done ? Status::kDone : Status::kParked, slot.run->takeState(),
             std::vector<Row>(done ? 0 : ledger_.searchOf(slot.index).rowsInSlot())};
    breeder.save(place, entry.population);
    slot.run.reset();
    const std::scoped_lock lock(counting_);
    progress_.finished += done ? 1 : 0;
    progress_.perfect += done && entry.state.result.outcome == EvolvedRun::Outcome::kPerfect ? 1 : 0;
  }

  void refill(Slot& slot, u32 place, Breeder& breeder) {
    if (slot.run && (slot.run->done() || pausing_)) release(slot, place, breeder);
    if (slot.run || pausing_ || taken_ >= dealt_.size()) return;
    const u32 turn = taken_++;
    if (turn >= dealt_.size()) return;
    slot.index = dealt_[turn];
    RunEntry& entry = ledger_[slot.index];
    const Search& search = ledger_.searchOf(slot.index);
    slot.run = entry.status == Status::kParked
                   ? std::make_unique<Run>(search, std::move(entry.state), passesFor(choice_))
                   : std::make_unique<Run>(search, ledger_.numberOf(slot.index), passesFor(choice_));
    breeder.restore(place, entry.population);
  }

  void work(Breeder& breeder, u32 slotCount) {
    std::vector<Slot> slots(slotCount);
    std::vector<Job> jobs;
    while (true) {
      jobs.clear();
      for (u32 i = 0; i < slotCount; ++i) {
        refill(slots[i], i, breeder);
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
      std::atomic<u64> steps = 0;
      eachJob([&](const Job& job, Run& run) {
        const u64 before = run.state().result.networkSteps;
        run.absorb(job.report, job.values);
        steps += run.state().result.networkSteps - before;
      });
      report(*slots[jobs.front().slot].run, steps);
    }
  }

  void report(const Run& run, u64 steps) {
    std::unique_lock counting(counting_);
    progress_.networkSteps += steps;
    EvolveProgress now = progress_;
    counting.unlock();
    const std::unique_lock lock(reporting_, std::try_to_lock);
    if (!lock) return;
    now.activity = run.activity();
    if (options_.progress && !options_.progress(now)) interrupted_ = true;
    if (!stopping_ && (interrupted_ || std::chrono::steady_clock::now() >= pause_)) pausing_ = true;
  }

  const EvolveOptions& options_;
  const std::deque<Search>& searches_;
  const DeviceChoice& choice_;
  kernels::MemoryBudget budget_;
  Ledger ledger_;
  bool interrupted_ = false;
  bool stopping_ = false;  // the last spell, in which interrupted runs are judged

  std::vector<u32> dealt_;
  std::atomic<u32> taken_ = 0;
  std::chrono::steady_clock::time_point pause_;
  std::atomic<bool> pausing_ = false;
  EvolveProgress progress_;
  std::mutex counting_;
  std::mutex reporting_;
};

// A GPU takes about a millisecond for a generation, however few runs share it.
JobEstimate estimate(const EvolveOptions& options) {
  constexpr u32 kUsefulThreadsInRun = 8;
  const u32 all = kernels::divideRoundingUp(static_cast<u32>(options.patterns.size()) * options.runs,
                                            Peers(options.simulation.ranks).count());
  return {.usefulThreads = all * kUsefulThreadsInRun, .gpuShouldWin = [all](u32 threads) { return all > 8 * threads; }};
}

std::deque<Search> searchesFor(const EvolveOptions& options) {
  if (options.patterns.empty()) throw InputError("a pattern is needed");
  if (options.runs == 0 || options.runs * options.patterns.size() > kMostRuns) {
    throw InputError(
        fmt::format("a batch has from 1 to {} runs, not {}", kMostRuns, options.runs * options.patterns.size()));
  }
  if (!(options.mostSteps > 0)) throw InputError("a run needs some network-steps");
  check(options.checkpoint);
  std::deque<Search> searches;
  for (const std::string& pattern : options.patterns) searches.emplace_back(options, pattern);
  return searches;
}

}  // namespace

void check(const EvolveOptions& options) {
  searchesFor(options);
  chooseDevice(options.simulation, estimate(options));
}

Evolution evolve(const EvolveOptions& options) {
  const std::deque<Search> searches = searchesFor(options);
  return onChosenDevice(options.simulation, estimate(options), [&](const DeviceChoice& choice) {
    try {
      const Stopwatch searching;
      Evolution evolution = Batch(options, searches, choice).run();
      evolution.seconds = searching.seconds();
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
