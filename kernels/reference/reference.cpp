#include "reference/reference.hpp"

#include <algorithm>

#include "reference/pathway.hpp"
#include "reference/plastic.hpp"

namespace ranvier::kernels::reference {
namespace {

struct Wiring {
  WiringCounts counts;
  std::vector<std::vector<Connection>> rows;  // for each source, by delay
  std::vector<u32> delays;                    // those in use
  std::vector<PermittedSources> permitted;
};

void wireProjections(const Plan& plan, Wiring& wiring) {
  const PlanView view = plan.view();
  std::set<u32> delays;
  wiring.rows.resize(plan.neuronCount);
  for (const ProjectionPlan& projection : plan.projections) {
    forEachUnit(plan, projection.pairs, plan.owned, [&](u64 unit) {
      view.forEachConnection(projection, unit, true, true, [&](const Connection& connection, bool raised) {
        if (!plan.owned.contains(connection.post)) return;
        wiring.rows[connection.pre].push_back(connection);
        delays.insert(connection.delay);
        ++wiring.counts.connections;
        if (raised) ++wiring.counts.raisedDelays;
      });
    });
  }
  for (auto& row : wiring.rows) std::ranges::sort(row, {}, &Connection::delay);
  wiring.delays.assign(delays.begin(), delays.end());
}

PermittedSources permittedSources(const Plan& plan, const PathwayPlan& pathway) {
  if (pathway.permitsAll()) return {};
  PermittedSources permitted(pathway.to.size());
  const WiringTables tables = plan.view().wiring;
  forEachUnit(plan, pathway.pairs, plan.owned, [&](u64 unit) {
    pathway.pairs.forEachPair(tables, unit, [&](u32 pre, u32 post) {
      if (plan.owned.contains(post)) permitted[post - pathway.to.begin].push_back(pre);
    });
  });
  for (auto& sources : permitted) std::ranges::sort(sources);
  return permitted;
}

bool anyNeuron(u32 /*neuron*/) { return true; }

class ReferenceTrial final : public Trial {
 public:
  ReferenceTrial(const Plan& plan, const Wiring& wiring, const TrialState& state, MemoryBudget& budget)
      : Trial(plan, state.trial),
        view_(plan.view()),
        wiring_(wiring),
        step_(state.step),
        synapticEvents_(state.synapticEvents),
        neurons_(state.neurons),
        plastic_(plan, state.plastic),
        spikes_(plan.history + static_cast<u32>(plan.stepsApart()), state, anyNeuron, budget) {
    for (std::size_t i = 0; i < plan.pathways.size(); ++i) {
      Pathway& pathway = pathways_.emplace_back(plan.pathways[i], wiring.permitted[i], budget);
      for (const Connection& connection : state.dynamic[i]) pathway.set(connection);
    }
  }

  void advance(const Batch& batch, BatchOutput& output) override {
    for (const Step end = step_ + batch.steps; step_ < end; ++step_) {
      gathered_.assign(plan_.neuronCount, {});
      deliver();
      drawPoisson();
      for (const InputEvent& event : std::ranges::equal_range(batch.events, step_, {}, &InputEvent::step)) apply(event);
      try {
        output.failure = fire();
        if (output.failure) return;
        for (Pathway& pathway : pathways_) pathway.learn(spikes_, step_);
        plastic_.learn(spikes_.at(step_), step_);
      } catch (const std::bad_alloc&) {
        output.failure = Failure{step_, Failure::Kind::kOutOfMemory};
        return;
      }
      record(batch, output);
    }
  }

  void hear(Step first, std::span<const SpikeEvent> spikes) override {
    spikes_.putAll(first, step_, spikes, anyNeuron);
  }

  Step step() const override { return step_; }
  u64 synapticEvents() const override { return synapticEvents_; }
  HostNeurons neurons() const override { return neurons_; }
  u64 countDynamic(u32 pathway) const override { return pathways_[pathway].count(); }

  std::vector<SpikeEvent> recentSpikes() const override {
    std::vector<SpikeEvent> spikes;
    for (Step step = step_ - plan_.history; step < step_; ++step) spikes_.append(step, spikes);
    return spikes;
  }

 protected:
  HostPlastic copyPlastic() const override { return plastic_.state(); }

  void appendDynamic(u32 pathway, Range sources, std::vector<Connection>& connections) const override {
    pathways_[pathway].append(sources, connections);
  }

 private:
  void give(u32 neuron, Effect effect, i64 weight, u32 count) {
    gathered_[neuron].add(effect, weight, count, view_.populationOf(neuron).channels);
  }

  void deliver() {
    const auto add = [&](u32 neuron, i64 weight) {
      give(neuron, Effect::kAddWeight, weight, 1);
      ++synapticEvents_;
    };
    for (const u32 delay : wiring_.delays) {
      for (const u32 pre : spikes_.at(step_ - delay)) {
        for (const Connection& c : std::ranges::equal_range(wiring_.rows[pre], delay, {}, &Connection::delay)) {
          add(c.post, c.weight);
        }
      }
    }
    for (const Pathway& pathway : pathways_) pathway.deliver(spikes_, step_, add);
    plastic_.deliver(spikes_, step_, add);
  }

  void drawPoisson() {
    for (const PoissonPlan& stimulus : plan_.poisson) {
      if (!stimulus.schedule.isOn(step_)) continue;
      for (u32 place = 0; place < stimulus.neuronCount; ++place) {
        give(plan_.drivenNeurons[stimulus.firstNeuron + place], stimulus.effect, view_.weightAt(stimulus, place),
             view_.sourceOf(stimulus, trial_, step_, place).eventsAt(place, step_));
      }
    }
  }

  void apply(const InputEvent& event) {
    if (event.kind == InputEvent::Kind::kSetCurrent) {
      std::fill_n(&neurons_.current[event.neuron], event.count, event.current);
    } else {
      give(event.neuron, static_cast<Effect>(event.kind), event.weight, 1);
    }
  }

  Outcome update(u32 neuron) {
    const NeuronView neurons = neurons_.view();
    const PopulationPlan& population = view_.populationOf(neuron);
    return withModel(population.model, [&]<class Model>(Model) {
      const NeuronStepper<Model> stepper(view_, population, trial_, neuron, neurons.current[neuron]);
      NeuronState state = neurons.load<Model>(neuron);
      const Outcome outcome = stepper.step(state, gathered_[neuron], step_);
      neurons.store<Model>(neuron, state);
      if (outcome == Outcome::kFired) ++neurons.spikeCounts[neuron];
      return outcome;
    });
  }

  std::optional<Failure> fire() {
    std::vector<u32> fired;
    for (u32 neuron = plan_.owned.begin; neuron < plan_.owned.end; ++neuron) {
      const Outcome outcome = update(neuron);
      if (outcome == Outcome::kBroken) return Failure{step_, Failure::Kind::kNotANumber, neuron};
      if (outcome == Outcome::kFired) fired.push_back(neuron);
    }
    spikes_.put(step_, fired);
    return std::nullopt;
  }

  void record(const Batch& batch, BatchOutput& output) {
    if (batch.recordSpikes) spikes_.append(step_, output.spikes);
    if (step_ % batch.probeInterval != 0) return;
    for (const Probe probe : plan_.probes) output.readings.push_back(readProbe(view_, neurons_.view(), probe));
  }

  PlanView view_;
  const Wiring& wiring_;
  Step step_;
  u64 synapticEvents_;
  HostNeurons neurons_;
  Plastic plastic_;
  SpikeRing spikes_;
  std::vector<Pathway> pathways_;
  std::vector<Gathered> gathered_;
};

class ReferenceCircuit final : public Circuit {
 public:
  ReferenceCircuit(const Plan& plan, MemoryBudget& budget) : plan_(plan), budget_(budget), wiring_(own_) {
    lease_ = Lease(budget, static_cast<u64>(needsOf(plan).connections));
    wireProjections(plan, own_);
    for (const PathwayPlan& pathway : plan.pathways) {
      own_.permitted.push_back(permittedSources(plan, pathway));
    }
  }

  ReferenceCircuit(const Plan& plan, const ReferenceCircuit& base)
      : plan_(plan), budget_(base.budget_), wiring_(base.wiring_) {}

  std::unique_ptr<Circuit> reuseFor(const Plan& plan) const override {
    return std::make_unique<ReferenceCircuit>(plan, *this);
  }

  WiringCounts counts() const override { return wiring_.counts; }

  std::unique_ptr<Trial> start(const TrialState& state) const override {
    return std::make_unique<ReferenceTrial>(plan_, wiring_, state, budget_);
  }

 private:
  const Plan& plan_;
  MemoryBudget& budget_;
  Lease lease_;
  Wiring own_;
  const Wiring& wiring_;
};

}  // namespace

// Growing vectors hold half as much again, on average.
MemoryNeeds needsOf(const Plan& plan) {
  return {1.5 * plan.ownedShare() * (plan.expectedConnections * sizeof(Connection) + plan.expectedPairs * sizeof(u32))};
}

std::unique_ptr<Circuit> build(const Plan& plan, MemoryBudget& budget) {
  return std::make_unique<ReferenceCircuit>(plan, budget);
}

}  // namespace ranvier::kernels::reference
