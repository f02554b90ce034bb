// What the kernels take by value.
#pragma once

#include "common/backend.hpp"
#include "common/dynamic_codec.hpp"
#include "cuda/device_array.cuh"
#include "cuda/synapse_cells.cuh"
#include "cuda/warp.cuh"

namespace ranvier::kernels::gpu {

inline constexpr u32 kMostThreads = 640;
inline constexpr u32 kBulletins = 4;      // one is read, one filled and one cleared at the same time
inline constexpr u32 kLongestRound = 32;  // its steps are the bits of a word

// The spike ring: one circular list of all recent spikes, and for each step the part that holds those of its round.
struct SpikeLogView {
  struct alignas(8) Entry {
    u32 neuron;
    u32 step;  // its low bits
  };

  struct alignas(16) Span {
    u64 begin = 0;  // positions only grow, and wrap when used
    u32 count = 0;

    __device__ u64 end() const { return begin + count; }
  };

  Entry* entries = nullptr;
  u64 mask = 0;
  Span* spans = nullptr;
  u32 spanMask = 0;

  __device__ Entry& at(u64 position) const { return entries[position & mask]; }

  // The spans of the steps before 0 are empty.
  RANVIER_HD Span& spanOf(Step step) const { return spans[static_cast<u32>(step) & spanMask]; }
};

// What blocks tell each other of a round. It repeats the first spikes in few bytes, so that one read usually has all.
struct alignas(kSectorBytes) Bulletin {
  static constexpr u32 kSpikes = 62;

  u32 count;
  u32 broken;  // some state became NaN
  std::array<u32, kSpikes> spikes;
};

// A Poisson stimulus on one neuron.
struct Drive {
  u32 neuron;
  u32 stimulus;
  u32 place;
};

// What delivery needs to know of a population whose neuron fired.
struct Source {
  u32 end = 0;  // of its neurons
  Range reach;  // covers the targets of its hardwired connections
  i64 weightStep = 0;
};

// In elements.
struct TableSizes {
  u32 populations = 0;
  u64 constants = 0;
  u64 poisson = 0;
  u64 poissonLevels = 0;
  u64 poissonBounds = 0;
  u64 drivenWeights = 0;
  u32 variables = 0;  // for each neuron, as are the kicks
  u32 kicks = 0;
};

// Where a pathway's rows begin in the tables that all pathways share.
struct PathwayRows {
  u64 firstRow;
  u64 firstSource;
};

struct CircuitView {
  PlanView plan;
  TableSizes sizes;
  CellView synapses;
  const Source* sources = nullptr;
  Slicing blocks;
  u32 longestRound = 1;
  u32 ringSteps = 1;   // a window from each step of a round
  u32 ringSlots = 0;   // in one slice's ring of inputs
  u32 arenaBytes = 0;  // of shared memory, for the arrays of a Workspace
  u32 history = 0;

  const u64* driveStarts = nullptr;  // for each block
  const Drive* drives = nullptr;
  const Probe* probes = nullptr;
  u32 probeCount = 0;

  u32 longestHorizon = 0;
  const u32* pathwayStarts = nullptr;  // for each population, into `pathwaysBySource`
  const u32* pathwaysBySource = nullptr;
  const PathwayRows* pathwayRows = nullptr;
  const u64* permittedStarts = nullptr;  // for each source of each pathway
  const u32* permittedTargets = nullptr;

  RANVIER_HD u32 stepSlots() const { return synapses.channels * synapses.sliceWidth; }
  __device__ Range owned() const {
    const Range own = blocks.rangeOf(blockIdx.x);
    return {synapses.owned.begin + own.begin, synapses.owned.begin + own.end};
  }
};

// The dynamic connections of one source and delay.
struct DynamicRow {
  static constexpr u32 kGrain = 8;

  u32 firstGrain;
  u32 size;
  u32 capacity;
  u32 wanted;  // causes that found no room, and wait for the store to grow
};

struct DynamicView {
  DynamicRow* rows = nullptr;
  std::byte* words = nullptr;
  u64 capacity = 0;  // in words
  u64* used = nullptr;
  bool wide = false;
  DynamicCodec<u32> narrowCodec;
  DynamicCodec<u64> wideCodec;

  template <class Word>
  __device__ Word* wordsOf(const DynamicRow& row) const {
    return reinterpret_cast<Word*>(words) + u64{row.firstGrain} * DynamicRow::kGrain;
  }

  // Calls `visit` with the codec in use.
  template <class Visitor>
  __device__ void withCodec(const Visitor& visit) const {
    if (wide) {
      visit(wideCodec);
    } else {
      visit(narrowCodec);
    }
  }
};

// How a launch ended.
struct Progress {
  static constexpr unsigned long long kNoneBroken = ~0ULL;

  Step step = 0;  // the next to run
  u64 sent = 0;   // weights that have arrived or wait in the ring of inputs
  // The first state that became NaN: the steps since the launch began, above the neuron.
  unsigned long long firstBroken = kNoneBroken;
  // The step whose learning lacked room, plus one. A block that is ahead can only name a later one, so all stop
  // together.
  Step starved = 0;
};

struct TrialView {
  u32 trial = 0;
  NeuronView neurons;
  std::byte* ring = nullptr;   // [slice][position][channel][target]
  i64* dynamicSums = nullptr;  // [channel][neuron], from all that delivers on arrival
  i64* kicks = nullptr;        // [neuron][step of the round]
  u32* forced = nullptr;       // for each neuron, a bit for each step of the round
  u32* firedBits = nullptr;
  SpikeLogView log;
  DynamicView dynamic;
  PlasticView::Arrays plastic;
  Progress* progress = nullptr;
  Bulletin* bulletins = nullptr;  // used in turn, and zero when a launch begins

  __device__ i64& dynamicSum(u32 neuron, u32 channel) const { return dynamicSums[channel * neurons.stride + neuron]; }
};

struct LaunchView {
  Step first = 0;
  Step end = 0;
  Step batchFirst = 0;
  const InputEvent* events = nullptr;
  const u64* eventStarts = nullptr;  // for each step of the batch; null without events
  bool ringIsEmpty = false;
  u64 recordedFrom = 0;  // the log keeps all from this position on, as well as the recent spikes
  Step probeInterval = 1;
  double* readings = nullptr;
};

}  // namespace ranvier::kernels::gpu
