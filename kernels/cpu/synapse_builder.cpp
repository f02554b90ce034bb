#include "cpu/synapse_builder.hpp"

#include <algorithm>
#include <numeric>

#include "cpu/bulk_stream.hpp"
#include "cpu/scatter.hpp"

namespace ranvier::kernels::cpu {
namespace {

// Each segment's entry first counts its synapses, then marks its end, and is left at its start by filling backwards.
template <class Stream>
class Builder {
 public:
  Builder(const Plan& plan, const SynapseLayout& layout, MemoryBudget& budget)
      : plan_(plan), view_(plan.view()), budget_(budget), whole_{{layout.format, layout.lags.data()}} {}

  BuiltSynapses build() {
    built_.starts = HostArray<u64>(budget_, whole_.segmentCount() + 1);
    whole_.starts = built_.starts.data();
    const bool staged =
        whole_.sliceCount >= kFewestSlicesToStage &&
        std::ranges::all_of(plan_.projections, [](const ProjectionPlan& p) { return p.pairs.unitsAreTargets(); });
    if (staged) {
      countBySlices();
    } else {
      count(whole_);
    }
    std::partial_sum(built_.starts.begin(), built_.starts.end(), built_.starts.begin());
    built_.counts.connections = whole_.starts[whole_.segmentCount()];
    built_.words = HostArray<std::byte>(budget_, (built_.counts.connections + kScatterBlock) * whole_.wordBytes);
    whole_.words = built_.words.data();
    if (staged) {
      withSynapseWord(whole_.wordBytes, [&]<class Word>(Word) { fillBySlices<Word>(); });
    } else {
      fill(whole_);
    }
    return std::move(built_);
  }

 private:
  // A slice is first built by itself, in the cache: its synapses would otherwise each land on another page.
  static constexpr u32 kFewestSlicesToStage = 8;
  static constexpr u32 kSlicesAtOnce = 8;  // whose entries share a cache line

  // Claims and stores wait for a batch, since their addresses would hold up the draws.
  static constexpr std::size_t kBatch = 256;

  // Calls visit(first, end) for stretches of equal segments, whose counter would otherwise wait for itself. It looks
  // for them only where connections come by source.
  template <class Visitor>
  static void forEachStreak(const std::array<u64, kBatch>& segments, std::size_t size, Visitor visit) {
    if (size < 3 || segments[0] != segments[1] || segments[1] != segments[2]) {
      for (std::size_t i = 0; i < size; ++i) visit(i, i + 1);
      return;
    }
    for (std::size_t first = 0, end = 0; first < size; first = end) {
      while (end < size && segments[end] == segments[first]) ++end;
      visit(first, end);
    }
  }

  template <class Work>
  void forEachUnitInto(const SynapseView& part, Work work) const {
    for (const ProjectionPlan& projection : plan_.projections) {
      forEachUnit(plan_, projection.pairs, part.owned, [&](u64 unit) { work(projection, unit); });
    }
  }

  void count(const SynapseView& into) const {
    runWith(Stream::kSet, [&] {
      const SynapseView part = into;
      const PlanView view = view_;
      std::array<u64, kBatch> segments;
      std::size_t size = 0;
      const auto add = [&] {
        forEachStreak(segments, size,
                      [&](std::size_t first, std::size_t end) { part.starts[segments[first]] += end - first; });
        size = 0;
      };
      forEachUnitInto(part, [&](const ProjectionPlan projection, u64 unit) {
        part.countUnit<Stream>(view, projection, unit, [&](u64 segment) {
          segments[size] = segment;
          if (++size == kBatch) add();
        });
      });
      add();
    });
  }

  void fill(const SynapseView& into) {
    withSynapseWord(into.wordBytes, [&]<class Word>(Word) {
      runWith(Stream::kSet, [&] {
        const SynapseView part = into;
        const PlanView view = view_;
        std::array<u64, kBatch> places;
        std::array<Word, kBatch> words;
        std::size_t size = 0;
        const auto store = [&] {
          forEachStreak(places, size, [&](std::size_t first, std::size_t end) {
            const u64 start = part.starts[places[first]] -= end - first;
            __builtin_prefetch(part.wordsAs<Word>() + start, 1);
            std::iota(places.data() + first, places.data() + end, start);
          });
          for (std::size_t i = 0; i < size; ++i) part.wordsAs<Word>()[places[i]] = words[i];
          size = 0;
        };
        forEachUnitInto(part, [&](const ProjectionPlan projection, u64 unit) {
          built_.counts.raisedDelays +=
              part.fillUnit<Word, Stream>(view, projection, unit, [&](u64 segment, Word word) {
                __builtin_prefetch(part.starts + segment);
                places[size] = segment;
                words[size] = word;
                if (++size == kBatch) store();
              });
        });
        store();
      });
    });
  }

  u64 rowCount() const { return whole_.segmentCount() / whole_.sliceCount; }

  SynapseView sliceAlone(u32 slice, u64* starts) const {
    SynapseView part = whole_;
    const u32 first = whole_.owned.begin + slice * whole_.sliceWidth;
    part.owned = whole_.owned.overlap({first, first + whole_.sliceWidth});
    part.sliceCount = 1;
    part.starts = starts;
    return part;
  }

  void countBySlices() {
    const u64 rows = rowCount();
    const HostArray<u64> counts(budget_, rows * kSlicesAtOnce);
    for (u32 first = 0; first < whole_.sliceCount; first += kSlicesAtOnce) {
      const u32 slices = std::min(kSlicesAtOnce, whole_.sliceCount - first);
      for (u32 i = 0; i < slices; ++i) count(sliceAlone(first + i, counts.data() + i * rows));
      for (u64 row = 0; row < rows; ++row) {
        for (u32 i = 0; i < slices; ++i) {
          whole_.starts[row * whole_.sliceCount + first + i] = std::exchange(counts[i * rows + row], 0);
        }
      }
    }
  }

  template <class Word>
  void fillBySlices() {
    constexpr u64 kAhead = 16;
    // Every segment's start is now the entry before its own.
    std::copy_backward(built_.starts.begin(), built_.starts.end() - 1, built_.starts.end());
    whole_.starts[0] = 0;
    const u64 rows = rowCount();
    const HostArray<u64> ends(budget_, rows + 1);
    const HostArray<u64> places(budget_, rows + kAhead);
    HostArray<Word> staged;
    for (u32 slice = 0; slice < whole_.sliceCount; ++slice) {
      u64 total = 0;
      for (u64 row = 0; row < rows; ++row) {
        const u64* const own = whole_.starts + row * whole_.sliceCount + slice;
        places[row] = own[0];
        ends[row] = total += own[1] - own[0];
      }
      ends[rows] = total;
      if (total > staged.size()) staged = HostArray<Word>(budget_, total + total / 8);
      SynapseView part = sliceAlone(slice, ends.data());
      part.words = reinterpret_cast<std::byte*>(staged.data());
      fill(part);
      Word* const words = whole_.wordsAs<Word>();
      for (u64 row = 0; row < rows; ++row) {
        prefetch(words + places[row + kAhead], 128);
        std::copy(staged.data() + ends[row], staged.data() + ends[row + 1], words + places[row]);
      }
    }
  }

  const Plan& plan_;
  PlanView view_;
  MemoryBudget& budget_;
  SynapseView whole_;
  BuiltSynapses built_;
};

}  // namespace

BuiltSynapses buildSynapses(const Plan& plan, const SynapseLayout& layout, InstructionSet instructions,
                            MemoryBudget& budget) {
  return withBulkStream(instructions, [&]<class Stream>(std::type_identity<Stream>) {
    return Builder<Stream>(plan, layout, budget).build();
  });
}

}  // namespace ranvier::kernels::cpu
