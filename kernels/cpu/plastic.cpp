#include "cpu/plastic.hpp"

#include <algorithm>
#include <bit>

namespace ranvier::kernels::cpu {

Plastic::Plastic(const Plan& plan, Range owned, HostPlastic& state, InstructionSet instructions, MemoryBudget& budget)
    : populationIndex_(plan.populationIndex.data()),
      tables_(plan.view().plastic),
      owned_(owned),
      instructions_(instructions),
      rows_(budget, state.rows.size()),
      arrays_(state.view()),
      bookedBytes_(budget, 0) {
  if (plan.plastic.empty()) return;
  partsFrom_.resize(plan.populations.size());
  learningInto_.resize(plan.populations.size());
  std::ranges::copy(state.rows, rows_.begin());
  arrays_.rows = rows_.data();
  for (const PlasticPlan& own : plan.plastic) {
    const Range targets = own.to.overlap(owned);
    if (targets.empty()) continue;
    const auto index = static_cast<u32>(parts_.size());
    for (u32 from = populationIndex_[own.from.begin]; from <= populationIndex_[own.from.end - 1]; ++from) {
      partsFrom_[from].push_back(index);
    }
    if (own.learns) learningInto_[populationIndex_[targets.begin]].push_back(index);
    delays_ = {std::min(delays_.begin, own.delays.begin), std::max(delays_.end, own.delays.end)};
    Part& part = parts_.emplace_back(Part{&own, targets, {}});
    if (targets.size() == own.to.size()) continue;
    part.cuts = HostArray<Range>(budget, own.endRow - own.firstRow);
    for (u64 row = own.firstRow; row < own.endRow; ++row) {
      const std::span<const u32> all(tables_.targets + tables_.rows[row].first,
                                     tables_.targets + tables_.rows[row + 1].first);
      const std::span<const u32> cut = within(all, targets);
      const auto skipped = static_cast<u32>(cut.data() - all.data());
      part.cuts[row - own.firstRow] = {skipped, skipped + static_cast<u32>(cut.size())};
    }
  }
  if (parts_.empty()) return;
  booked_.resize(std::bit_ceil(delays_.size()));
  bookedBytes_.resize(booked_.size() * sizeof(std::vector<ArrivingRow>));
}

SynapseSpan Plastic::ownSynapses(const Part& part, u64 row) const {
  const u64 first = tables_.rows[row].first;
  if (part.cuts.size() == 0) return {first, tables_.rows[row + 1].first};
  const Range cut = part.cuts[row - part.plan->firstRow];
  return {first + cut.begin, first + cut.end};
}

// Rows that arrive before `earliest` have delivered.
void Plastic::book(const SpikeExchange& spikes, Step fired, Step earliest) {
  const u64 mask = booked_.size() - 1;
  for (const SpikeRing& ring : spikes) {
    for (const u32 pre : ring.at(fired)) {
      for (const u32 index : partsFrom_[populationIndex_[pre]]) {
        const Part& part = parts_[index];
        const u64* const rows = tables_.sourceRows + part.plan->firstSource + (pre - part.plan->from.begin);
        for (u64 row = rows[0]; row < rows[1]; ++row) {
          const Step arrival = fired + tables_.rows[row].delay;
          if (arrival < earliest) continue;
          std::vector<ArrivingRow>& list = booked_[static_cast<u64>(arrival) & mask];
          if (list.size() == list.capacity()) {
            bookedBytes_.resize(bookedBytes_.bytes() + (list.size() + 1) * sizeof(ArrivingRow));
            list.reserve(2 * list.size() + 1);
          }
          list.push_back({part.plan, row, ownSynapses(part, row)});
        }
      }
    }
  }
}

void Plastic::bookEarlier(const SpikeExchange& spikes, Step step) {
  if (parts_.empty()) return;
  for (Step fired = std::max<Step>(step - (delays_.end - 1), 0); fired < step - delays_.begin; ++fired) {
    book(spikes, fired, step);
  }
}

u64 Plastic::deliver(const SpikeExchange& spikes, Step step, const Inputs& inputs) {
  if (parts_.empty()) return 0;
  book(spikes, step - delays_.begin, step);
  std::vector<ArrivingRow>& arriving = booked_[static_cast<u64>(step) & (booked_.size() - 1)];
  u64 delivered = 0;
  withSum(inputs.wide(), [&]<class Sum>(Sum) {
    runWith(instructions_,
            [&] { delivered = PlasticDelivery<Sum>(tables_, arrays_, inputs, owned_.begin, step).deliver(arriving); });
  });
  // A burst does not keep its memory for ever.
  if (arriving.capacity() > 8 * arriving.size() + 64) {
    bookedBytes_.resize(bookedBytes_.bytes() - arriving.capacity() * sizeof(ArrivingRow));
    arriving = std::vector<ArrivingRow>();
  }
  arriving.clear();
  return delivered;
}

void Plastic::learn(std::span<const u32> fired, Step step) {
  if (parts_.empty()) return;
  for (const u32 post : fired) {
    for (const u32 index : learningInto_[populationIndex_[post]]) {
      PlasticView(tables_, *parts_[index].plan, arrays_).noteSpike(post, step);
    }
  }
  if (step >= nextEpochEnd_) endEpochs(step);
}

void Plastic::endEpochs(Step step) {
  nextEpochEnd_ = kMostSteps;
  for (const Part& part : parts_) {
    if (!part.plan->learns) continue;
    nextEpochEnd_ = std::min<Step>(nextEpochEnd_, step + part.plan->epoch - part.plan->timeOf(step + 1));
    if (!part.plan->epochEndsWith(step)) continue;
    const PlasticView view(tables_, *part.plan, arrays_);
    for (u64 row = part.plan->firstRow; row < part.plan->endRow; ++row) {
      const SynapseSpan own = ownSynapses(part, row);
      for (u64 synapse = own.first; synapse < own.end; ++synapse) view.endEpochOfSynapse(row, synapse);
      view.endEpochOfRow(row);
    }
    for (u32 post = part.targets.begin; post < part.targets.end; ++post) view.endEpochOfTarget(post);
  }
}

void Plastic::saveRows(HostPlastic& state) const {
  for (const Part& part : parts_) {
    if (part.targets.begin != part.plan->to.begin) continue;
    std::copy(rows_.data() + part.plan->firstRow, rows_.data() + part.plan->endRow,
              state.rows.data() + part.plan->firstRow);
  }
}

}  // namespace ranvier::kernels::cpu
