#include "cuda/wiring.cuh"

#include <thrust/scan.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "cuda/workspace.cuh"

namespace ranvier::kernels::gpu {
namespace {

constexpr u64 kMinusOne = ~u64{0};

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

Range hull(Range a, Range b) { return a.empty() ? b : Range{std::min(a.begin, b.begin), std::max(a.end, b.end)}; }

struct IgnoreArray {
  RANVIER_HD void operator()(const void* /*array*/, ArrayPart /*part*/, u32 /*offset*/) const {}
};

struct ProjectionUnits {
  u64 operator()(const ProjectionPlan& projection) const { return projection.pairs.unitCount(); }
};

struct PathwayUnits {
  u64 operator()(const PathwayPlan& pathway) const { return pathway.permitsAll() ? 0 : pathway.pairs.unitCount(); }
};

// Spares the draws of a target that another process owns.
__device__ bool concernsOwned(const CircuitView& circuit, const PairRule& pairs, u64 unit) {
  return !pairs.unitsAreTargets() ||
         circuit.synapses.owned.contains(pairs.to.neuronAt(circuit.plan.wiring.parts, static_cast<u32>(unit)));
}

struct CountSynapses {
  CircuitView circuit;

  __device__ void operator()(u32 projection, u64 unit) const {
    if (!concernsOwned(circuit, circuit.plan.projections[projection].pairs, unit)) return;
    circuit.synapses.countUnit(circuit.plan, circuit.plan.projections[projection], unit,
                               [&](u64 segment) { atomicAdd(&circuit.synapses.headerOf(segment).length, 1); });
  }
};

// First measures each segment's overflow. Once `ends` holds their running sum, places it and clears that.
struct PlaceOverflow {
  CellView synapses;
  u64* ends;
  bool summed;

  __device__ void operator()(u64 segment) const {
    CellHeader& header = synapses.headerOf(segment);
    const u32 sectors = CellView::overflowLength(header.length, synapses.wordBytes, kSectorBytes);
    if (summed) header.overflow = static_cast<u32>(ends[segment] - sectors);
    ends[segment] = summed ? 0 : sectors;
  }
};

struct FillSynapses {
  CircuitView circuit;
  u64* filled;  // for each segment
  u64* totals;  // of connections, and of raised delays

  __device__ void operator()(u32 projection, u64 unit) const {
    if (!concernsOwned(circuit, circuit.plan.projections[projection].pairs, unit)) return;
    const CellView& synapses = circuit.synapses;
    withSynapseWord(synapses.wordBytes, [&]<class Word>(Word) {
      u64 connections = 0;
      const u64 raised = synapses.fillUnit<Word>(
          circuit.plan, circuit.plan.projections[projection], unit, [&](u64 segment, Word word) {
            synapses.wordAt<Word>(segment, static_cast<u32>(atomicAddTo(filled + segment, 1))) = word;
            ++connections;
          });
      atomicAddTo(totals, connections);
      if (raised > 0) atomicAddTo(totals + 1, raised);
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
    if (!concernsOwned(circuit, pathway.pairs, unit)) return;
    u64* const own = starts + circuit.pathwayRows[index].firstSource;
    pathway.pairs.forEachPair(circuit.plan.wiring, unit, [&](u32 pre, u32 post) {
      if (!circuit.synapses.owned.contains(post)) return;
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

Wiring::Wiring(const Plan& plan, MemoryBudget& budget, Options options)
    : plan_(plan), budget_(budget), geometry_(chooseGeometry(plan, options)) {
  uploadTables();
  drawConnections();
}

Wiring::Wiring(const Plan& plan, const Wiring& base)
    : plan_(plan), budget_(base.budget_), geometry_(base.geometry_), counts_(base.counts_) {
  uploadTables();
  view_.synapses = base.view_.synapses;
  view_.permittedStarts = base.view_.permittedStarts;
  view_.permittedTargets = base.view_.permittedTargets;
}

// The tables of connections are on the device only meanwhile.
void Wiring::drawConnections() {
  std::vector<DeviceArray<std::byte>> borrowed;
  const auto borrow = [&]<class T>(const T* table, u64 count) {
    return reinterpret_cast<const T*>(borrowed.emplace_back(budget_, std::as_bytes(std::span(table, count))).data());
  };
  std::vector<PackedRows> rows = plan_.rows;
  for (const ProjectionPlan& projection : plan_.projections) {
    if (projection.pairs.kind != PairRule::Kind::kPacked) continue;
    PackedRows& own = rows[projection.pairs.packed];
    const u64 count = own.starts[projection.pairs.from.size];
    own = {borrow(own.starts, u64{projection.pairs.from.size} + 1), borrow(own.post, count), borrow(own.kind, count)};
  }
  view_.plan.wiring.listed = borrow(plan_.listed.data(), plan_.listed.size());
  view_.plan.wiring.rows = borrow(rows.data(), rows.size());
  drawSynapses();
  drawPermittedPairs();
  view_.plan.wiring = {};
}

void Wiring::uploadTables() {
  const Plan& plan = plan_;
  const SynapseLayout& layout = geometry_.layout;
  view_.plan = plan.view([&]<class T>(const std::vector<T>& table) -> const T* {
    constexpr bool kHoldsConnections = std::is_same_v<T, Connection> || std::is_same_v<T, PackedRows>;
    return kHoldsConnections ? nullptr : copyToDevice(table);
  });
  view_.sizes = {.populations = static_cast<u32>(plan.populations.size()),
                 .constants = plan.constants.size(),
                 .poisson = plan.poisson.size(),
                 .poissonLevels = plan.poissonLevels.size(),
                 .poissonBounds = plan.poissonBounds.size(),
                 .drivenWeights = plan.drivenWeights.size(),
                 .variables = static_cast<u32>(plan.variables),
                 .kicks = plan.hasKicks() ? geometry_.longestRound : 0};
  view_.synapses = {{layout.format, copyToDevice(layout.lags)}};
  view_.blocks = geometry_.blocks;
  view_.longestRound = geometry_.longestRound;
  view_.ringSteps = geometry_.ringSteps();
  view_.ringSlots = view_.ringSteps * view_.stepSlots();
  view_.history = plan.history;
  view_.probes = copyToDevice(plan.probes);
  view_.probeCount = static_cast<u32>(plan.probes.size());

  Workspace largest{};
  largest.driveCount = indexDrives();
  view_.arenaBytes = forEachResident(largest, view_, view_.blocks.rangeOf(0), geometry_.spareBytes, IgnoreArray{});

  indexSources();
  indexPathways();
}

void Wiring::indexSources() {
  std::vector<Source> sources;
  sources.reserve(plan_.populations.size());
  for (const PopulationPlan& population : plan_.populations) {
    sources.push_back({population.neurons.end, {}, population.weightStep});
  }
  for (const ProjectionPlan& projection : plan_.projections) {
    Range targets;
    for (const GroupPart& part : plan_.partsOf(projection.pairs.to)) targets = hull(targets, part.neurons);
    for (const GroupPart& part : plan_.partsOf(projection.pairs.from)) {
      Range& reach = sources[plan_.populationIndex[part.neurons.begin]].reach;
      reach = hull(reach, targets);
    }
  }
  view_.sources = copyToDevice(sources);
}

// Returns the most that one block has.
u64 Wiring::indexDrives() {
  std::vector<u64> starts(view_.blocks.sliceCount + 1);
  const auto blockOf = [&](u32 neuron) { return view_.blocks.sliceOf(neuron - plan_.owned.begin); };
  for (const u32 neuron : plan_.drivenNeurons) {
    if (plan_.owned.contains(neuron)) ++starts[blockOf(neuron)];
  }
  const u64 most = std::ranges::max(starts);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Drive> drives(starts.back());
  for (u32 index = 0; index < plan_.poisson.size(); ++index) {
    const PoissonPlan& stimulus = plan_.poisson[index];
    for (u32 place = 0; place < stimulus.neuronCount; ++place) {
      const u32 neuron = plan_.drivenNeurons[stimulus.firstNeuron + place];
      if (plan_.owned.contains(neuron)) drives[--starts[blockOf(neuron)]] = {neuron, index, place};
    }
  }
  view_.driveStarts = copyToDevice(starts);
  view_.drives = copyToDevice(drives);
  return most;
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
  CellView& synapses = view_.synapses;
  const u64 segments = synapses.segmentCount();
  synapses.cells = allocate<std::byte>(segments * kSectorBytes);
  forEachUnitOf(plan_.projections, budget_, ProjectionUnits{}, CountSynapses{view_});

  const DeviceArray<u64> scratch(budget_, segments + 1);
  forEachIndex(segments, PlaceOverflow{synapses, scratch.data(), false});
  const u64 sectors = countsToEnds(scratch.data(), segments);
  if (sectors >> 32 != 0) throw std::bad_alloc();  // 128 GiB is as far as a header reaches
  forEachIndex(segments, PlaceOverflow{synapses, scratch.data(), true});
  synapses.overflow = allocate<std::byte>(sectors * kSectorBytes);

  const DeviceArray<u64> totals(budget_, 2);
  forEachUnitOf(plan_.projections, budget_, ProjectionUnits{}, FillSynapses{view_, scratch.data(), totals.data()});
  counts_ = {downloadOne(totals.data()), downloadOne(totals.data() + 1)};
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
