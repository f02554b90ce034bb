// What a block does for its own neurons in a round: stimulates them, steps them, and reads their probes.
#pragma once

#include "cuda/plastic_rows.cuh"
#include "cuda/workspace.cuh"

namespace ranvier::kernels::gpu {

template <class Sum, bool kLearning>
class OwnNeurons {
 public:
  __device__ OwnNeurons(const CircuitView& circuit, const TrialView& trial, const LaunchView& launch,
                        const Workspace& workspace, const InputRing<Sum>& ring)
      : circuit_(circuit), trial_(trial), launch_(launch), workspace_(workspace), ring_(ring) {}

  // Needs no spikes, so all threads share the draws of all the round's steps.
  __device__ void stimulate(const Round& round) const {
    if (round.length == 0) return;
    if (launch_.eventStarts != nullptr) applyEvents(round);
    const PlanView& plan = workspace_.plan;
    const u32 shift = 32 - __clz(static_cast<int>(round.length - 1));
    for (u64 item = threadIdx.x; item < workspace_.driveCount << shift; item += blockDim.x) {
      const u32 offset = static_cast<u32>(item) & ((1U << shift) - 1);
      const Step step = round.first + offset;
      const Drive drive = workspace_.drives[item >> shift];
      const PoissonPlan& stimulus = plan.poisson[drive.stimulus];
      if (offset >= round.length || !stimulus.schedule.isOn(step)) continue;
      const u32 events = plan.sourceOf(stimulus, trial_.trial, step, drive.place).eventsAt(drive.place, step);
      if (events > 0) {
        apply(round, offset, drive.neuron, stimulus.effect, plan.weightAt(stimulus, drive.place) * events);
      }
    }
  }

  __device__ void update(const Round& round, const SpikeExchange& spikes) const {
    const Range owned = circuit_.owned();
    for (u32 first = owned.begin + threadIdx.x - lane(); first < owned.end; first += blockDim.x) {
      const u32 neuron = first + lane();
      const u32 fired = neuron < owned.end ? stepThrough(round, neuron, spikes) : 0;
      if (__all_sync(kAllLanes, fired == 0)) continue;
      spikes.post(round, neuron, fired);
      if (kLearning && circuit_.plan.plastic.planCount > 0) {
        for (u32 lanes = __ballot_sync(kAllLanes, fired != 0); lanes != 0; lanes &= lanes - 1) {
          notePlasticSpike(circuit_, trial_, first + __ffs(static_cast<int>(lanes)) - 1, round.first);
        }
      }
      if (fired == 0) continue;
      atomicAddTo(trial_.neurons.spikeCounts + neuron, __popc(fired));
      if (kLearning && circuit_.longestHorizon > 0) atomicOr(trial_.firedBits + neuron / 32, 1U << neuron % 32);
    }
  }

  __device__ void readProbes(Step step) const {
    if (circuit_.probeCount == 0 || step % launch_.probeInterval != 0) return;
    const Step sample = Batch::samplesBetween(launch_.batchFirst, step, launch_.probeInterval);
    const Range owned = circuit_.owned();
    const Probe* const probes = circuit_.probes;
    const u32 first = countLeading(circuit_.probeCount, [&](u32 i) { return probes[i].neuron < owned.begin; });
    for (u32 i = first + threadIdx.x; i < circuit_.probeCount && probes[i].neuron < owned.end; i += blockDim.x) {
      launch_.readings[sample * circuit_.probeCount + i] = readProbe(workspace_.plan, workspace_.neurons, probes[i]);
    }
  }

 private:
  __device__ i64& kicksOf(u32 neuron, u32 offset) const {
    return workspace_.kicks[u64{neuron} * circuit_.longestRound + offset];
  }

  __device__ void apply(const Round& round, u32 offset, u32 neuron, Effect effect, i64 weight) const {
    if (effect == Effect::kAddWeight) {
      const u32 channel = channelOf(weight, workspace_.plan.populationOf(neuron).channels);
      atomicAddTo(&ring_.at(ring_.turnOf(round, offset), channel, neuron), weight);
    } else if (effect == Effect::kKick) {
      atomicAddTo(&kicksOf(neuron, offset), weight);
    } else {
      atomicOr(workspace_.forced + neuron, 1U << offset);
    }
  }

  // Only a round's first step can have any.
  __device__ void applyEvents(const Round& round) const {
    const u64* const starts = launch_.eventStarts + (round.first - launch_.batchFirst);
    for (u64 i = starts[0] + threadIdx.x; i < starts[1]; i += blockDim.x) {
      const InputEvent& event = launch_.events[i];
      const Range own = circuit_.owned().overlap(event.neurons());
      if (own.empty()) continue;
      if (event.kind == InputEvent::Kind::kSetCurrent) {
        for (u32 neuron = own.begin; neuron < own.end; ++neuron) workspace_.neurons.current[neuron] = event.current;
      } else {
        apply(round, 0, event.neuron, static_cast<Effect>(event.kind), event.weight);
      }
    }
  }

  // Uses up a neuron's input for one step.
  template <u32 kChannels>
  __device__ Gathered gather(const Round& round, u32 offset, u32 neuron, bool kicked) const {
    Gathered gathered;
    for (u32 channel = 0; channel < kChannels; ++channel) {
      gathered.sums[channel] = std::exchange(ring_.at(ring_.turnOf(round, offset), channel, neuron), 0);
      if constexpr (kLearning) gathered.sums[channel] += std::exchange(trial_.dynamicSum(neuron, channel), 0);
    }
    if (kicked) gathered.kicks = std::exchange(kicksOf(neuron, offset), 0);
    return gathered;
  }

  // Takes a neuron through the round with its state in registers. Returns a bit for each step in which it fired.
  __device__ u32 stepThrough(const Round& round, u32 neuron, const SpikeExchange& spikes) const {
    const PopulationPlan& population = workspace_.plan.populationOf(neuron);
    return withModel(population.model, [&]<class Model>(Model) {
      const NeuronStepper<Model> stepper(workspace_.plan, population, trial_.trial, neuron,
                                         workspace_.neurons.current[neuron]);
      NeuronState state = workspace_.neurons.load<Model>(neuron);
      u32 fired = std::exchange(workspace_.forced[neuron], 0);  // each step replaces its bit
#pragma unroll 1
      for (u32 offset = 0; offset < (kLearning ? 1 : round.length); ++offset) {
        Gathered gathered = gather<Model::kChannels>(round, offset, neuron, population.kicked);
        gathered.forced = (fired >> offset & 1) != 0;
        const Outcome outcome = stepper.step(state, gathered, round.first + offset);
        if (outcome == Outcome::kBroken) reportBroken(round.first + offset, neuron, spikes);
        fired = (kLearning ? 0 : fired & ~(1U << offset)) | (outcome == Outcome::kFired ? 1U : 0U) << offset;
      }
      workspace_.neurons.store<Model>(neuron, state);
      return fired;
    });
  }

  __device__ void reportBroken(Step step, u32 neuron, const SpikeExchange& spikes) const {
    atomicMin(&trial_.progress->firstBroken, static_cast<u64>(step - launch_.first) << 32 | neuron);
    spikes.postBroken();
  }

  const CircuitView& circuit_;
  const TrialView& trial_;
  const LaunchView& launch_;
  const Workspace& workspace_;
  InputRing<Sum> ring_;
};

}  // namespace ranvier::kernels::gpu
