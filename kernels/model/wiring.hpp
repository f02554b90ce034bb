// Which pairs a connection rule makes. A rule falls into units that are drawn apart from each other: one target with
// all its sources, one source with all its targets, or one listed row. Any thread, block or process can draw its own.
#pragma once

#include <array>

#include "model/distribution.hpp"

namespace ranvier::kernels {

inline constexpr u32 kNoNeuron = ~0U;

struct GroupPart {
  Range neurons;
  u32 firstIndex = 0;

  bool operator==(const GroupPart&) const = default;
};

// Populations joined into one list of neurons.
struct Group {
  u32 firstPart = 0;
  u32 partCount = 0;
  u32 size = 0;

  bool operator==(const Group&) const = default;

  RANVIER_HD u32 neuronAt(const GroupPart* allParts, u32 index) const {
    const GroupPart* parts = allParts + firstPart;
    const GroupPart& part = parts[countLeading(partCount - 1, [&](u32 i) { return parts[i + 1].firstIndex <= index; })];
    return part.neurons.begin + (index - part.firstIndex);
  }

  RANVIER_HD u32 indexOf(const GroupPart* allParts, u32 neuron) const {
    for (u32 i = 0; i < partCount; ++i) {
      const GroupPart& part = allParts[firstPart + i];
      if (part.neurons.contains(neuron)) return part.firstIndex + (neuron - part.neurons.begin);
    }
    return kNoNeuron;
  }
};

struct Connection {
  u32 pre = 0;
  u32 post = 0;
  u32 delay = 0;
  i64 weight = 0;

  bool operator==(const Connection&) const = default;
};

// Connections by source, between one population and another. A kind is a listed connection that lends its weight and
// delay.
struct PackedRows {
  const u64* starts = nullptr;
  const u32* post = nullptr;
  const u32* kind = nullptr;

  bool operator==(const PackedRows&) const = default;
};

// The bits that say which of a neuron's connections are left out.
inline constexpr u8 kNoOutput = 1;
inline constexpr u8 kNoInput = 2;

struct WiringTables {
  const GroupPart* parts = nullptr;
  const u32* degrees = nullptr;
  const Connection* listed = nullptr;
  const PackedRows* rows = nullptr;
  const u8* silence = nullptr;  // for each neuron, if any is silenced

  RANVIER_HD bool isCut(u32 pre, u32 post) const {
    return silence != nullptr && ((silence[pre] & kNoOutput) | (silence[post] & kNoInput)) != 0;
  }
};

struct PairRule {
  enum class Kind : u8 { kAllToAll, kOneToOne, kProbability, kInDegree, kInDegrees, kOutDegree, kListed, kPacked };

  Kind kind = Kind::kAllToAll;
  bool autapses = true;
  bool multapses = true;
  Group from;
  Group to;
  RandomKey key;
  u32 degree = 0;
  double gapScale = 0;  // 1 / log(1 - probability)
  u64 firstRow = 0;     // in `degrees` or `listed`
  u64 rowCount = 0;
  u32 packed = 0;  // in `rows`

  bool operator==(const PairRule&) const = default;

  RANVIER_HD bool isTable() const { return kind == Kind::kListed || kind == Kind::kPacked; }
  RANVIER_HD bool unitsAreTargets() const { return kind != Kind::kOutDegree && !isTable(); }

  RANVIER_HD u64 unitCount() const {
    if (kind == Kind::kListed) return rowCount;
    return unitsAreTargets() ? to.size : from.size;
  }

  // Calls visit(pre, post) for each pair of one unit that is not cut. Not for packed rows.
  template <class Stream = RandomStream, class Visitor>
  RANVIER_HD void forEachPair(const WiringTables& tables, u64 unit, Visitor visit) const {
    forEachBatch<Stream>(tables, unit, [&](const u32* pres, const u32* posts, u32 count) {
      for (u32 i = 0; i < count; ++i) {
        if (!tables.isCut(pres[i], posts[i])) visit(pres[i], posts[i]);
      }
    });
  }

  // Calls visit(pres, posts, count) for up to Stream::kBatch pairs at a time, since a CPU is faster with a short loop
  // for each stage. Those that are cut are among them: their draws must go on so that the others' stay what they were.
  template <class Stream, class Visitor>
  RANVIER_HD void forEachBatch(const WiringTables& tables, u64 unit, Visitor visit) const {
    if (kind == Kind::kListed) {
      visit(&tables.listed[firstRow + unit].pre, &tables.listed[firstRow + unit].post, 1);
      return;
    }
    const bool byTarget = unitsAreTargets();
    const auto index = static_cast<u32>(unit);
    const Group partners = byTarget ? from : to;
    const u32 neuron = (byTarget ? to : from).neuronAt(tables.parts, index);
    const u32 barred = autapses ? kNoNeuron : partners.indexOf(tables.parts, neuron);
    const u32 candidates = partners.size - (barred == kNoNeuron ? 0 : 1);
    const u32 firstPartner = partners.partCount == 1 ? tables.parts[partners.firstPart].neurons.begin : 0;
    std::array<u32, Stream::kBatch> selves;
    for (u32& self : selves) self = neuron;
    forEachChoice<Stream>(index, candidates, countOf(tables, index, candidates, barred), [&](u32* chosen, u32 count) {
      const u32 skipped = kind == Kind::kOneToOne ? kNoNeuron : barred;
      for (u32 i = 0; i < count; ++i) chosen[i] += firstPartner + (chosen[i] < skipped ? 0 : 1);
      for (u32 i = 0; partners.partCount > 1 && i < count; ++i) chosen[i] = partners.neuronAt(tables.parts, chosen[i]);
      visit(byTarget ? chosen : selves.data(), byTarget ? selves.data() : chosen, count);
    });
  }

 private:
  // How many pairs a unit has, unless each is drawn with a probability.
  RANVIER_HD u32 countOf(const WiringTables& tables, u32 unit, u32 candidates, u32 barred) const {
    if (kind == Kind::kOneToOne) return unit == barred ? 0 : 1;
    if (kind == Kind::kAllToAll) return candidates;
    return kind == Kind::kInDegrees ? tables.degrees[firstRow + unit] : degree;
  }

  template <class Stream, class Visitor>
  RANVIER_HD void forEachChoice(u32 unit, u32 candidates, u32 count, Visitor visit) const {
    Stream stream(key, unit);
    const bool inOrder = kind == Kind::kAllToAll || kind == Kind::kOneToOne;
    const bool distinct = !inOrder && kind != Kind::kProbability && !multapses;
    const RandomPermutation order = distinct && count > 0 ? RandomPermutation(stream, candidates) : RandomPermutation();
    double walked = -1;
    std::array<u32, Stream::kBatch> chosen;
    // One loop for all kinds, so that `visit` is compiled once.
    for (u32 first = 0, size = Stream::kBatch; size == Stream::kBatch; first += size) {
      size = count - first < Stream::kBatch ? count - first : Stream::kBatch;
      if (kind == Kind::kProbability) {
        for (size = 0; size < Stream::kBatch; ++size) {
          walked += 1 + std::floor(stream.logUniform() * gapScale);
          if (!(walked < candidates)) break;
          chosen[size] = static_cast<u32>(walked);
        }
      } else if (inOrder) {
        for (u32 i = 0; i < size; ++i) chosen[i] = kind == Kind::kOneToOne ? unit : first + i;
      } else if (distinct) {
        for (u32 i = 0; i < size; ++i) chosen[i] = order[first + i];
      } else {
        for (u32 i = 0; i < size; ++i) chosen[i] = stream.below(candidates);
      }
      if (size > 0) visit(chosen.data(), size);
    }
  }
};

// The whole number that stands for a weight.
RANVIER_HD inline i64 quantise(double weight, double scale) { return static_cast<i64>(std::rint(weight * scale)); }

// The coarsest power of two that rounds a weight by no more than `tolerance`. Drawn weights need fewer bits for it.
RANVIER_HD inline i64 quantumFor(double tolerance, double scale) {
  const double widest = 2 * tolerance * scale;
  return widest < 2 ? 1 : i64{1} << ((math::sameBits<i64>(widest) >> 52) - 1023);
}

}  // namespace ranvier::kernels
