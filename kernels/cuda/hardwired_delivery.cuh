// Reads the rows of the spikes whose lag ends in a round, and adds their weights into the ring of inputs.
#pragma once

#include "cuda/spike_exchange.cuh"
#include "cuda/workspace.cuh"

namespace ranvier::kernels::gpu {

// With kShared a block takes its own segment of every spike. Without, it takes a share of the spikes.
template <class Sum, bool kShared>
class HardwiredDelivery {
 public:
  __device__ HardwiredDelivery(const CircuitView& circuit, const Workspace& workspace, Arrival<Sum>* arrivals,
                               const InputRing<Sum>& ring)
      : circuit_(circuit), cells_(circuit.synapses), workspace_(workspace), arrivals_(arrivals), ring_(ring) {}

  // All threads of the block call this. It returns this thread's share of the number of weights.
  __device__ u64 deliver(const Round& round, const SpikeExchange& spikes) {
    u32 lagsBegun = 0;
    Stretch left{0, 0};
    while (left.count > 0 || lagsBegun < cells_.lagCount) {
      // Each thread takes one spike, from as many lags as fill the block.
      u32 taken = 0;
      u32 ownLag = 0;
      u64 ownPosition = 0;
      while (taken < blockDim.x && (left.count > 0 || lagsBegun < cells_.lagCount)) {
        if (left.count == 0) left = stretchOf(round, spikes, workspace_.lags[lagsBegun++]);
        if (threadIdx.x >= taken) {
          ownLag = lagsBegun - 1;
          ownPosition = left.first + (threadIdx.x - taken);
        }
        const auto more = static_cast<u32>(std::min<u64>(left.count, blockDim.x - taken));
        left = {left.first + more, left.count - more};
        taken += more;
      }
      if (taken == 0) break;
      if (threadIdx.x < taken) arrivals_[threadIdx.x] = arrivalOf(round, ownLag, spikes.at(ownPosition));
      __syncthreads();
      withSynapseWord(cells_.wordBytes, [&]<class Word>(Word) { readSegments<Word>(taken); });
      if (left.count > 0 || lagsBegun < cells_.lagCount) __syncthreads();
    }
    return sent_;
  }

 private:
  struct Stretch {
    u64 first;
    u64 count;
  };

  // It holds whole rounds, and so perhaps spikes of other steps too.
  __device__ static Stretch stretchOf(const Round& round, const SpikeExchange& spikes, u32 lag) {
    const u64 first = spikes.beginOf(round.first - lag);
    const u64 count = spikes.endOf(round.end() - 1 - lag) - first;
    if constexpr (kShared) return {first, count};
    const u64 share = divideRoundingUp<u64>(count, gridDim.x);
    const u64 before = std::min(count, share * blockIdx.x);
    return {first + before, std::min(share, count - before)};
  }

  __device__ Arrival<Sum> arrivalOf(const Round& round, u32 lagIndex, SpikeLogView::Entry spike) const {
    const u32 offset = spike.step + workspace_.lags[lagIndex] - static_cast<u32>(round.first);
    const Source* const sources = workspace_.sources;
    const Source& source =
        sources[countLeading(circuit_.sizes.populations - 1, [&](u32 i) { return sources[i].end <= spike.neuron; })];
    if (offset >= round.length || (kShared && source.reach.overlap(circuit_.owned()).empty())) return {};
    return {cells_.segmentOf(lagIndex, spike.neuron, kShared ? blockIdx.x : 0), ring_.turnOf(round, offset),
            static_cast<Sum>(source.weightStep)};
  }

  // A group of lanes reads each segment. Few segments get wide groups, for the least latency, and many get narrow ones,
  // to have the most reads on their way.
  template <class Word>
  __device__ void readSegments(u32 count) {
    using Unit = CellUnit<Word>;
    u32 shift = 2;
    while (shift < 4 && count << (shift + 1) <= blockDim.x) ++shift;
    const u32 groupSize = 1U << shift;
    const u32 member = threadIdx.x & (groupSize - 1);
    const u32 groups = blockDim.x >> shift;
    const auto readCell = [&](u32 index) {
      const u64 segment = index < count ? arrivals_[index].segment : Arrival<Sum>::kNone;
      const bool reads = segment != Arrival<Sum>::kNone && member < kSectorBytes / sizeof(Unit);
      return reads ? cells_.cellAs<Unit>(segment)[member] : Unit{0};
    };

    u32 index = threadIdx.x >> shift;
    if (index - (lane() >> shift) >= count) return;
    for (Unit next = readCell(index); index - (lane() >> shift) < count; index += groups) {
      const Unit unit = std::exchange(next, readCell(index + groups));
      const u64 header = __shfl_sync(kAllLanes, static_cast<u64>(unit), 0, static_cast<int>(groupSize));
      const auto length = static_cast<u32>(header);
      if (length == 0) continue;
      const Arrival<Sum> arrival = arrivals_[index];
      sent_ += member == 0 ? length : 0;
      readOverflow<Word>(cells_.overflowAs<Unit>(static_cast<u32>(header >> 32)),
                         CellView::overflowLength(length, sizeof(Word), sizeof(Unit)), member == 0 ? 0 : unit, member,
                         groupSize, arrival);
    }
  }

  // Adds `pending` too, but last, so that the reads need not wait for it.
  template <class Word, class Unit = CellUnit<Word>>
  __device__ void readOverflow(const Unit* units, u32 count, std::type_identity_t<Unit> pending, u32 member,
                               u32 groupSize, const Arrival<Sum>& arrival) const {
    constexpr u32 kInFlight = 32 / sizeof(Unit);
    for (u32 first = member; first < count; first += kInFlight * groupSize) {
      std::array<Unit, kInFlight> read;
#pragma unroll
      for (u32 i = 0; i < kInFlight; ++i) read[i] = first + i * groupSize < count ? units[first + i * groupSize] : 0;
#pragma unroll
      for (u32 i = 0; i < kInFlight; ++i) add<Word>(read[i], arrival);
    }
    add<Word>(pending, arrival);
  }

  template <class Word, class Unit>
  __device__ void add(Unit unit, const Arrival<Sum>& arrival) const {
    if (unit == 0) return;
#pragma unroll
    for (u32 byte = 0; byte < sizeof(Unit); byte += sizeof(Word)) {
      const auto word = static_cast<Word>(unit >> 8 * byte);
      if (word != 0) {
        ring_.add(arrival.turn + cells_.slotOf(word), static_cast<Sum>(cells_.codeOf(word)) * arrival.weightStep);
      }
    }
  }

  const CircuitView& circuit_;
  const CellView& cells_;
  const Workspace& workspace_;
  Arrival<Sum>* arrivals_;
  InputRing<Sum> ring_;
  u64 sent_ = 0;
};

}  // namespace ranvier::kernels::gpu
