// The stages of makeBlueprint. A population's scale depends on every weight into it, so each stage first declares its
// weights, and returns the work that must wait until the scales are settled.
#pragma once

#include <functional>
#include <map>
#include <tuple>

#include "common/memory_budget.hpp"
#include "network/blueprint.hpp"
#include "network/weight_scales.hpp"

namespace ranvier {

// The stages are written in the kernels' terms throughout.
using namespace kernels;

struct Lowering {
  const Network& network;
  Portion portion;
  Blueprint& blueprint;
  Plan& plan;
  WeightScales scales;
  Lease held;                                                    // for what can be far larger than its description
  std::vector<std::vector<u32>> stimulated{};                    // by the experiment, in each population
  std::vector<Stimulus> ownStimuli{};                            // of the experiment, which count on from the network's
  std::map<std::tuple<u32, double, double>, u64> decayTables{};  // where each begins, by epoch and time constants

  u32 stimulusCount() const { return static_cast<u32>(network.stimuli.size() + ownStimuli.size()); }
  const Stimulus& stimulus(u32 index) const {
    return index < network.stimuli.size() ? network.stimuli[index] : ownStimuli[index - network.stimuli.size()];
  }
};

using Completion = std::function<void()>;

Completion lowerPopulation(Lowering& lowering, u32 index);
Completion lowerProjection(Lowering& lowering, u32 index);
Completion lowerPathway(Lowering& lowering, u32 index);
Completion lowerStimulus(Lowering& lowering, u32 index);

void lowerExperiment(Lowering& lowering);
void lowerRecording(Lowering& lowering);

// The pairs of a projection or pathway, and what the description tells of their number.
struct LoweredPairs {
  PairRule rule;
  std::vector<u32> sources;  // populations
  std::vector<u32> targets;
  double expectedCount = 0;
  double mostIntoOne = 0;
};

struct PairRequest {
  const Populations& from;
  const Populations& to;
  const Rule& rule;
  bool autapses;
  bool multapses;
  RandomKey key;
};

// A table's pairs go to the end of Plan::listed, in its order.
LoweredPairs lowerPairs(Lowering& lowering, const PairRequest& request, const Place& place);

// For a projection with STDP or short-term plasticity, whose connections `drawn` describes.
Completion lowerPlasticity(Lowering& lowering, u32 index, const ProjectionPlan& drawn, const LoweredPairs& pairs,
                           double typicalWeight, const Place& place);

// Checks that a table's columns are of one length and its neurons in range.
void checkTable(const ConnectionTable& table, u32 sources, u32 targets, const Place& place);

}  // namespace ranvier
