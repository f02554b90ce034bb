// Synapses with STDP or short-term plasticity on the device. Several warps share a long row, so its state is stored in
// a later phase than the one that reads it.
#pragma once

#include "cuda/spike_exchange.cuh"

namespace ranvier::kernels::gpu {

// Shares out among `workers` the rows that deliver in `step`, each in `parts`, and calls visit(row, part).
template <class Visitor>
__device__ void forEachArrivingRow(const PlasticView& view, const PlasticPlan& plan, const SpikeExchange& spikes,
                                   Step step, u32 worker, u32 workers, u32 parts, Visitor visit) {
  const u64 first = spikes.beginOf(step - (plan.delays.end - 1));
  const u64 items = (spikes.endOf(step - plan.delays.begin) - first) * parts;
  for (u64 item = worker; item < items; item += workers) {
    const SpikeLogView::Entry spike = spikes.at(first + (item >> (__ffs(static_cast<int>(parts)) - 1)));
    const u64 row = view.findRow(spike.neuron, static_cast<u32>(step) - spike.step);
    if (row != PlasticView::kNoRow) visit(row, static_cast<u32>(item) & (parts - 1));
  }
}

// Calls visit(plan, warp, warps) for the plans of this warp's team. Among many plans, no warp looks at more than a few.
template <class Visitor>
__device__ void forEachOwnPlan(const PlasticTables& tables, Visitor visit) {
  constexpr u32 kPlansInTeam = 4;
  const u32 teams = min(divideRoundingUp(tables.planCount, kPlansInTeam), warpsInGrid());
  if (teams == 0) return;
  const u32 team = warpInGrid() % teams;
  for (u32 index = team; index < tables.planCount; index += teams) {
    visit(tables.plans[index], warpInGrid() / teams, divideRoundingUp(warpsInGrid() - team, teams));
  }
}

// Returns this thread's share of the number of deliveries.
__device__ inline u64 deliverPlastic(const CircuitView& circuit, const TrialView& trial, const SpikeExchange& spikes,
                                     Step step) {
  const PlasticTables& tables = circuit.plan.plastic;
  u64 delivered = 0;
  forEachOwnPlan(tables, [&](const PlasticPlan& plan, u32 warp, u32 warps) {
    const PlasticView view(tables, plan, trial.plastic);
    const u32 parts = 1U << (31 - __clz(static_cast<int>(plan.meanRow / kWarp | 1)));
    forEachArrivingRow(view, plan, spikes, step, warp, warps, parts, [&](u64 row, u32 part) {
      const PlasticView::Arrival arrival = view.arrive(row, step);
      const u64 end = tables.rows[row + 1].first;
      for (u64 i = tables.rows[row].first + (part * kWarp + lane()); i < end; i += u64{parts} * kWarp, ++delivered) {
        const i64 weight = view.deliver(i, arrival);
        atomicAddTo(&trial.dynamicSum(tables.targets[i], channelOf(weight, plan.channels)), weight);
      }
    });
  });
  return delivered;
}

__device__ inline void storePlasticRows(const CircuitView& circuit, const TrialView& trial, const SpikeExchange& spikes,
                                        Step step) {
  const PlasticTables& tables = circuit.plan.plastic;
  forEachOwnPlan(tables, [&](const PlasticPlan& plan, u32 warp, u32 warps) {
    const PlasticView view(tables, plan, trial.plastic);
    forEachArrivingRow(view, plan, spikes, step, warp * kWarp + lane(), warps * kWarp, 1,
                       [&](u64 row, u32 /*part*/) { trial.plastic.rows[row] = view.arrive(row, step).after; });
  });
}

// A whole warp calls this for one spike.
__device__ inline void notePlasticSpike(const CircuitView& circuit, const TrialView& trial, u32 neuron, Step step) {
  const PlasticTables& tables = circuit.plan.plastic;
  for (u32 index = lane(); index < tables.planCount; index += kWarp) {
    const PlasticPlan& plan = tables.plans[index];
    if (plan.learns && plan.to.contains(neuron)) PlasticView(tables, plan, trial.plastic).noteSpike(neuron, step);
  }
}

// One index for each lane of each row, so that a warp reads a row together.
struct EndEpochOfSynapses {
  PlasticTables tables;
  PlasticView::Arrays arrays;
  u32 plan;

  __device__ void operator()(u64 index) const {
    const PlasticView view(tables, tables.plans[plan], arrays);
    const u64 row = tables.plans[plan].firstRow + index / kWarp;
    for (u64 i = tables.rows[row].first + index % kWarp; i < tables.rows[row + 1].first; i += kWarp) {
      view.endEpochOfSynapse(row, i);
    }
  }
};

// One index for each target, and then for each row.
struct EndEpochOfTraces : EndEpochOfSynapses {
  __device__ void operator()(u64 index) const {
    const PlasticPlan& own = tables.plans[plan];
    const PlasticView view(tables, own, arrays);
    if (index < own.to.size()) {
      view.endEpochOfTarget(own.to.begin + static_cast<u32>(index));
    } else {
      view.endEpochOfRow(own.firstRow + (index - own.to.size()));
    }
  }
};

}  // namespace ranvier::kernels::gpu
