#include "cpu/cpu.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>

#include "cpu/dynamic_row.hpp"
#include "cpu/shard.hpp"
#include "cpu/step_barrier.hpp"

namespace ranvier::kernels::cpu {
namespace {

std::vector<Range> splitNeurons(const Projections& projections, u32 count) {
  constexpr double kDenseSaving = 2. / 3;
  const Plan& plan = projections.whole;
  std::vector<PopulationPlan> populations = plan.populations;
  for (const ProjectionPlan& dense : projections.dense) {
    for (const GroupPart& part : plan.partsOf(dense.pairs.to)) {
      populations[plan.populationIndex[part.neurons.begin]].expectedInputs -=
          kDenseSaving * dense.expectedCount / dense.pairs.to.size;
    }
  }
  return splitByWork(plan, populations, plan.owned, count);
}

MemoryNeeds needsOf(const Projections& projections, std::span<const Range> shards) {
  const Plan& plan = projections.whole;
  MemoryNeeds needs{.connections = plan.expectedPairs * sizeof(u32) * plan.ownedShare()};
  for (const ProjectionPlan& dense : projections.dense) {
    needs.connections += BitRows::expectedBytes(dense) * plan.ownedShare();
  }
  needs.trial += static_cast<double>(Neurons::mostTableBytes(plan) + PoissonDrive::mostTableBytes(plan));
  for (const Range shard : shards) {
    const SynapseLayout layout = Synapses::chooseLayout(projections.sparse(), shard);
    needs.connections += layout.expectedBytes(projections.sparse());
    needs.trial += static_cast<double>(u64{shard.size()} * layout.format.laneCount() * plan.sumBytes());
    for (const PathwayPlan& pathway : plan.pathways) {
      if (pathway.to.overlap(shard).empty()) continue;
      needs.trial += static_cast<double>(pathway.rowCount() * sizeof(DynamicRow<u32>));
    }
  }
  return needs;
}

// Makes each item on the thread that will use it, which puts its memory near that thread.
template <class Make>
auto makeInParallel(std::size_t count, Make make) {
  std::vector<decltype(make(0))> items(count);
  std::vector<std::exception_ptr> errors(count);
#pragma omp parallel for num_threads(count) schedule(static, 1) if (count > 1)
  for (u32 i = 0; i < count; ++i) {
    try {
      items[i] = make(i);
    } catch (...) {
      errors[i] = std::current_exception();
    }
  }
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
  return items;
}

using Wiring = std::vector<std::unique_ptr<ShardWiring>>;

class CpuTrial final : public Trial {
 public:
  CpuTrial(const Plan& plan, const Wiring& wiring, InstructionSet instructions, const TrialState& state,
           MemoryBudget& budget)
      : Trial(plan, state.trial),
        shared_{plan, instructions, budget, state.plastic, {}, std::vector<std::atomic<Step>>(plan.pathways.size())},
        stride_(plan.stepsApart()),
        step_(state.step),
        earlierEvents_(state.synapticEvents) {
    const auto addRing = [&](auto keeps) {
      shared_.spikes.emplace_back(plan.history + static_cast<u32>(stride_), state, keeps, budget);
    };
    for (const auto& shard : wiring) addRing([&](u32 neuron) { return shard->owned.contains(neuron); });
    if (!plan.ownsAll()) addRing([&](u32 neuron) { return !plan.owned.contains(neuron); });
    shards_ =
        makeInParallel(wiring.size(), [&](u32 i) { return std::make_unique<Shard>(shared_, i, *wiring[i], state); });
  }

  void advance(const Batch& batch, BatchOutput& output) override {
    const Step first = step_;
    const auto samplesUntil = [&](Step end) {
      return static_cast<std::size_t>(Batch::samplesBetween(first, end, batch.probeInterval)) * plan_.probes.size();
    };
    output.readings.resize(samplesUntil(first + batch.steps));
    for (const auto& shard : shards_) shard->begin(batch, first, output.readings.data());

    step_ = first + batch.steps;
    if (shards_.size() == 1) {
      runAlone(first, step_);
    } else {
      runTeam(first, step_);
    }
    for (const auto& shard : shards_) {
      const std::optional<Failure>& failure = shard->failure();
      if (failure && (!output.failure || failure < output.failure)) output.failure = failure;
    }
    if (output.failure) step_ = output.failure->step;
    output.readings.resize(samplesUntil(step_));
    if (batch.recordSpikes) gatherSpikes(first, output.spikes);
  }

  void hear(Step first, std::span<const SpikeEvent> spikes) override {
    shared_.spikes.back().putAll(first, step_, spikes, [&](u32 neuron) { return !plan_.owned.contains(neuron); });
  }

  Step step() const override { return step_; }

  HostNeurons neurons() const override {
    HostNeurons all;
    for (const auto& shard : shards_) shard->neurons().save(all);
    return all;
  }

  u64 synapticEvents() const override {
    const std::vector<SpikeEvent> recent = recentSpikes();
    u64 events = earlierEvents_;
    for (const auto& shard : shards_) events += shard->synapticEvents(recent, step_);
    return events;
  }

  std::vector<SpikeEvent> recentSpikes() const override {
    std::vector<SpikeEvent> spikes;
    for (Step step = step_ - plan_.history; step < step_; ++step) {
      for (const SpikeRing& ring : shared_.spikes) ring.append(step, spikes);
    }
    if (!plan_.ownsAll()) std::ranges::sort(spikes);
    return spikes;
  }

  u64 countDynamic(u32 pathway) const override {
    u64 count = 0;
    for (const auto& shard : shards_) {
      if (const Pathway* part = shard->pathway(pathway)) count += part->count();
    }
    return count;
  }

 protected:
  HostPlastic copyPlastic() const override {
    HostPlastic state = shared_.plastic;
    for (const auto& shard : shards_) shard->plastic().saveRows(state);
    return state;
  }

  void appendDynamic(u32 pathway, Range sources, std::vector<Connection>& connections) const override {
    for (const auto& shard : shards_) {
      if (const Pathway* part = shard->pathway(pathway)) part->append(sources, connections);
    }
  }

 private:
  void runAlone(Step first, Step end) {
    for (Step step = first; step < end && !shards_[0]->failure(); ++step) {
      shards_[0]->fire(step);
      shards_[0]->finish(step);
    }
  }

  void runTeam(Step first, Step end) {
    StepBarrier barrier;
    // The stretch in which a failure was first seen. One that is ahead can only name a later one, so all leave
    // together.
    std::atomic<Step> failedIn = end;
#pragma omp parallel num_threads(shards_.size())
    {
      const auto threads = static_cast<u32>(omp_get_num_threads());  // there may be fewer than were asked for
      const auto own = static_cast<std::size_t>(omp_get_thread_num());
      for (Step begin = first; begin < end && begin <= failedIn; begin += stride_) {
        const Step last = std::min(begin + stride_, end) - 1;
        for (std::size_t i = own; i < shards_.size(); i += threads) {
          for (Step step = begin; step <= last; ++step) {
            shards_[i]->fire(step);
            if (step < last) shards_[i]->finish(step);
          }
          if (shards_[i]->failure()) failedIn = begin;
        }
        const u32 round = barrier.arrive(threads);
        for (std::size_t i = own; i < shards_.size(); i += threads) {
          shards_[i]->finish(last);
          if (last + 1 < end) shards_[i]->fireEarly(last + 1);
        }
        barrier.wait(round);
      }
    }
  }

  void gatherSpikes(Step first, std::vector<SpikeEvent>& spikes) {
    if (shards_.size() == 1) {
      spikes.swap(shards_[0]->recordedSpikes());
      return;
    }
    std::vector<std::size_t> taken(shards_.size());
    for (Step step = first; step < step_; ++step) {
      for (std::size_t i = 0; i < shards_.size(); ++i) {
        const std::vector<SpikeEvent>& own = shards_[i]->recordedSpikes();
        for (; taken[i] < own.size() && own[taken[i]].step == step; ++taken[i]) spikes.push_back(own[taken[i]]);
      }
    }
  }

  SharedState shared_;
  std::vector<std::unique_ptr<Shard>> shards_;
  Step stride_;
  Step step_;
  u64 earlierEvents_;
};

class CpuCircuit final : public Circuit {
 public:
  CpuCircuit(const Plan& plan, MemoryBudget& budget, Options options)
      : plan_(plan),
        budget_(budget),
        instructions_(options.instructions),
        projections_(std::make_unique<Projections>(plan)),
        wiring_(own_) {
    const std::vector<Range> ranges = splitNeurons(*projections_, options.threads);
    own_ = makeInParallel(ranges.size(), [&](u32 i) {
      return std::make_unique<ShardWiring>(*projections_, ranges[i], instructions_, budget);
    });
  }

  CpuCircuit(const Plan& plan, const CpuCircuit& base)
      : plan_(plan), budget_(base.budget_), instructions_(base.instructions_), wiring_(base.wiring_) {}

  std::unique_ptr<Circuit> reuseFor(const Plan& plan) const override {
    return std::make_unique<CpuCircuit>(plan, *this);
  }

  WiringCounts counts() const override {
    WiringCounts total;
    for (const auto& shard : wiring_) {
      total.connections += shard->synapses.counts().connections;
      for (const BitRows& rows : shard->dense) total.connections += rows.connections();
      total.raisedDelays += shard->synapses.counts().raisedDelays;
    }
    return total;
  }

  std::unique_ptr<Trial> start(const TrialState& state) const override {
    return std::make_unique<CpuTrial>(plan_, wiring_, instructions_, state, budget_);
  }

 private:
  const Plan& plan_;
  MemoryBudget& budget_;
  InstructionSet instructions_;
  std::unique_ptr<Projections> projections_;
  Wiring own_;
  const Wiring& wiring_;
};

}  // namespace

u32 usefulThreads(const Plan& plan, u64 memoryLimit) {
  constexpr double kWorkForOneThread = 25000;
  double rowBytes = 1;  // that each thread needs for itself
  for (const PathwayPlan& pathway : plan.pathways) {
    rowBytes += static_cast<double>(pathway.rowCount() * sizeof(DynamicRow<u32>));
  }
  const double threads = std::min({plan.workInStep() * static_cast<double>(plan.stepsApart()) / kWorkForOneThread,
                                   static_cast<double>(memoryLimit) / 10 / rowBytes, plan.owned.size() / 256.0,
                                   static_cast<double>(omp_get_max_threads())});
  return std::max(static_cast<u32>(threads), 1U);
}

MemoryNeeds needsOf(const Plan& plan, Options options) {
  const Projections projections(plan);
  return needsOf(projections, splitNeurons(projections, options.threads));
}

std::unique_ptr<Circuit> build(const Plan& plan, MemoryBudget& budget, Options options) {
  return std::make_unique<CpuCircuit>(plan, budget, options);
}

}  // namespace ranvier::kernels::cpu
