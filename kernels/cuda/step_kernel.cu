#include "cuda/step_kernel.cuh"

#include <cooperative_groups.h>

#include "cuda/plastic_rows.cuh"

namespace ranvier::kernels::gpu {
namespace {

__device__ void syncGrid() {
  if (gridDim.x == 1) {
    __syncthreads();
  } else {
    cooperative_groups::this_grid().sync();
  }
}

// One thread's part in the steps of a launch. With kShared, a block delivers to its own neurons alone, in shared
// memory. Without, any block delivers to any neuron, in global memory.
template <class Sum, bool kShared, bool kLearning>
class Stepper {
 public:
  __device__ Stepper(const CircuitView& circuit, const TrialView& trial, const LaunchView& launch, Sum* ring)
      : circuit_(circuit),
        trial_(trial),
        launch_(launch),
        ring_(ring),
        owned_(Range{blockIdx.x * circuit.blockWidth, (blockIdx.x + 1) * circuit.blockWidth}.overlap(
            {0, circuit.plan.neuronCount})),
        step_(launch.first),
        position_(static_cast<u32>(launch.first % circuit.synapses.window)),
        head_(trial.log.spanOf(launch.first).begin) {}

  __device__ void run() {
    const u64 firstHead = head_;
    while (step_ < launch_.end && logHasRoom(firstHead)) {
      if (isLeader()) trial_.log.spanOf(step_ + 1).count = 0;
      deliverHardwired();
      if (hasPathways()) deliverDynamic();
      if constexpr (kLearning) sent_ += deliverPlastic(circuit_, trial_, step_);
      applyEvents();
      if constexpr (kShared && !kLearning) {
        __syncthreads();
      } else {
        syncGrid();
      }
      updateNeurons();
      if constexpr (kLearning) storePlasticRows(circuit_, trial_, step_);
      syncGrid();
      if (halted(step_) && trial_.progress->brokenNeuron != kNoNeuron) break;

      const SpikeLogView::Span fired{head_, trial_.log.spanOf(step_).count};
      head_ += fired.count;
      if (isLeader()) trial_.log.spanOf(step_ + 1).begin = head_;
      readProbes();
      if (hasPathways()) {
        learn(circuit_, trial_, step_, fired, false);
        syncGrid();
      }
      position_ = position_ + 1 == circuit_.synapses.window ? 0 : position_ + 1;
      ++step_;
      if (hasPathways() && halted(step_ - 1)) break;
    }
    if (isLeader()) trial_.progress->step = step_;
    if (sent_ > 0) atomicAddTo(&trial_.progress->sent, sent_);
  }

 private:
  __device__ static bool isLeader() { return blockIdx.x == 0 && threadIdx.x == 0; }

  __device__ bool hasPathways() const { return kLearning && circuit_.longestHorizon > 0; }

  __device__ bool halted(Step step) const { return trial_.progress->halt == step + 1; }

  __device__ bool logHasRoom(u64 firstHead) const {
    const u64 oldest = trial_.log.spanOf(step_ - circuit_.history).begin;
    const u64 needed = launch_.recordSpikes && firstHead < oldest ? firstHead : oldest;
    return head_ - needed + circuit_.plan.neuronCount <= trial_.log.mask;
  }

  __device__ Sum& sumOf(u32 neuron, u32 channel) const {
    const SynapseView& synapses = circuit_.synapses;
    return ring_[(position_ * synapses.channels + channel) * synapses.sliceWidth + neuron -
                 (kShared ? owned_.begin : 0)];
  }

  __device__ void deliverHardwired() {
    const SynapseView& synapses = circuit_.synapses;
    const u32 groupSize = circuit_.groupSize;
    const u32 member = threadIdx.x & (groupSize - 1);
    const u32 groupShift = __ffs(static_cast<int>(groupSize)) - 1;
    const u32 groups = (blockDim.x >> groupShift) * (kShared ? 1 : gridDim.x);
    const u32 group = kShared ? threadIdx.x >> groupShift : (threadIdx.x >> groupShift) * gridDim.x + blockIdx.x;
    const auto slots = static_cast<u32>(synapses.slotCount());
    const u32 turn = position_ * synapses.channels * synapses.sliceWidth;

    for (u32 lagIndex = 0; lagIndex < synapses.lagCount; ++lagIndex) {
      const SpikeLogView::Span due = trial_.log.spanOf(step_ - synapses.lags[lagIndex]);
      for (u32 k = group; k < due.count; k += groups) {
        const u32 pre = trial_.log.at(due.begin + k).neuron;
        const u64* const starts = synapses.starts + synapses.segmentOf(lagIndex, pre, kShared ? blockIdx.x : 0);
        const u64 first = starts[0];
        const u64 length = starts[1] - first;
        const i64 weightStep = circuit_.plan.populationOf(pre).weightStep;
        if (member == 0) sent_ += length;
        withSynapseWord(synapses.wordBytes, [&](auto type) {
          const auto* const words = synapses.wordsAs<decltype(type)>() + first;
          for (u64 i = member; i < length; i += groupSize) {
            const auto word = words[i];
            const u32 slot = turn + synapses.slotOf(word);
            atomicAddTo(ring_ + (slot < slots ? slot : slot - slots), synapses.codeOf(word) * weightStep);
          }
        });
      }
    }
  }

  __device__ void deliverDynamic() {
    forEachActiveRow(circuit_, trial_, step_, head_, [&](const ActiveRow& active) {
      trial_.dynamic.withCodec([&](auto codec) {
        const i64 unit = active.pathway.unit;
        const u32 living = purgeRow(trial_, codec, active.pathway, active.row, [&](u32 post, i64 weight) {
          atomicAddTo(&trial_.dynamicSum(post, active.pathway.channel), weight * unit);
        });
        if (lane() == 0) sent_ += living;
      });
    });
    const u32 words = divideRoundingUp(circuit_.plan.neuronCount, 32U);
    for (u32 i = blockIdx.x * blockDim.x + threadIdx.x; i < words; i += gridDim.x * blockDim.x) trial_.firedBits[i] = 0;
  }

  __device__ void applyEvents() const {
    if (launch_.eventStarts == nullptr) return;
    const u64* const starts = launch_.eventStarts + (step_ - launch_.batchFirst);
    for (u64 i = starts[0] + threadIdx.x; i < starts[1]; i += blockDim.x) {
      const InputEvent& event = launch_.events[i];
      if (!owned_.contains(event.neuron)) continue;
      const u32 channel = channelOf(event.weight, circuit_.plan.populationOf(event.neuron).channels);
      switch (event.kind) {
        case InputEvent::Kind::kForce: trial_.forced[event.neuron] = 1; break;
        case InputEvent::Kind::kAddWeight: atomicAddTo(&sumOf(event.neuron, channel), event.weight); break;
        case InputEvent::Kind::kKick: atomicAddTo(trial_.kicks + event.neuron, event.weight); break;
        case InputEvent::Kind::kSetCurrent: trial_.neurons.current[event.neuron] = event.current; break;
      }
    }
  }

  // Uses up a neuron's input.
  __device__ Gathered gather(u32 neuron) const {
    const PlanView& plan = circuit_.plan;
    Gathered gathered;
    for (u32 channel = 0; channel < kMostChannels; ++channel) {
      if (channel >= circuit_.synapses.channels) continue;
      gathered.sums[channel] = std::exchange(sumOf(neuron, channel), 0);
      if constexpr (kLearning) gathered.sums[channel] += std::exchange(trial_.dynamicSum(neuron, channel), 0);
    }
    if (launch_.eventStarts != nullptr) {
      gathered.forced = std::exchange(trial_.forced[neuron], 0) != 0;
      if (trial_.kicks != nullptr) gathered.kicks = std::exchange(trial_.kicks[neuron], 0);
    }
    if (circuit_.driveStarts == nullptr) return gathered;

    for (u64 i = circuit_.driveStarts[neuron]; i < circuit_.driveStarts[neuron + 1]; ++i) {
      const Drive drive = circuit_.drives[i];
      const PoissonPlan& stimulus = plan.poisson[drive.stimulus];
      if (!stimulus.schedule.isOn(step_)) continue;
      const u32 events = plan.sourceOf(stimulus, trial_.trial, step_, drive.place).eventsAt(drive.place, step_);
      gathered.add(stimulus.effect, plan.weightAt(stimulus, drive.place), events,
                   plan.populations[stimulus.population].channels);
    }
    return gathered;
  }

  __device__ void updateNeurons() const {
    for (u32 first = owned_.begin + threadIdx.x - lane(); first < owned_.end; first += blockDim.x) {
      const u32 neuron = first + lane();
      Outcome outcome = Outcome::kQuiet;
      if (neuron < owned_.end) {
        outcome = updateNeuron(circuit_.plan, trial_.neurons, trial_.trial, neuron, gather(neuron), step_);
      }
      if (outcome == Outcome::kBroken) {
        atomicMin(&trial_.progress->brokenNeuron, neuron);
        trial_.progress->halt = step_ + 1;
      }
      const u32 firing = __ballot_sync(kAllLanes, outcome == Outcome::kFired);
      if (firing == 0) continue;
      const u32 claimed = lane() == 0 ? atomicAdd(&trial_.log.spanOf(step_).count, __popc(firing)) : 0;
      const u32 place = __shfl_sync(kAllLanes, claimed, 0) + rankIn(firing);
      if (outcome != Outcome::kFired) continue;
      trial_.log.at(head_ + place) = {neuron, static_cast<u32>(step_)};
      if constexpr (kLearning) notePlasticSpike(circuit_, trial_, neuron, step_);
      if (hasPathways()) atomicOr(trial_.firedBits + neuron / 32, 1U << neuron % 32);
    }
  }

  __device__ void readProbes() const {
    if (circuit_.probeCount == 0 || step_ % launch_.probeInterval != 0) return;
    const Step sample = Batch::samplesBetween(launch_.batchFirst, step_, launch_.probeInterval);
    const Probe* const probes = circuit_.probes;
    const u32 first = countLeading(circuit_.probeCount, [&](u32 i) { return probes[i].neuron < owned_.begin; });
    for (u32 i = first + threadIdx.x; i < circuit_.probeCount && probes[i].neuron < owned_.end; i += blockDim.x) {
      launch_.readings[sample * circuit_.probeCount + i] = readProbe(circuit_.plan, trial_.neurons, probes[i]);
    }
  }

  const CircuitView& circuit_;
  const TrialView& trial_;
  const LaunchView& launch_;
  Sum* ring_;
  Range owned_;
  Step step_;
  u32 position_;  // of this step in the ring of inputs
  u64 head_;      // where this step's spikes begin in the log
  u64 sent_ = 0;
};

template <class Sum, bool kShared, bool kLearning>
__global__ void __launch_bounds__(kMostThreads, 1)
    stepKernel(const __grid_constant__ CircuitView circuit, const __grid_constant__ TrialView trial,
               const __grid_constant__ LaunchView launch) {
  extern __shared__ i64 sharedWords[];  // NOLINT(modernize-avoid-c-arrays): CUDA has no other way
  Sum* const shared = reinterpret_cast<Sum*>(sharedWords);
  const auto slots = static_cast<u32>(circuit.synapses.slotCount());
  Sum* const global = reinterpret_cast<Sum*>(trial.ring) + (kShared ? u64{blockIdx.x} * slots : 0);
  if constexpr (kShared) {
    for (u32 i = threadIdx.x; i < slots; i += blockDim.x) shared[i] = global[i];
    __syncthreads();
  }
  Stepper<Sum, kShared, kLearning>(circuit, trial, launch, kShared ? shared : global).run();
  if constexpr (kShared) {
    for (u32 i = threadIdx.x; i < slots; i += blockDim.x) global[i] = shared[i];
  }
}

__global__ void __launch_bounds__(kMostThreads, 1)
    finishLearningKernel(const __grid_constant__ CircuitView circuit, const __grid_constant__ TrialView trial,
                         Step step) {
  learn(circuit, trial, step, trial.log.spanOf(step), true);
}

template <class Sum>
auto* chooseKernel(bool shared, bool learning) {
  if (shared) return learning ? stepKernel<Sum, true, true> : stepKernel<Sum, true, false>;
  return learning ? stepKernel<Sum, false, true> : stepKernel<Sum, false, false>;
}

}  // namespace

void runSteps(const Plan& plan, const Wiring& wiring, const TrialView& trial, const LaunchView& launch) {
  const Geometry& geometry = wiring.geometry();
  const bool shared = geometry.sharedBytes > 0;
  const bool learning = !plan.pathways.empty() || !plan.plastic.empty();
  auto* const kernel = plan.wideSums ? chooseKernel<i64>(shared, learning) : chooseKernel<i32>(shared, learning);
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(geometry.sharedBytes)));

  cudaLaunchAttribute cooperative{};
  cooperative.id = cudaLaunchAttributeCooperative;
  cooperative.val.cooperative = 1;
  const cudaLaunchConfig_t config{geometry.blocks, geometry.threads, geometry.sharedBytes, nullptr, &cooperative, 1};
  check(cudaLaunchKernelEx(&config, kernel, wiring.view(), trial, launch));
}

void endEpochs(const Plan& plan, const Wiring& wiring, const TrialView& trial, Step step) {
  for (u32 index = 0; index < plan.plastic.size(); ++index) {
    const PlasticPlan& own = plan.plastic[index];
    if (!own.epochEndsWith(step)) continue;
    const EndEpochOfSynapses work{wiring.view().plan.plastic, trial.plastic, index};
    forEachIndex((own.endRow - own.firstRow) * kWarp, work);
    forEachIndex(own.to.size() + (own.endRow - own.firstRow), EndEpochOfTraces{work});
  }
}

cudaError_t checkKernelsLoad() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, finishLearningKernel);
}

void finishLearning(const Wiring& wiring, const TrialView& trial, Step step) {
  finishLearningKernel<<<wiring.geometry().blocks, wiring.geometry().threads>>>(wiring.view(), trial, step);
  check(cudaGetLastError());
}

}  // namespace ranvier::kernels::gpu
