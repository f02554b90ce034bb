// What the kernels take by value.
#pragma once

#include "common/backend.hpp"
#include "common/dynamic_codec.hpp"
#include "common/synapse_layout.hpp"

namespace ranvier::kernels::gpu {

inline constexpr u32 kWarp = 32;
inline constexpr u32 kAllLanes = 0xFFFFFFFF;
inline constexpr u32 kMostThreads = 640;

// The spike ring: one circular list of all recent spikes, and for each step its part of that list.
struct SpikeLogView {
  struct Entry {
    u32 neuron;
    u32 step;  // its low bits
  };

  struct Span {
    u64 begin;  // positions only grow, and wrap when used
    u32 count;
  };

  Entry* entries = nullptr;
  u64 mask = 0;
  Span* spans = nullptr;
  u32 spanMask = 0;

  __device__ Entry& at(u64 position) const { return entries[position & mask]; }

  // The spans of the steps before 0 are empty.
  RANVIER_HD Span& spanOf(Step step) const { return spans[static_cast<u32>(step) & spanMask]; }
};

// A Poisson stimulus on one neuron.
struct Drive {
  u32 stimulus;
  u32 place;
};

// Where a pathway's rows begin in the tables that all pathways share.
struct PathwayRows {
  u64 firstRow;
  u64 firstSource;
};

struct CircuitView {
  PlanView plan;
  SynapseView synapses;
  u32 blockWidth = 0;  // the neurons of one block
  u32 groupSize = 0;   // the threads that read one segment together
  u32 history = 0;

  const u64* driveStarts = nullptr;  // for each neuron
  const Drive* drives = nullptr;
  const Probe* probes = nullptr;
  u32 probeCount = 0;

  u32 longestHorizon = 0;
  const u32* pathwayStarts = nullptr;  // for each population, into `pathwaysBySource`
  const u32* pathwaysBySource = nullptr;
  const PathwayRows* pathwayRows = nullptr;
  const u64* permittedStarts = nullptr;  // for each source of each pathway
  const u32* permittedTargets = nullptr;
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
  Step step = 0;  // the next to run
  u64 sent = 0;   // weights that have arrived or wait in the ring of inputs
  u32 brokenNeuron = kNoNeuron;
  u32 starved = 0;  // the last step's learning lacked room
  // The step that broke or starved, plus one. A block that is ahead can only name a later step, so all stop together.
  Step halt = 0;
};

struct TrialView {
  u32 trial = 0;
  NeuronView neurons;
  std::byte* ring = nullptr;   // [slice][step in the window][channel][target]
  i64* dynamicSums = nullptr;  // [channel][neuron], from all that delivers on arrival
  i64* kicks = nullptr;
  u8* forced = nullptr;
  u32* firedBits = nullptr;
  SpikeLogView log;
  DynamicView dynamic;
  PlasticView::Arrays plastic;
  Progress* progress = nullptr;

  __device__ i64& dynamicSum(u32 neuron, u32 channel) const { return dynamicSums[channel * neurons.stride + neuron]; }
};

struct LaunchView {
  Step first = 0;
  Step end = 0;
  Step batchFirst = 0;
  const InputEvent* events = nullptr;
  const u64* eventStarts = nullptr;  // for each step of the batch; null without events
  bool recordSpikes = false;
  Step probeInterval = 1;
  double* readings = nullptr;
};

}  // namespace ranvier::kernels::gpu
