#include "cuda/step_kernel.cuh"

#include <cooperative_groups.h>

#include "cuda/dynamic_rows.cuh"
#include "cuda/hardwired_delivery.cuh"
#include "cuda/own_neurons.cuh"

namespace ranvier::kernels::gpu {
namespace {

// A barrier for all blocks. Between arriving at it and passing it, a thread does work that depends on no other block.
template <class Work>
__device__ void syncGrid(Work meanwhile) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  cooperative_groups::grid_group::arrival_token token{};
  if (gridDim.x == 1) {
    __syncthreads();
  } else {
    token = grid.barrier_arrive();
  }
  meanwhile();
  if (gridDim.x > 1) grid.barrier_wait(std::exchange(token, {}));
}

__device__ void syncGrid() {
  syncGrid([] {});
}

// One thread's part in the rounds of a launch. With kShared, a block delivers to its own neurons alone, in shared
// memory. Without, any block delivers to any neuron, in global memory. With kLearning, a round is one step.
template <class Sum, bool kShared, bool kLearning>
class Stepper {
 public:
  __device__ Stepper(const CircuitView& circuit, const TrialView& trial, const LaunchView& launch, Workspace& workspace,
                     Arrival<Sum>* arrivals, Sum* sums)
      : circuit_(circuit),
        trial_(trial),
        launch_(launch),
        workspace_(workspace),
        arrivals_(arrivals),
        ring_(circuit, sums, kShared ? circuit.owned().begin : circuit.synapses.owned.begin),
        neurons_(circuit, trial, launch, workspace, ring_),
        spikes_(circuit, trial, launch.first, workspace.lastRound) {}

  __device__ void run() {
    Round round = roundAfter({launch_.first, 0, static_cast<u32>(launch_.first % circuit_.ringSteps)});
    if constexpr (!kLearning) neurons_.stimulate(round);
    while (round.length > 0) {
      if constexpr (kLearning) neurons_.stimulate(round);
      deliver(round);
      neurons_.update(round, spikes_);
      if constexpr (kLearning) storePlasticRows(circuit_, trial_, spikes_, round.first);

      Round next = roundAfter(round);
      syncGrid([&] {
        if constexpr (!kLearning) neurons_.stimulate(next);
      });
      if (!close(round)) next.length = 0;
      round = next;
    }
    if (blockIdx.x == 0 && threadIdx.x == 0) trial_.progress->step = round.first;
    if (sent_ > 0) atomicAddTo(&trial_.progress->sent, sent_);
  }

 private:
  __device__ bool hasPathways() const { return kLearning && circuit_.longestHorizon > 0; }

  // It ends with a step that is sampled and before one that has events, and is empty if the launch must end.
  __device__ Round roundAfter(const Round& last) {
    Round round{last.end(), 0, ring_.positionOf(last, last.length)};
    if (round.first == launch_.end || !logHasRoom(last)) return round;
    Step end = std::min(launch_.end, round.first + (kLearning ? 1 : circuit_.longestRound));
    if (!kLearning && circuit_.probeCount > 0) {
      end = std::min(end, divideRoundingUp(round.first, launch_.probeInterval) * launch_.probeInterval + 1);
    }
    round.length = static_cast<u32>(end - round.first);
    if (!kLearning && launch_.eventStarts != nullptr) {
      const u64* const starts = launch_.eventStarts + (round.first + 1 - launch_.batchFirst);
      round.length = 1 + countLeading(round.length - 1, [&](u32 i) { return starts[i + 1] == starts[0]; });
    }
    return round;
  }

  // For every neuron to fire in every step of this round and the next. It is asked once in each round.
  __device__ bool logHasRoom(const Round& round) {
    const u32 logged = spikes_.lastRound().count;
    if (logged < logToSpare_) {
      logToSpare_ -= logged;
      return true;
    }
    const u64 end = spikes_.head() + 2 * u64{circuit_.plan.neuronCount} * circuit_.longestRound;
    const u64 oldest = spikes_.beginOf(round.first - circuit_.history);
    const u64 limit = std::min(oldest, launch_.recordedFrom) + trial_.log.mask;
    if (end > limit) return false;
    logToSpare_ = static_cast<u32>(std::min<u64>(limit - end, ~0U));
    return true;
  }

  __device__ void deliver(const Round& round) {
    u64 sent = sent_ + HardwiredDelivery<Sum, kShared>(circuit_, workspace_, arrivals_, ring_).deliver(round, spikes_);
    if (hasPathways()) {
      sent += deliverDynamic(circuit_, trial_, round.first, spikes_.beginOf(round.first - circuit_.longestHorizon),
                             spikes_.head());
    }
    if constexpr (kLearning) sent += deliverPlastic(circuit_, trial_, spikes_, round.first);
    sent_ = static_cast<u32>(sent);
    if (sent != sent_) atomicAddTo(&trial_.progress->sent, sent - sent_);
    if constexpr (kShared && !kLearning) {
      __syncthreads();
    } else {
      syncGrid();
    }
  }

  // What follows once all blocks have logged a round's spikes. Returns whether the launch can go on.
  __device__ bool close(const Round& round) {
    if (!spikes_.close(round)) return false;
    neurons_.readProbes(round.end() - 1);
    if (!hasPathways()) return true;
    learn(circuit_, trial_, round.first, spikes_.lastRound(), false);
    syncGrid();
    return trial_.progress->starved != round.end();
  }

  const CircuitView& circuit_;
  const TrialView& trial_;
  const LaunchView& launch_;
  Workspace& workspace_;
  Arrival<Sum>* arrivals_;
  InputRing<Sum> ring_;
  OwnNeurons<Sum, kLearning> neurons_;
  SpikeExchange spikes_;
  u32 logToSpare_ = 0;  // at least
  u32 sent_ = 0;        // not yet added to the trial's count
};

// Shared memory holds the workspace, its arena, an arrival for each thread, and with kShared the ring of inputs.
template <class Sum, bool kShared, bool kLearning>
__global__ void __launch_bounds__(kMostThreads, 1)
    stepKernel(const __grid_constant__ CircuitView circuit, const __grid_constant__ TrialView trial,
               const __grid_constant__ LaunchView launch) {
  extern __shared__ Bulletin sharedMemory[];  // NOLINT(modernize-avoid-c-arrays): CUDA has no other way
  auto* const workspace = reinterpret_cast<Workspace*>(sharedMemory);
  auto* const arena = reinterpret_cast<std::byte*>(workspace + 1);
  auto* const arrivals = reinterpret_cast<Arrival<Sum>*>(arena + circuit.arenaBytes);
  Sum* const shared = reinterpret_cast<Sum*>(arrivals + blockDim.x);
  Sum* const global = reinterpret_cast<Sum*>(trial.ring) + (kShared ? u64{blockIdx.x} * circuit.ringSlots : 0);

  // Only what is not zero is moved, which in a ring of spread delays is the lesser part.
  for (u32 i = threadIdx.x; kShared && i < circuit.ringSlots; i += blockDim.x) {
    shared[i] = launch.ringIsEmpty ? 0 : global[i];
    if (shared[i] != 0) global[i] = 0;
  }
  const Residence residence(circuit, trial, *workspace, arena);
  residence.moveIn();
  Stepper<Sum, kShared, kLearning>(circuit, trial, launch, *workspace, arrivals, kShared ? shared : global).run();
  residence.moveOut();
  for (u32 i = threadIdx.x; kShared && i < circuit.ringSlots; i += blockDim.x) {
    if (shared[i] != 0) global[i] = shared[i];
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
  const u32 sharedBytes = geometry.sharedBytes + wiring.view().arenaBytes;
  const bool shared = geometry.sharedRing;
  const bool learning = plan.learns();
  auto* const kernel = plan.wideSums ? chooseKernel<i64>(shared, learning) : chooseKernel<i32>(shared, learning);
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(sharedBytes)));

  cudaLaunchAttribute cooperative{};
  cooperative.id = cudaLaunchAttributeCooperative;
  cooperative.val.cooperative = 1;
  const cudaLaunchConfig_t config{geometry.blocks.sliceCount, geometry.threads, sharedBytes, nullptr, &cooperative, 1};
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
  finishLearningKernel<<<wiring.geometry().blocks.sliceCount, wiring.geometry().threads>>>(wiring.view(), trial, step);
  check(cudaGetLastError());
}

}  // namespace ranvier::kernels::gpu
