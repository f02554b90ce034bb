#include "cuda/geometry.cuh"

#include <algorithm>
#include <optional>

#include "cuda/workspace.cuh"

namespace ranvier::kernels::gpu {
namespace {

// In neuron updates between two barriers.
constexpr double kWorkForOneBlock = 2048;
constexpr double kLeastWorkInBlock = 256;

// The log must have room for all neurons to fire throughout a round, and a large network gains little from a long one.
u32 longestRoundOf(const Plan& plan) {
  constexpr u32 kMostUpdates = 1 << 21;
  if (plan.learns()) return 1;
  const u32 shortestDelay = plan.delays.empty() ? kLongestRound : plan.delays.front().begin;
  return std::max(1U, std::min({kLongestRound, shortestDelay, kMostUpdates / plan.neuronCount}));
}

double workInRound(const Plan& plan) { return plan.workInStep() * (plan.learns() ? 2 : longestRoundOf(plan)); }

u64 arrivalBytes(const Plan& plan) { return plan.wideSums ? sizeof(Arrival<i64>) : sizeof(Arrival<i32>); }

// The ring of inputs may be `room` steps long.
Geometry completed(const Plan& plan, Slicing blocks, const SynapseLayout& layout, bool sharedRing, u32 room) {
  Geometry geometry{blocks, layout, sharedRing};
  const double threads = std::min<double>(kMostThreads, workInRound(plan) / blocks.sliceCount);
  geometry.threads = divideRoundingUp(static_cast<u32>(threads), kWarp) * kWarp;
  geometry.longestRound = std::min(longestRoundOf(plan), room - layout.format.window + 1);
  geometry.sharedBytes = static_cast<u32>(sizeof(Workspace) + geometry.threads * arrivalBytes(plan));
  if (sharedRing) geometry.sharedBytes += geometry.ringSteps() * blocks.sliceWidth * plan.channels * plan.sumBytes();
  geometry.spareBytes = deviceAttribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - geometry.sharedBytes;
  return geometry;
}

std::optional<Geometry> withSharedRing(const Plan& plan, u32 blockCount, u32 neededWindow) {
  const Slicing blocks = Slicing::evenly(plan.owned.size(), blockCount);
  const u64 bytes =
      deviceAttribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - sizeof(Workspace) - kMostThreads * arrivalBytes(plan);
  const auto room = static_cast<u32>(bytes / (u64{blocks.sliceWidth} * plan.channels * plan.sumBytes()));
  if (room < neededWindow) return std::nullopt;
  const SynapseLayout layout(plan, plan.owned, blocks, std::min(room, SynapseLayout::kLongestWindow));
  return completed(plan, blocks, layout, true, room);
}

}  // namespace

// A segment's cell holds its first words, and its last sector is half empty on average.
MemoryNeeds Geometry::needs(const Plan& plan) const {
  const auto cells = static_cast<double>(layout.format.segmentCount() * kSectorBytes);
  const double words = layout.expectedConnections(plan) * layout.format.wordBytes;
  MemoryNeeds needs{std::max(cells, words + cells / 2) + plan.expectedPairs * sizeof(u32) * plan.ownedShare(),
                    static_cast<double>(u64{plan.owned.size()} * ringSteps() * plan.channels * plan.sumBytes())};
  for (const PathwayPlan& pathway : plan.pathways) {
    needs.trial += static_cast<double>(pathway.rowCount() * sizeof(DynamicRow));
  }
  return needs;
}

// Keeps each block's ring of inputs in shared memory, unless it does not fit or the rows would be cut too short.
Geometry chooseGeometry(const Plan& plan, Options options) {
  constexpr double kShortestSegment = 2;
  constexpr u32 kShortestWindow = 16;
  const double work = workInRound(plan);
  const double wanted = options.blocks > 0 ? options.blocks : work < kWorkForOneBlock ? 1 : work / kLeastWorkInBlock;
  const u32 most = std::min(plan.owned.size(), deviceAttribute(cudaDevAttrMultiProcessorCount));
  const auto blocks = static_cast<u32>(std::min<double>(wanted, most));
  const SynapseLayout whole(plan, plan.owned, Slicing::evenly(plan.owned.size(), 1));

  // Fewer blocks leave longer segments, which is worth it while each has little to do.
  const double unsplit = plan.delays.empty() ? blocks : whole.meanSegment(plan) / kShortestSegment;
  const bool automatic = options.ring == Options::Ring::kAutomatic;
  const u32 sharing = automatic ? static_cast<u32>(std::clamp<double>(unsplit, 1, blocks)) : blocks;
  const bool worthSharing = sharing == blocks || (!plan.learns() && plan.workInStep() / sharing < kWorkForOneBlock);
  if (options.ring != Options::Ring::kGlobal && worthSharing) {
    if (auto shared = withSharedRing(plan, sharing, std::min(whole.format.window, kShortestWindow))) return *shared;
  }
  // Twice the ring must be within reach of 32 bits.
  const u32 room = std::max(whole.format.window, (1U << 31) / plan.channels / plan.owned.size());
  return completed(plan, Slicing::evenly(plan.owned.size(), blocks), whole, false, room);
}

}  // namespace ranvier::kernels::gpu
