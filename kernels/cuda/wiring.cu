#include "cuda/wiring.cuh"

#include <thrust/scan.h>

#include <algorithm>
#include <bit>
#include <numeric>

namespace ranvier::kernels::gpu {
namespace {

constexpr u64 kMinusOne = ~u64{0};

u32 deviceAttribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  check(cudaGetDevice(&device));
  check(cudaDeviceGetAttribute(&value, attribute, device));
  return static_cast<u32>(value);
}

// Calls work(part, unit) on the device for all units of all parts, in one launch however many parts there are.
template <class Parts, class UnitCount, class Work>
void forEachUnitOf(const Parts& parts, MemoryBudget& budget, UnitCount unitCount, Work work) {
  std::vector<u64> firsts{0};
  for (const auto& part : parts) firsts.push_back(firsts.back() + unitCount(part));
  const DeviceArray<u64> onDevice(budget, firsts);
  const u64* const first = onDevice.data();
  const auto partCount = static_cast<u32>(parts.size());
  forEachIndex(firsts.back(), [=] __device__(u64 index) {
    const u32 part = countLeading(partCount, [&](u32 i) { return first[i + 1] <= index; });
    work(part, index - first[part]);
  });
}

// Turns the counts of `size` lists into their ends, and returns the total. Filling backwards leaves their starts.
u64 countsToEnds(u64* counts, u64 size) {
  thrust::inclusive_scan(thrust::device, counts, counts + size + 1, counts);
  return downloadOne(counts + size);
}

struct ProjectionUnits {
  u64 operator()(const ProjectionPlan& projection) const { return projection.pairs.unitCount(); }
};

struct PathwayUnits {
  u64 operator()(const PathwayPlan& pathway) const { return pathway.permitsAll() ? 0 : pathway.pairs.unitCount(); }
};

struct CountSynapses {
  CircuitView circuit;

  __device__ void operator()(u32 projection, u64 unit) const {
    circuit.synapses.countUnit(circuit.plan, circuit.plan.projections[projection], unit,
                               [&](u64 segment) { atomicAddTo(circuit.synapses.starts + segment, 1); });
  }
};

struct FillSynapses {
  CircuitView circuit;
  u64* raisedDelays;

  __device__ void operator()(u32 projection, u64 unit) const {
    const SynapseView& synapses = circuit.synapses;
    withSynapseWord(synapses.wordBytes, [&]<class Word>(Word) {
      const u64 raised = synapses.fillUnit<Word>(
          circuit.plan, circuit.plan.projections[projection], unit, [&](u64 segment, Word word) {
            synapses.wordsAs<Word>()[atomicAddTo(synapses.starts + segment, kMinusOne) - 1] = word;
          });
      if (raised > 0) atomicAddTo(raisedDelays, raised);
    });
  }
};

// Counts the pairs of each source while there is no list to fill.
struct PlacePermittedPairs {
  CircuitView circuit;
  u64* starts;
  u32* targets;

  __device__ void operator()(u32 index, u64 unit) const {
    const PathwayPlan& pathway = circuit.plan.pathways[index];
    u64* const own = starts + circuit.pathwayRows[index].firstSource;
    pathway.pairs.forEachPair(circuit.plan.wiring, unit, [&](u32 pre, u32 post) {
      const u64 before = atomicAddTo(own + (pre - pathway.from.begin), targets == nullptr ? 1 : kMinusOne);
      if (targets != nullptr) targets[before - 1] = post;
    });
  }
};

}  // namespace

template <class T>
T* Wiring::allocate(u64 count) {
  return reinterpret_cast<T*>(arrays_.emplace_back(budget_, count * sizeof(T)).data());
}

template <class T>
T* Wiring::copyToDevice(const std::vector<T>& table) {
  T* const copy = allocate<T>(table.size());
  upload(copy, table.data(), table.size());
  return copy;
}

Wiring::Wiring(const Plan& plan, MemoryBudget& budget, Options options) : plan_(plan), budget_(budget) {
  const SynapseLayout layout = chooseLayout(options);
  budget.require(layout.expectedBytes(plan) + plan.expectedPairs * sizeof(u32));
  view_.plan = plan.view([&](const auto& table) { return copyToDevice(table); });
  view_.synapses = {layout.format, copyToDevice(layout.lags), allocate<u64>(layout.format.segmentCount() + 1)};
  view_.groupSize = std::clamp(std::bit_floor(static_cast<u32>(std::min(layout.meanSegment(plan), 64.0))), 2U, kWarp);
  view_.history = plan.history;
  view_.probes = copyToDevice(plan.probes);
  view_.probeCount = static_cast<u32>(plan.probes.size());
  indexDrives();
  indexPathways();
  drawSynapses();
  drawPermittedPairs();
}

// Keeps each block's ring of inputs in shared memory, unless it does not fit or the rows would be cut too short.
SynapseLayout Wiring::chooseLayout(Options options) {
  constexpr double kWorkForOneBlock = 512;
  constexpr double kShortestSegment = 4;
  constexpr u32 kShortestWindow = 16;
  const u32 neurons = plan_.neuronCount;
  const double work = plan_.workInStep();
  const double wanted = options.blocks > 0 ? options.blocks : work < 4 * kWorkForOneBlock ? 1 : work / kWorkForOneBlock;
  const auto blocks = static_cast<u32>(std::min<double>(wanted, deviceAttribute(cudaDevAttrMultiProcessorCount)));
  const u32 width = view_.blockWidth = divideRoundingUp(neurons, blocks);
  geometry_.blocks = divideRoundingUp(neurons, width);
  const double threads = std::min<double>(
      kMostThreads, (plan_.pathways.empty() && plan_.plastic.empty() ? 1 : 2) * work / geometry_.blocks);
  geometry_.threads = divideRoundingUp(static_cast<u32>(threads), kWarp) * kWarp;

  const Range all{0, neurons};
  const u64 stepBytes = u64{width} * plan_.channels * plan_.sumBytes();
  const u64 fitting = deviceAttribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) / stepBytes;
  SynapseLayout global(plan_, all, neurons);
  if (options.ring == Options::Ring::kGlobal || fitting < std::min(global.format.window, kShortestWindow)) {
    return global;
  }
  SynapseLayout shared(plan_, all, width, static_cast<u32>(std::min<u64>(fitting, SynapseLayout::kLongestWindow)));
  const bool tooShort = geometry_.blocks > 1 && !plan_.delays.empty() && shared.meanSegment(plan_) < kShortestSegment;
  if (tooShort && options.ring == Options::Ring::kAutomatic) return global;
  geometry_.sharedBytes = static_cast<u32>(stepBytes * shared.format.window);
  return shared;
}

void Wiring::indexDrives() {
  if (plan_.poisson.empty()) return;
  std::vector<u64> starts(u64{plan_.neuronCount} + 1);
  for (const u32 neuron : plan_.drivenNeurons) ++starts[neuron];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Drive> drives(starts.back());
  for (u32 index = 0; index < plan_.poisson.size(); ++index) {
    const PoissonPlan& stimulus = plan_.poisson[index];
    for (u32 place = 0; place < stimulus.neuronCount; ++place) {
      drives[--starts[plan_.drivenNeurons[stimulus.firstNeuron + place]]] = {index, place};
    }
  }
  view_.driveStarts = copyToDevice(starts);
  view_.drives = copyToDevice(drives);
}

void Wiring::indexPathways() {
  pathwayRows_ = {{0, 0}};
  std::vector<u32> starts(plan_.populations.size() + 1);
  for (const PathwayPlan& pathway : plan_.pathways) {
    const PathwayRows last = pathwayRows_.back();
    pathwayRows_.push_back({last.firstRow + pathway.rowCount(), last.firstSource + pathway.from.size()});
    view_.longestHorizon = std::max(view_.longestHorizon, pathway.horizon);
    ++starts[plan_.populationIndex[pathway.from.begin]];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<u32> bySource(plan_.pathways.size());
  for (u32 index = 0; index < bySource.size(); ++index) {
    bySource[--starts[plan_.populationIndex[plan_.pathways[index].from.begin]]] = index;
  }
  view_.pathwayStarts = copyToDevice(starts);
  view_.pathwaysBySource = copyToDevice(bySource);
  view_.pathwayRows = copyToDevice(pathwayRows_);
}

void Wiring::drawSynapses() {
  SynapseView& synapses = view_.synapses;
  forEachUnitOf(plan_.projections, budget_, ProjectionUnits{}, CountSynapses{view_});
  counts_.connections = countsToEnds(synapses.starts, synapses.segmentCount());
  synapses.words = allocate<std::byte>(counts_.connections * synapses.wordBytes);
  const DeviceArray<u64> raisedDelays(budget_, 1);
  forEachUnitOf(plan_.projections, budget_, ProjectionUnits{}, FillSynapses{view_, raisedDelays.data()});
  counts_.raisedDelays = downloadOne(raisedDelays.data());
}

void Wiring::drawPermittedPairs() {
  if (plan_.pathways.empty()) return;
  const u64 sources = pathwayRows_.back().firstSource;
  u64* const starts = allocate<u64>(sources + 1);
  forEachUnitOf(plan_.pathways, budget_, PathwayUnits{}, PlacePermittedPairs{view_, starts, nullptr});
  u32* const targets = allocate<u32>(countsToEnds(starts, sources));
  forEachUnitOf(plan_.pathways, budget_, PathwayUnits{}, PlacePermittedPairs{view_, starts, targets});
  view_.permittedStarts = starts;
  view_.permittedTargets = targets;
}

}  // namespace ranvier::kernels::gpu
