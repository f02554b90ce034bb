// What a block keeps in shared memory during a launch. A grid barrier empties the L1 cache, so whatever stayed in
// global memory would be fetched again in every round.
#pragma once

#include "cuda/views.cuh"

namespace ranvier::kernels::gpu {

// A block's way to its own neurons and to the small tables. Each pointer leads to shared memory if there was room.
struct Workspace {
  PlanView plan;
  NeuronView neurons;
  const u32* lags;
  const Source* sources;
  const Drive* drives;
  u32* forced;
  i64* kicks;
  u64 driveCount;
  Bulletin lastRound;
};

// A spike's segment that a block is about to deliver.
template <class Sum>
struct Arrival {
  static constexpr u64 kNone = ~u64{0};

  u64 segment = kNone;
  u32 turn = 0;  // the first slot of the step in which it is read
  Sum weightStep = 0;
};

// A block's part of an array that has `rows` rows of all neurons, or one row of any length.
struct ArrayPart {
  u64 first;
  u64 count;
  u32 rows = 1;
};

// Calls visit(pointer, part, offset) for each array whose part fits into `room` bytes, and returns the bytes used.
template <class Visitor>
RANVIER_HD u32 forEachResident(Workspace& workspace, const CircuitView& circuit, Range owned, u32 room, Visitor visit) {
  constexpr u32 kLargestTable = 8 << 10;
  u32 used = 0;
  const auto keep = [&](auto*& array, ArrayPart part, u32 most) {
    const u64 bytes = divideRoundingUp<u64>(part.count * part.rows * sizeof(*array), 16) * 16;
    if (bytes == 0 || bytes > most || bytes > room - used) return;
    visit(array, part, used);
    used += static_cast<u32>(bytes);
  };
  PlanView& plan = workspace.plan;
  const TableSizes& sizes = circuit.sizes;
  keep(workspace.lags, {0, circuit.synapses.lagCount}, kLargestTable);
  keep(workspace.sources, {0, sizes.populations}, kLargestTable);
  keep(plan.populations, {0, sizes.populations}, kLargestTable);
  keep(plan.constants, {0, sizes.constants}, kLargestTable);
  keep(plan.poisson, {0, sizes.poisson}, kLargestTable);
  keep(plan.poissonLevels, {0, sizes.poissonLevels}, kLargestTable);
  keep(plan.poissonBounds, {0, sizes.poissonBounds}, kLargestTable);
  keep(plan.drivenWeights, {0, sizes.drivenWeights}, kLargestTable);

  const ArrayPart own{owned.begin, owned.size()};
  keep(plan.populationIndex, own, room);
  keep(workspace.neurons.variables, {own.first, own.count, sizes.variables}, room);
  keep(workspace.neurons.wait, own, room);
  keep(workspace.neurons.current, own, room);
  keep(workspace.forced, own, room);
  keep(workspace.drives, {0, workspace.driveCount}, room);
  keep(workspace.kicks, {own.first * sizes.kicks, own.count * sizes.kicks}, room);
  return used;
}

// Moves a block's arrays into shared memory and back. All threads of the block call each member.
class Residence {
 public:
  __device__ Residence(const CircuitView& circuit, const TrialView& trial, Workspace& workspace, std::byte* arena)
      : circuit_(circuit), trial_(trial), workspace_(workspace), arena_(arena) {}

  __device__ void moveIn() const {
    pointToGlobalMemory();
    forEach([&](const auto* array, ArrayPart part, u32 offset) {
      forEachWord(array, part, offset, [](const u32& global, u32& shared) { shared = global; });
    });
    __syncthreads();
    if (threadIdx.x == 0) {
      forEach([&]<class T>(T*& array, ArrayPart part, u32 offset) {
        array = reinterpret_cast<T*>(arena_ + offset) - part.first;
      });
      if (workspace_.neurons.variables != trial_.neurons.variables) workspace_.neurons.stride = circuit_.owned().size();
    }
    __syncthreads();
  }

  __device__ void moveOut() const {
    __syncthreads();
    pointToGlobalMemory();
    forEach([&]<class T>(T* array, ArrayPart part, u32 offset) {
      if constexpr (!std::is_const_v<T>) {
        forEachWord(array, part, offset, [](u32& global, u32 shared) { global = shared; });
      }
    });
  }

 private:
  __device__ void pointToGlobalMemory() const {
    if (threadIdx.x == 0) {
      const u64 first = circuit_.driveStarts[blockIdx.x];
      workspace_.plan = circuit_.plan;
      workspace_.neurons = trial_.neurons;
      workspace_.lags = circuit_.synapses.lags;
      workspace_.sources = circuit_.sources;
      workspace_.drives = circuit_.drives + first;
      workspace_.forced = trial_.forced;
      workspace_.kicks = trial_.kicks;
      workspace_.driveCount = circuit_.driveStarts[blockIdx.x + 1] - first;
    }
    __syncthreads();
  }

  template <class Visitor>
  __device__ void forEach(Visitor visit) const {
    forEachResident(workspace_, circuit_, circuit_.owned(), circuit_.arenaBytes, visit);
  }

  // Word by word, so that neighbouring threads read neighbouring bytes whatever the element is.
  template <class T, class Visitor>
  __device__ void forEachWord(T* array, ArrayPart part, u32 offset, Visitor visit) const {
    using Word = std::conditional_t<std::is_const_v<T>, const u32, u32>;
    const auto words = static_cast<u32>(part.count * sizeof(T) / sizeof(u32));
    for (u32 row = 0; row < part.rows; ++row) {
      Word* const global = reinterpret_cast<Word*>(array + (u64{row} * circuit_.plan.neuronCount + part.first));
      u32* const shared = reinterpret_cast<u32*>(arena_ + offset) + u64{row} * words;
#pragma unroll 1
      for (u32 i = threadIdx.x; i < words; i += blockDim.x) visit(global[i], shared[i]);
    }
  }

  const CircuitView& circuit_;
  const TrialView& trial_;
  Workspace& workspace_;
  std::byte* arena_;
};

}  // namespace ranvier::kernels::gpu
