#include "cuda/dynamic_store.cuh"

#include <thrust/transform_scan.h>

#include <algorithm>

#include "cuda/dynamic_rows.cuh"

namespace ranvier::kernels::gpu {
namespace {

constexpr u32 kThreads = 256;

// A warp reads 32 headers at once, then works on those of the rows that hold anything, one at a time.
template <class Work>
__global__ void visitFilledRows(const DynamicRow* rows, u64 first, u64 end, Work work) {
  const u64 own = first + u64{blockIdx.x} * blockDim.x + threadIdx.x;
  for (u32 filled = __ballot_sync(kAllLanes, own < end && rows[own].size > 0); filled != 0; filled &= filled - 1) {
    work(own - lane() + (__ffs(static_cast<int>(filled)) - 1));
  }
}

template <class Work>
void forEachFilledRow(const DynamicRow* rows, u64 first, u64 end, Work work) {
  if (first == end) return;
  const auto blocks = static_cast<u32>(divideRoundingUp<u64>(end - first, kThreads));
  visitFilledRows<<<blocks, kThreads>>>(rows, first, end, work);
  check(cudaGetLastError());
}

// Purges rows, counts the living if there is a counter, and lists them too if there is a list.
struct ReadRow {
  CircuitView circuit;
  TrialView trial;
  u32 pathwayCount;
  u64* counter = nullptr;
  Connection* list = nullptr;

  __device__ void operator()(u64 row) const {
    const u32 index = countLeading(pathwayCount, [&](u32 i) { return circuit.pathwayRows[i + 1].firstRow <= row; });
    const PathwayPlan& pathway = circuit.plan.pathways[index];
    const u64 ownRow = row - circuit.pathwayRows[index].firstRow;
    const u32 pre = pathway.from.begin + static_cast<u32>(ownRow / pathway.horizon);
    const u32 delay = static_cast<u32>(ownRow % pathway.horizon) + 1;
    trial.dynamic.withCodec([&](auto codec) {
      const u32 living = purgeRow(trial, codec, pathway, trial.dynamic.rows[row], [&](u32 post, i64 weight) {
        if (list != nullptr) list[atomicAddTo(counter, 1)] = {pre, post, delay, weight};
      });
      if (lane() == 0 && counter != nullptr && list == nullptr) atomicAddTo(counter, living);
    });
  }
};

struct RoomOfRow {
  __device__ u64 operator()(const DynamicRow& row) const { return roomFor(row.size + row.wanted); }
};

struct CopyRow {
  DynamicView from;
  std::byte* words;
  const u64* ends;

  __device__ void operator()(u64 index) const {
    const DynamicRow row = from.rows[index];
    from.withCodec([&]<class Word>(DynamicCodec<Word>) {
      Word* const to = reinterpret_cast<Word*>(words) + (ends[index] - RoomOfRow()(row));
      for (u32 i = lane(); i < row.size; i += kWarp) to[i] = from.wordsOf<Word>(row)[i];
    });
  }
};

struct PlaceRow {
  DynamicRow* rows;
  const u64* ends;

  __device__ void operator()(u64 index) const {
    DynamicRow& row = rows[index];
    row.capacity = static_cast<u32>(RoomOfRow()(row));
    row.firstGrain = static_cast<u32>((ends[index] - row.capacity) / DynamicRow::kGrain);
  }
};

}  // namespace

DynamicStore::DynamicStore(const Plan& plan, const Wiring& wiring, MemoryBudget& budget, const TrialState& state)
    : plan_(plan), wiring_(wiring), budget_(budget) {
  if (plan.pathways.empty()) return;
  u32 targets = 1;
  for (const PathwayPlan& pathway : plan.pathways) targets = std::max(targets, pathway.to.size());
  format_.narrowCodec = DynamicCodec<u32>(targets);
  format_.wideCodec = DynamicCodec<u64>(targets);
  format_.wide = !std::ranges::all_of(plan.pathways, [&](const PathwayPlan& p) { return fitsNarrowWords(p, targets); });
  rows_ = DeviceArray<DynamicRow>(budget, wiring.pathwayRows().back().firstRow);
  used_ = DeviceArray<u64>(budget, 1);
  counter_ = DeviceArray<u64>(budget, 1);
  if (format_.wide) {
    load(format_.wideCodec, state);
  } else {
    load(format_.narrowCodec, state);
  }
}

template <class Word>
void DynamicStore::load(DynamicCodec<Word> codec, const TrialState& state) {
  std::vector<std::pair<u64, Word>> entries;
  for (std::size_t index = 0; index < plan_.pathways.size(); ++index) {
    const PathwayPlan& pathway = plan_.pathways[index];
    sweepInterval_ = std::min(sweepInterval_, codec.sweepInterval(pathway));
    for (const Connection& c : state.dynamic[index]) {
      const u64 loss = pathway.rule.loss(state.neurons.spikeCounts[c.post]);
      entries.emplace_back(wiring_.pathwayRows()[index].firstRow + pathway.rowOf(c.pre, c.delay),
                           codec.pack(c.post - pathway.to.begin, c.weight, loss));
    }
  }
  std::ranges::sort(entries);
  std::vector<DynamicRow> rows(entries.empty() ? 0 : entries.back().first + 1);
  std::vector<Word> words;
  for (const auto& [index, word] : entries) {
    DynamicRow& row = rows[index];
    if (row.size == 0) row.firstGrain = static_cast<u32>(words.size() / DynamicRow::kGrain);
    if (row.size == row.capacity) words.resize(words.size() + DynamicRow::kGrain);
    if (row.size == row.capacity) row.capacity += DynamicRow::kGrain;
    words[u64{row.firstGrain} * DynamicRow::kGrain + row.size++] = word;
  }
  const u64 used = words.size();
  words_ = allocateWords(used);
  upload(reinterpret_cast<Word*>(words_.data()), words.data(), used);
  upload(rows_.data(), rows.data(), rows.size());
  upload(used_.data(), &used, 1);
}

DeviceArray<std::byte> DynamicStore::allocateWords(u64 room) const {
  // The spare room pays for the next packing, which visits every row.
  const u64 words = room + room / 2 + rows_.size() + 256;
  if (words / DynamicRow::kGrain >> 32 != 0) throw std::bad_alloc();
  return {budget_, words * wordBytes()};
}

DynamicView DynamicStore::view() const {
  DynamicView view = format_;
  view.rows = rows_.data();
  view.words = words_.data();
  view.capacity = words_.size() / wordBytes();
  view.used = used_.data();
  return view;
}

void DynamicStore::sweep(const TrialView& trial) const {
  const auto pathways = static_cast<u32>(plan_.pathways.size());
  forEachFilledRow(rows_.data(), 0, rows_.size(), ReadRow{wiring_.view(), trial, pathways});
}

void DynamicStore::repack() {
  const DeviceArray<u64> ends(budget_, rows_.size());
  thrust::transform_inclusive_scan(thrust::device, rows_.begin(), rows_.end(), ends.begin(), RoomOfRow(),
                                   ::cuda::std::plus<u64>());
  const u64 used = downloadOne(ends.end() - 1);
  DeviceArray<std::byte> words = allocateWords(used);
  forEachFilledRow(rows_.data(), 0, rows_.size(), CopyRow{view(), words.data(), ends.data()});
  forEachIndex(rows_.size(), PlaceRow{rows_.data(), ends.data()});
  upload(used_.data(), &used, 1);
  words_ = std::move(words);
}

u64 DynamicStore::count(const TrialView& trial, u32 pathway) const {
  return read(trial, pathway, plan_.pathways[pathway].from, nullptr);
}

void DynamicStore::append(const TrialView& trial, u32 pathway, Range sources,
                          std::vector<Connection>& connections) const {
  MemoryBudget brief(~u64{0});  // reading must work when the store has used up the budget
  const DeviceArray<Connection> list(brief, read(trial, pathway, sources, nullptr));
  if (list.size() == 0) return;
  read(trial, pathway, sources, list.data());
  connections.resize(connections.size() + list.size());
  download(connections.data() + (connections.size() - list.size()), list.data(), list.size());
}

u64 DynamicStore::read(const TrialView& trial, u32 pathway, Range sources, Connection* list) const {
  const PathwayPlan& plan = plan_.pathways[pathway];
  const u64 first = wiring_.pathwayRows()[pathway].firstRow + plan.rowOf(sources.begin, 1);
  check(cudaMemset(counter_.data(), 0, sizeof(u64)));
  forEachFilledRow(rows_.data(), first, first + u64{sources.size()} * plan.horizon,
                   ReadRow{wiring_.view(), trial, static_cast<u32>(plan_.pathways.size()), counter_.data(), list});
  return downloadOne(counter_.data());
}

}  // namespace ranvier::kernels::gpu
