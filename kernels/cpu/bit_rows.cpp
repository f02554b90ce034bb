#include "cpu/bit_rows.hpp"

#include <cstring>
#include <numeric>

#include "cpu/bulk_stream.hpp"

namespace ranvier::kernels::cpu {

bool BitRows::suit(const Plan& plan, const ProjectionPlan& projection) {
  constexpr double kLeastDensity = 0.05;
  using Kind = PairRule::Kind;
  const PairRule& pairs = projection.pairs;
  const bool distinct = pairs.kind == Kind::kAllToAll || pairs.kind == Kind::kProbability || !pairs.multapses;
  const auto targets = plan.partsOf(pairs.to);
  return distinct && !pairs.isTable() && !projection.weight.drawn() && !projection.delay.drawn() &&
         projection.spread.empty() && projection.expectedCount >= kLeastDensity * pairs.from.size * pairs.to.size &&
         std::ranges::all_of(targets, [](const GroupPart& part) { return part.neurons.size() >= kBlock; });
}

double BitRows::expectedBytes(const ProjectionPlan& projection) {
  return static_cast<double>(projection.pairs.from.size) * projection.pairs.to.size / 8;
}

BitRows::BitRows(const Plan& plan, const ProjectionPlan& projection, Range targets, Range owned,
                 InstructionSet instructions, MemoryBudget& budget)
    : sources_(plan.partsOf(projection.pairs.from)),
      firstInput_(targets.begin - owned.begin),
      blocks_(divideRoundingUp(targets.size(), kBlock)),
      delay_(static_cast<u32>(math::roundToSteps(projection.delay.mean, plan.dt))),
      weight_(quantise(projection.weight.mean, plan.view().populationOf(targets.begin).scale)),
      channel_(channelOf(weight_, plan.view().populationOf(targets.begin).channels)),
      bits_(budget, u64{projection.pairs.from.size} * blocks_ * kLanes),
      degrees_(budget, projection.pairs.from.size) {
  const PairRule& pairs = projection.pairs;
  const WiringTables tables = plan.view().wiring;
  withBulkStream(instructions, [&]<class Stream>(std::type_identity<Stream>) {
    runWith(instructions, [&] {
      forEachUnit(plan, pairs, targets, [&](u64 unit) {
        pairs.forEachPair<Stream>(tables, unit, [&](u32 pre, u32 post) {
          if (!targets.contains(post)) return;
          const u32 source = pairs.from.indexOf(tables.parts, pre);
          const u32 target = post - targets.begin;
          bits_[(u64{source} * blocks_ + target / kBlock) * kLanes + target % kLanes] |= 1U << target % kBlock / kLanes;
          ++degrees_[source];
        });
      });
    });
  });
  connections_ = std::accumulate(degrees_.begin(), degrees_.end(), u64{0});
}

template <class Sum>
void BitRows::add(std::span<const u32* const> rows, std::span<const u32* const> next, Sum* sums) const {
  using Lanes [[gnu::vector_size(kLanes * sizeof(u32))]] = u32;
  using Sums [[gnu::vector_size(kLanes * sizeof(Sum))]] = Sum;
  const auto weight = static_cast<Sum>(weight_);
  for (u64 block = 0, blocks = blocks_; block < blocks; ++block) {
    if (block % 2 == 0) {
      for (const u32* const row : next) __builtin_prefetch(row + block * kLanes);
    }
    // Counter k holds bits k, k + 4, k + 8 and so on, in four bits each.
    Lanes counters[4]{};  // NOLINT(modernize-avoid-c-arrays): a template argument would lose the vector type
    for (const u32* const row : rows) {
      Lanes bits;
      std::memcpy(&bits, row + block * kLanes, sizeof bits);
      for (u32 k = 0; k < 4; ++k) counters[k] += bits >> k & 0x11111111;
    }
#pragma GCC unroll 32
    for (u64 bit = 0; bit < 32; ++bit) {
      Sum* const place = sums + block * kBlock + bit * kLanes;
      Sums values;
      std::memcpy(&values, place, sizeof values);
      values += __builtin_convertvector(counters[bit % 4] >> bit / 4 * 4 & 15, Sums) * weight;
      std::memcpy(place, &values, sizeof values);
    }
  }
}

u64 BitRows::deliver(InstructionSet instructions, const SpikeExchange& spikes, Step step, const Inputs& inputs) const {
  std::array<const u32*, std::size_t{16} * kMostCounted> rows;
  std::size_t count = 0;
  u64 delivered = 0;
  const auto flush = [&] {
    withSum(inputs.wide(), [&]<class Sum>(Sum) {
      runWith(instructions, [&] {
        const auto batchAt = [&](std::size_t first) {
          return std::span(rows).subspan(first, std::min<std::size_t>(kMostCounted, count - first));
        };
        for (std::size_t first = 0; first < count; first += kMostCounted) {
          add<Sum>(batchAt(first), batchAt(std::min(first + kMostCounted, count)),
                   inputs.sums<Sum>(step, channel_) + firstInput_);
        }
      });
    });
    count = 0;
  };
  for (const SpikeRing& ring : spikes) {
    for (const GroupPart& part : sources_) {
      for (const u32 pre : within(ring.at(step - delay_), part.neurons)) {
        const u32 source = part.firstIndex + (pre - part.neurons.begin);
        delivered += degrees_[source];
        rows[count] = bits_.data() + u64{source} * blocks_ * kLanes;
        if (count < kMostCounted) prefetch(rows[count], 256);
        if (++count == rows.size()) flush();
      }
    }
  }
  if (count > 0) flush();
  return delivered;
}

}  // namespace ranvier::kernels::cpu
