// A network as the back ends see it: checked, in whole steps and whole units of weight, with neurons numbered through.
// A plan is the same for every device and trial. Between processes it differs only in `owned` and the plastic synapses.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "common/plastic_view.hpp"
#include "model/hebbian.hpp"
#include "model/neuron_models.hpp"
#include "model/poisson.hpp"
#include "model/wiring.hpp"

namespace ranvier::kernels {

struct PopulationPlan {
  Range neurons;
  u32 model = 0;  // index in NeuronModels
  u32 channels = 1;
  bool varies = false;  // each neuron has constants of its own
  u32 usual = 0;        // if so, the index of one whose constants most have, should most agree
  bool noisy = false;
  bool kicked = false;
  u64 firstConstant = 0;
  double scale = 1;
  i64 weightStep = 0;  // divides the weight of every hardwired connection from this population
  ExactDivisor weightDivisor{};
  i64 heaviest = 0;           // of those weights, signs aside
  double expectedInputs = 0;  // for sharing out work: the connections into each neuron, by their cost
};

inline bool hasVoltage(const PopulationPlan& population) {
  return withModel(population.model, []<class Model>(Model) { return Model::kContinuous; });
}

struct ProjectionPlan {
  PairRule pairs;
  Distribution weight;
  Distribution delay;  // ms
  double weightTolerance = 0;
  double expectedCount = 0;
  Range spread{};  // if not empty, the connections of a unit take these delays in turn

  bool operator==(const ProjectionPlan&) const = default;
};

struct PathwayPlan {
  PairRule pairs;
  Range from;
  Range to;
  u32 horizon = 1;
  HebbianRule rule;
  i64 unit = 1;  // the rule and the connections count weight in multiples of this; negative if they inhibit
  u32 channel = 0;
  i64 heaviest = 0;  // no connection ever weighs more

  RANVIER_HD bool permitsAll() const { return pairs.kind == PairRule::Kind::kAllToAll; }
  RANVIER_HD u64 rowCount() const { return u64{from.size()} * horizon; }
  RANVIER_HD u64 rowOf(u32 pre, u32 delay) const { return u64{pre - from.begin} * horizon + (delay - 1); }
};

// One rate of a Poisson stimulus.
struct PoissonLevel {
  Step offset = 0;  // into each repetition, from which it holds
  bool rare = false;
  u32 least = 0;
  Range bounds;
};

// What the events of a stimulus do.
enum class Effect : u8 { kForce, kAddWeight, kKick };

struct PoissonPlan {
  Schedule schedule;
  RandomKey key;
  Range levels;
  bool rateVaries = false;  // the levels are those of the neurons, not of times
  u32 population = 0;
  u32 neuronCount = 0;
  u64 firstNeuron = 0;  // in `drivenNeurons`, ascending
  Effect effect = Effect::kForce;
  bool weightVaries = false;
  u64 firstWeight = 0;  // in `drivenWeights`
};

struct Probe {
  u32 neuron = 0;
  u32 reading = 0;  // index in the model's kReadings

  auto operator<=>(const Probe&) const = default;
};

// What a kernel takes by value, on the host or the device.
struct PlanView {
  double dt = 1;
  u64 seed = 0;
  u32 neuronCount = 0;
  const u32* populationIndex = nullptr;
  const PopulationPlan* populations = nullptr;
  const std::byte* constants = nullptr;
  const ProjectionPlan* projections = nullptr;
  const PathwayPlan* pathways = nullptr;
  const PoissonPlan* poisson = nullptr;
  const PoissonLevel* poissonLevels = nullptr;
  const u32* poissonBounds = nullptr;
  const u32* drivenNeurons = nullptr;
  const i64* drivenWeights = nullptr;
  WiringTables wiring;
  PlasticTables plastic;

  RANVIER_HD const PopulationPlan& populationOf(u32 neuron) const { return populations[populationIndex[neuron]]; }

  template <class Model>
  RANVIER_HD const typename Model::Constants& constantsOf(const PopulationPlan& population, u32 neuron) const {
    const auto* all = reinterpret_cast<const typename Model::Constants*>(constants + population.firstConstant);
    return all[population.varies ? neuron - population.neurons.begin : 0];
  }

  RANVIER_HD PoissonSource sourceOf(const PoissonPlan& stimulus, u32 trial, Step step, u32 place) const {
    const PoissonLevel* const levels = poissonLevels + stimulus.levels.begin;
    const auto hasBegun = [&](u32 i) { return levels[i + 1].offset <= stimulus.schedule.offsetAt(step); };
    const PoissonLevel& level =
        levels[stimulus.rateVaries ? place : countLeading(stimulus.levels.size() - 1, hasBegun)];
    RandomKey key = stimulus.key;
    key.trial = trial;
    return {key, level.rare, level.least, level.bounds.size(), poissonBounds + level.bounds.begin};
  }

  // Four neighbouring neurons share a block, whose position is the step.
  RANVIER_HD RandomKey noiseKey(u32 trial) const { return {seed, Purpose::kNoise, 0, trial}; }

  RANVIER_HD i64 weightAt(const PoissonPlan& stimulus, u32 place) const {
    return drivenWeights[stimulus.firstWeight + (stimulus.weightVaries ? place : 0)];
  }

  // Calls visit(connection, raised) for each connection of one unit; `raised` marks a drawn delay below one step.
  // What the caller does not need is not drawn, and is meaningless.
  template <class Stream = RandomStream, class Visitor>
  RANVIER_HD void forEachConnection(const ProjectionPlan& projection, u64 unit, bool needsDelay, bool needsWeight,
                                    Visitor visit) const {
    const PairRule& pairs = projection.pairs;
    if (pairs.kind == PairRule::Kind::kListed) {
      const Connection& connection = wiring.listed[pairs.firstRow + unit];
      if (!wiring.isCut(connection.pre, connection.post)) visit(connection, false);
      return;
    }
    if (pairs.kind == PairRule::Kind::kPacked) {
      const PackedRows rows = wiring.rows[pairs.packed];
      const u32 pre = wiring.parts[pairs.from.firstPart].neurons.begin + static_cast<u32>(unit);
      const u32 firstTarget = wiring.parts[pairs.to.firstPart].neurons.begin;
      for (u64 i = rows.starts[unit], end = rows.starts[unit + 1]; i < end; ++i) {
        const Connection& kind = wiring.listed[pairs.firstRow + (needsDelay || needsWeight ? rows.kind[i] : 0)];
        const u32 post = firstTarget + rows.post[i];
        if (!wiring.isCut(pre, post)) visit(Connection{pre, post, kind.delay, kind.weight}, false);
      }
      return;
    }
    Stream weights({pairs.key.seed, Purpose::kWeight, pairs.key.part}, static_cast<u32>(unit));
    Stream delays({pairs.key.seed, Purpose::kDelay, pairs.key.part}, static_cast<u32>(unit));
    const Range spread = projection.spread;
    u64 turn = unit * (pairs.degree > 0 ? pairs.degree : 1);  // each unit goes on where the last left off
    Range targets;  // the population of the last target, which has this quantum
    double quantaInOne = 1;
    i64 quantum = 1;
    pairs.forEachBatch<Stream>(wiring, unit, [&](const u32* pres, const u32* posts, u32 count) {
      std::array<double, Stream::kBatch> steps;
      std::array<double, Stream::kBatch> drawnWeights;
      if (needsDelay && spread.empty()) {
        projection.delay.draw(delays, steps.data(), count);
        for (u32 i = 0; i < count; ++i) steps[i] = math::roundToSteps(steps[i], dt);
      } else {
        for (u32 i = 0; i < count; ++i) {
          steps[i] = spread.empty() ? 1 : spread.begin + static_cast<u32>(turn++ % spread.size());
        }
      }
      if (needsWeight) projection.weight.draw(weights, drawnWeights.data(), count);
      for (u32 i = 0; i < count; ++i) {
        Connection connection{pres[i], posts[i], static_cast<u32>(std::max(steps[i], 1.0))};
        if (needsWeight) {
          if (!targets.contains(posts[i])) {
            targets = populationOf(posts[i]).neurons;
            quantum = quantumFor(projection.weightTolerance, populationOf(posts[i]).scale);
            quantaInOne = populationOf(posts[i]).scale / static_cast<double>(quantum);
          }
          connection.weight = quantise(drawnWeights[i], quantaInOne) * quantum;
        }
        if (!wiring.isCut(pres[i], posts[i])) visit(connection, steps[i] < 1);
      }
    });
  }
};

inline constexpr u32 kMostStepsApart = 64;

struct Plan {
  double dt = 1;
  u64 seed = 0;
  u32 neuronCount = 0;
  Range owned;        // the neurons that this process steps, with all connections into them
  int variables = 0;  // the most that any population has
  u32 channels = 1;
  bool wideSums = false;      // some neuron's input can exceed 32 bits
  std::vector<Range> delays;  // disjoint and ascending; they cover every hardwired delay
  u64 largestWeightCode = 0;  // the largest hardwired weight, in its source's weight steps
  double expectedConnections = 0;
  double expectedPairs = 0;  // that pathways permit
  u32 history = 1;           // how many steps a spike can matter

  std::vector<u32> populationIndex;
  std::vector<PopulationPlan> populations;
  std::vector<std::byte> constants;
  std::vector<ProjectionPlan> projections;
  std::vector<PathwayPlan> pathways;
  std::vector<PoissonPlan> poisson;
  std::vector<PoissonLevel> poissonLevels;
  std::vector<u32> poissonBounds;
  std::vector<u32> drivenNeurons;
  std::vector<i64> drivenWeights;
  std::vector<GroupPart> groupParts;
  std::vector<u32> degrees;
  std::vector<Connection> listed;
  std::vector<PackedRows> rows;  // in host memory that outlives the plan
  std::vector<u8> silence;
  std::vector<PlasticPlan> plastic;
  std::vector<u64> plasticSourceRows;
  std::vector<PlasticRow> plasticRows;
  std::vector<u32> plasticTargets;
  std::vector<float> plasticDecays;
  std::vector<Probe> probes;  // ascending

  std::span<const GroupPart> partsOf(const Group& group) const {
    return std::span(groupParts).subspan(group.firstPart, group.partCount);
  }

  bool ownsAll() const { return owned.size() == neuronCount; }
  double ownedShare() const { return static_cast<double>(owned.size()) / neuronCount; }
  bool hasKicks() const { return std::ranges::any_of(populations, &PopulationPlan::kicked); }
  bool learns() const { return !pathways.empty() || !plastic.empty(); }
  u32 sumBytes() const { return wideSums ? 8 : 4; }

  // A rough measure of one step for one neuron at a usual firing rate, in neuron updates.
  double workOf(const PopulationPlan& population) const {
    return 1 + population.expectedInputs * 0.02 * std::min(dt, 1.0);
  }

  double workInStep() const {
    double work = 0;
    for (const PopulationPlan& population : populations) {
      work += workOf(population) * population.neurons.overlap(owned).size();
    }
    return work;
  }

  // How many steps some of the neurons can run without the spikes of the others.
  Step stepsApart() const;

  // `locate` gives the address of a table's contents in the memory where the view will be used.
  template <class Locate>
  PlanView view(Locate locate) const {
    return {dt,
            seed,
            neuronCount,
            locate(populationIndex),
            locate(populations),
            locate(constants),
            locate(projections),
            locate(pathways),
            locate(poisson),
            locate(poissonLevels),
            locate(poissonBounds),
            locate(drivenNeurons),
            locate(drivenWeights),
            {locate(groupParts), locate(degrees), locate(listed), locate(rows),
             silence.empty() ? nullptr : locate(silence)},
            {locate(plastic), static_cast<u32>(plastic.size()), locate(plasticSourceRows), locate(plasticRows),
             locate(plasticTargets), locate(plasticDecays)}};
  }

  PlanView view() const {
    return view([](const auto& table) { return table.data(); });
  }
};

// Cuts some neurons into at most `count` ranges of about equal work, none empty. `populations` stand for the plan's.
std::vector<Range> splitByWork(const Plan& plan, std::span<const PopulationPlan> populations, Range neurons, u32 count);

// Whether what a back end has built for one plan serves the other too.
bool haveSameConnections(const Plan& a, const Plan& b);

// Calls visit(row, synapse) for each synapse of a plastic plan.
template <class Visitor>
void forEachSynapse(const Plan& plan, const PlasticPlan& own, Visitor visit) {
  for (u64 row = own.firstRow; row < own.endRow; ++row) {
    for (u64 synapse = plan.plasticRows[row].first; synapse < plan.plasticRows[row + 1].first; ++synapse) {
      visit(row, synapse);
    }
  }
}

// Calls `visit` with the units of a rule that can have a target in `owned`.
template <class Visitor>
void forEachUnit(const Plan& plan, const PairRule& pairs, Range owned, Visitor visit) {
  for (u32 i = 0; i < pairs.to.partCount; ++i) {
    const GroupPart& part = plan.groupParts[pairs.to.firstPart + i];
    const Range targets = part.neurons.overlap(owned);
    if (targets.empty()) continue;
    if (!pairs.unitsAreTargets()) {
      for (u64 unit = 0; unit < pairs.unitCount(); ++unit) visit(unit);
      return;
    }
    for (u32 post = targets.begin; post < targets.end; ++post) visit(part.firstIndex + (post - part.neurons.begin));
  }
}

}  // namespace ranvier::kernels
