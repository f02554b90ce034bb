#include "cpu/shard.hpp"

namespace ranvier::kernels::cpu {

Projections::Projections(const Plan& plan) : whole(plan) {
  const auto isDense = [&](const ProjectionPlan& projection) { return BitRows::suit(plan, projection); };
  std::ranges::copy_if(plan.projections, std::back_inserter(dense), isDense);
  if (dense.empty()) return;
  rest = std::make_unique<Plan>(plan);
  std::erase_if(rest->projections, isDense);
  rest->expectedConnections = 0;
  for (const ProjectionPlan& projection : rest->projections) rest->expectedConnections += projection.expectedCount;
  if (rest->projections.empty()) rest->delays.clear();
  rest->plasticTargets = std::vector<u32>();  // large, and of no use to that store
}

ShardWiring::ShardWiring(const Projections& projections, Range targets, InstructionSet instructions,
                         MemoryBudget& budget)
    : owned(targets), synapses(projections.sparse(), targets, instructions, budget) {
  const Plan& plan = projections.whole;
  for (const ProjectionPlan& projection : projections.dense) {
    for (u32 i = 0; i < projection.pairs.to.partCount; ++i) {
      const Range part = plan.groupParts[projection.pairs.to.firstPart + i].neurons.overlap(targets);
      if (!part.empty()) dense.emplace_back(plan, projection, part, targets, instructions, budget);
    }
  }
  for (const PathwayPlan& pathway : plan.pathways) permitted.emplace_back(plan, pathway, targets, budget);
}

Shard::Shard(SharedState& shared, u32 index, const ShardWiring& wiring, const TrialState& state)
    : shared_(shared),
      plan_(shared.plan.view()),
      wiring_(wiring),
      ownSpikes_(shared.spikes[index]),
      inputs_(shared.plan, wiring.owned.size(), wiring.synapses.view().window, shared.budget),
      neurons_(shared.plan, wiring.owned, state, inputs_, shared.budget),
      plastic_(shared.plan, wiring.owned, shared.plastic, shared.instructions, shared.budget),
      probes_(std::ranges::lower_bound(shared.plan.probes, Probe{wiring.owned.begin}),
              std::ranges::lower_bound(shared.plan.probes, Probe{wiring.owned.end})) {
  inputs_.listTargets(neurons_.anyRest() && wiring.dense.empty() && !shared.plan.learns());
  plastic_.bookEarlier(shared.spikes, state.step);
  for (const PoissonPlan& stimulus : shared.plan.poisson) {
    PoissonDrive drive(plan_, stimulus, state.trial, wiring.owned, shared.budget);
    if (!drive.empty()) drives_.push_back(std::move(drive));
  }
  for (std::size_t i = 0; i < shared.plan.pathways.size(); ++i) {
    const PathwaySetup setup{shared.plan.pathways[i], wiring.permitted[i], wiring.owned,
                             shared.instructions,     shared.budget,       shared.packingSteps[i]};
    const bool endsHere = !setup.plan.to.overlap(wiring.owned).empty();
    pathways_.push_back(endsHere ? Pathway::start(setup, state.dynamic[i], shared.spikes, state.step) : nullptr);
  }
  for (const SpikeEvent spike : state.recentSpikes) {
    wiring.synapses.forEachWaiting(spike, state.step, [&](Step arrival, u32 channel, u32 target, i64 weight) {
      inputs_.add(arrival, channel, target, weight);
      ++sent_;
    });
  }
}

void Shard::begin(const Batch& batch, Step first, double* readings) {
  lastStep_ = first + batch.steps - 1;
  batch_ = batch;
  readings_ = readings;
  recorded_.clear();
}

template <class Work>
void Shard::attempt(Step step, Work work) {
  try {
    if (!failure_) work();
  } catch (const std::bad_alloc&) {
    failure_ = Failure{step, Failure::Kind::kOutOfMemory};
  }
}

void Shard::fireEarly(Step step) {
  if (failure_) return;
  sent_ += wiring_.synapses.deliver(shared_.instructions, {&ownSpikes_, 1}, nullptr, step, inputs_);
  ownDelivered_ = true;
}

void Shard::fire(Step step) {
  attempt(step, [&] {
    const SpikeRing* const done = std::exchange(ownDelivered_, false) ? &ownSpikes_ : nullptr;
    sent_ += wiring_.synapses.deliver(shared_.instructions, shared_.spikes, done, step, inputs_);
    for (const auto& pathway : pathways_) {
      if (pathway) sent_ += pathway->deliver(shared_.spikes, step, inputs_);
    }
    for (const BitRows& rows : wiring_.dense) {
      sent_ += rows.deliver(shared_.instructions, shared_.spikes, step, inputs_);
    }
    sent_ += plastic_.deliver(shared_.spikes, step, inputs_);
    for (const PoissonDrive& drive : drives_) drive.apply(shared_.instructions, step, inputs_);
    applyEvents(step);
    const std::optional<u32> broken = neurons_.update(shared_.instructions, step, fired_);
    inputs_.forgetListed(step);
    if (inputs_.listsTargets()) inputs_.listTargets(neurons_.anyRest());
    if (broken) failure_ = Failure{step, Failure::Kind::kNotANumber, *broken};
    ownSpikes_.put(step, fired_);
  });
}

void Shard::finish(Step step) {
  attempt(step, [&] {
    for (const auto& pathway : pathways_) {
      if (pathway) pathway->learn(fired_);
      if (pathway && step == lastStep_) pathway->settle();
    }
    plastic_.learn(fired_, step);
    record(step);
  });
}

void Shard::applyEvents(Step step) {
  for (; !batch_.events.empty() && batch_.events.front().step == step; batch_.events = batch_.events.subspan(1)) {
    const InputEvent& event = batch_.events.front();
    const Range own = wiring_.owned.overlap(event.neurons());
    if (own.empty()) continue;
    if (event.kind == InputEvent::Kind::kSetCurrent) {
      neurons_.setCurrent(own, event.current);
    } else {
      if (event.kind == InputEvent::Kind::kKick) neurons_.expectKick(event.neuron);
      inputs_.give(step, event.neuron - wiring_.owned.begin, static_cast<Effect>(event.kind), event.weight, 1,
                   plan_.populationOf(event.neuron).channels);
    }
  }
}

void Shard::record(Step step) {
  if (batch_.recordSpikes) ownSpikes_.append(step, recorded_);
  if (probes_.empty() || step % batch_.probeInterval != 0) return;
  const std::vector<Probe>& allProbes = shared_.plan.probes;
  std::ranges::transform(probes_, readings_ + (probes_.data() - allProbes.data()),
                         [&](Probe probe) { return neurons_.read(probe); });
  readings_ += allProbes.size();
}

u64 Shard::synapticEvents(std::span<const SpikeEvent> recent, Step now) const {
  u64 waiting = 0;
  for (const SpikeEvent spike : recent) {
    wiring_.synapses.forEachWaiting(spike, now, [&](auto...) { ++waiting; });
  }
  return sent_ - waiting;
}

}  // namespace ranvier::kernels::cpu
