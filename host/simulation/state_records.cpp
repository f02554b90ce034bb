#include "simulation/state_records.hpp"

#include <cmath>

namespace ranvier {
namespace kernels {

static void fields(Archive& archive, Range& range) { archive(range.begin, range.end); }
static void fields(Archive& archive, SpikeEvent& spike) { archive(spike.step, spike.neuron); }
static void fields(Archive& archive, Connection& c) { archive(c.pre, c.post, c.delay, c.weight); }
static void fields(Archive& archive, TargetState& state) { archive(state.trace, state.anchor); }

static void fields(Archive& archive, RowState& row) {
  archive(row.trace, row.anchor, row.shortTerm.used, row.shortTerm.resources, row.shortTerm.lastArrival);
}

}  // namespace kernels

namespace {

using namespace kernels;

enum class Tag : u8 { kEnd, kNeurons, kSpikes, kDynamic, kRows, kTargets };

constexpr u32 kItemsInRecord = 1 << 18;

struct NeuronPiece {
  Range range;
  HostNeurons neurons;

  friend void fields(Archive& archive, NeuronPiece& piece) {
    archive(piece.range);
    piece.neurons.visit(piece.neurons, [&](auto& array, auto& /*same*/) { archive(array); });
  }
};

// The synapses of one source and delay that a rank had. Without STDP they never change, and are left out.
struct SavedRow {
  u32 source = 0;
  u32 delay = 0;
  RowState state;
  std::vector<u32> targets;
  std::vector<float> weights;
  std::vector<float> changes;

  friend void fields(Archive& archive, SavedRow& row) {
    archive(row.source, row.delay, row.state, row.targets, row.weights, row.changes);
  }
};

// Copies some neurons between arrays whose rows hold the neurons of `toRange` and of `fromRange`.
void copyNeurons(HostNeurons& to, Range toRange, const HostNeurons& from, Range fromRange, Range copied) {
  to.visit(from, [&](auto& toArray, const auto& fromArray) {
    const u64 rows = fromArray.size() / fromRange.size();
    if (toArray.empty()) toArray.resize(rows * toRange.size());
    expect(fromArray.size() == rows * fromRange.size() && toArray.size() == rows * toRange.size());
    for (u64 row = 0; row < rows && !copied.empty(); ++row) {
      std::copy_n(&fromArray[row * fromRange.size() + (copied.begin - fromRange.begin)], copied.size(),
                  &toArray[row * toRange.size() + (copied.begin - toRange.begin)]);
    }
  });
}

void savePlastic(const Plan& plan, const PlasticPlan& own, const HostPlastic& state, const RecordSink& sink) {
  const u32 population = plan.populationIndex[own.to.begin];
  std::vector<SavedRow> rows;
  u64 items = 0;
  for (u64 row = own.firstRow; row < own.endRow; ++row) {
    const PlasticRow& place = plan.plasticRows[row];
    const auto copy = [&](const auto& all, bool wanted) {
      using Item = std::remove_cvref_t<decltype(all[0])>;
      return wanted ? std::vector<Item>(&all[place.first], all.data() + plan.plasticRows[row + 1].first)
                    : std::vector<Item>();
    };
    rows.push_back({place.source, place.delay, state.rows[row], copy(plan.plasticTargets, own.learns),
                    copy(state.weights, own.learns), copy(state.changes, own.stdp.deferred)});
    items += rows.back().targets.size() + 1;
    if (items < kItemsInRecord && row + 1 < own.endRow) continue;
    sink(pack(Tag::kRows, own.projection, population, rows));
    rows.clear();
    items = 0;
  }
  if (!own.learns) return;
  sink(pack(Tag::kTargets, own.projection, population, own.to.begin,
            std::span(state.targets).subspan(own.firstTarget, own.to.size())));
}

void saveOwned(const Plan& plan, const Trial& trial, const RecordSink& sink) {
  const HostNeurons neurons = trial.neurons();
  for (u32 first = plan.owned.begin; first < plan.owned.end; first += kItemsInRecord) {
    NeuronPiece piece{plan.owned.overlap({first, first + kItemsInRecord}), {}};
    copyNeurons(piece.neurons, piece.range, neurons, {0, plan.neuronCount}, piece.range);
    sink(pack(Tag::kNeurons, piece));
  }
  const HostPlastic plastic = trial.plastic();
  for (const PlasticPlan& own : plan.plastic) savePlastic(plan, own, plastic, sink);
}

class Restorer {
 public:
  Restorer(const BuiltNetwork& built, Record header) : plan_(built.blueprint->plan), state_(built.blueprint->initial) {
    unpack(header, state_.trial, state_.step, state_.synapticEvents);
    expect(state_.trial < kMostTrials && state_.step >= 0 && state_.step <= kMostSteps);
    if (!built.sharers().isFirst()) state_.synapticEvents = 0;
    for (std::vector<Connection>& connections : state_.dynamic) connections.clear();
  }

  // False at the end.
  bool take(Record record) {
    const auto tag = static_cast<Tag>(record.front());
    const Record body = record.subspan(1);
    switch (tag) {
      case Tag::kEnd: return false;
      case Tag::kNeurons: takeNeurons(body); break;
      case Tag::kSpikes: takeSpikes(body); break;
      case Tag::kDynamic: takeDynamic(body); break;
      case Tag::kRows: takeRows(body); break;
      case Tag::kTargets: takeTargets(body); break;
      default: throw Malformed();
    }
    return true;
  }

  TrialState finish() {
    u64 learning = 0;
    for (const PlasticPlan& own : plan_.plastic) {
      if (own.learns) learning += plan_.plasticRows[own.endRow].first - plan_.plasticRows[own.firstRow].first;
    }
    expect(neuronsTaken_ == plan_.neuronCount && synapsesTaken_ == learning);
    return std::move(state_);
  }

 private:
  void takeNeurons(Record body) {
    NeuronPiece piece;
    unpack(body, piece);
    const Range range = piece.range;
    expect(range.begin == neuronsTaken_ && range.begin < range.end && range.end <= plan_.neuronCount);
    neuronsTaken_ = range.end;
    expect(piece.neurons.variables.size() == static_cast<u64>(plan_.variables) * range.size());
    copyNeurons(state_.neurons, {0, plan_.neuronCount}, piece.neurons, range, range.overlap(plan_.owned));
  }

  // They come from the rank with the longest memory, and so may reach further back than this one's.
  void takeSpikes(Record body) {
    std::vector<SpikeEvent> spikes;
    unpack(body, spikes);
    std::vector<SpikeEvent>& kept = state_.recentSpikes;
    for (const SpikeEvent spike : spikes) {
      expect(spike.neuron < plan_.neuronCount && spike.step >= 0 && spike.step < state_.step);
      expect(kept.empty() || kept.back() < spike);
      if (spike.step >= state_.step - plan_.history) kept.push_back(spike);
    }
  }

  void takeDynamic(Record body) {
    u32 index = 0;
    std::vector<Connection> connections;
    unpack(body, index, connections);
    expect(index < plan_.pathways.size());
    const PathwayPlan& pathway = plan_.pathways[index];
    std::vector<Connection>& kept = state_.dynamic[index];
    for (const Connection& c : connections) {
      expect(pathway.from.contains(c.pre) && pathway.to.contains(c.post) && c.delay >= 1 && c.delay <= pathway.horizon);
      expect(c.weight > 0 && c.weight <= pathway.heaviest && (kept.empty() || identityOf(kept.back()) < identityOf(c)));
      if (plan_.owned.contains(c.post)) kept.push_back(c);
    }
  }

  bool isTrace(const PlasticPlan& own, float trace, i32 anchor) const {
    return trace >= 0 && trace < 1e15F && anchor >= 0 && anchor <= own.timeOf(state_.step);
  }

  void takeRows(Record body) {
    u32 projection = 0;
    u32 population = 0;
    std::vector<SavedRow> rows;
    unpack(body, projection, population, rows);
    const PlasticPlan* const own = findPlastic(plan_, projection, population);
    if (own == nullptr) return;
    const PlasticView view(plan_.view().plastic, *own, state_.plastic.view());
    const auto isShare = [](double value) { return value >= -1e-9 && value <= 1 + 1e-9; };
    for (const SavedRow& saved : rows) {
      const u64 row = view.findRow(saved.source, saved.delay);
      if (row == PlasticView::kNoRow) continue;
      const ShortTermRule::State& shortTerm = saved.state.shortTerm;
      expect(isTrace(*own, saved.state.trace, saved.state.anchor));
      expect(isShare(shortTerm.used) && isShare(shortTerm.resources));
      expect(shortTerm.lastArrival >= 0 && shortTerm.lastArrival <= state_.step);
      state_.plastic.rows[row] = saved.state;
      if (own->learns) takeSynapses(*own, row, saved);
    }
  }

  // Both rows go by target, and each has all synapses into the targets that both ranks own.
  void takeSynapses(const PlasticPlan& own, u64 row, const SavedRow& saved) {
    const u64 count = saved.targets.size();
    expect(count > 0 && saved.weights.size() == count && saved.changes.size() == (own.stdp.deferred ? count : 0));
    const u32* const targets = plan_.plasticTargets.data();
    const u32* const end = targets + plan_.plasticRows[row + 1].first;
    const u32* target = std::lower_bound(targets + plan_.plasticRows[row].first, end, saved.targets.front());
    for (u64 i = 0; i < count; ++i) {
      if (!own.to.contains(saved.targets[i])) continue;
      expect(target != end && *target == saved.targets[i]);
      expect(saved.weights[i] >= own.stdp.leastWeight && saved.weights[i] <= own.stdp.mostWeight);
      expect(!own.stdp.deferred || std::isfinite(saved.changes[i]));
      const auto synapse = static_cast<u64>(target++ - targets);
      state_.plastic.weights[synapse] = saved.weights[i];
      if (own.stdp.deferred) state_.plastic.changes[synapse] = saved.changes[i];
      ++synapsesTaken_;
    }
  }

  void takeTargets(Record body) {
    u32 projection = 0;
    u32 population = 0;
    u32 neuron = 0;
    std::vector<TargetState> targets;
    unpack(body, projection, population, neuron, targets);
    const PlasticPlan* const own = findPlastic(plan_, projection, population);
    for (u64 i = 0; own != nullptr && i < targets.size(); ++i, ++neuron) {
      expect(isTrace(*own, targets[i].trace, targets[i].anchor));
      if (own->to.contains(neuron)) state_.plastic.targets[own->firstTarget + (neuron - own->to.begin)] = targets[i];
    }
  }

  const Plan& plan_;
  TrialState state_;
  u32 neuronsTaken_ = 0;
  u64 synapsesTaken_ = 0;
};

}  // namespace

void saveState(const Engine& engine, const SharedTrial& trial, const RecordSink& sink) {
  const Plan& plan = engine.built->blueprint->plan;
  const Peers sharers = engine.built->sharers();
  sink(pack(engine.trialNumber, trial.step(), trial.synapticEvents()));
  for (u32 rank = 0; rank < sharers.count(); ++rank) {
    sharers.relay(rank, [&](const RecordSink& own) { saveOwned(plan, *engine.trial, own); }, sink);
  }
  const std::vector<u32> histories = sharers.fromEach(plan.history);
  sharers.relay(
      static_cast<u32>(std::ranges::max_element(histories) - histories.begin()),
      [&](const RecordSink& own) { own(pack(Tag::kSpikes, engine.trial->recentSpikes())); }, sink);
  for (u32 pathway = 0; pathway < plan.pathways.size(); ++pathway) {
    trial.forEachDynamic(pathway, kItemsInRecord,
                         [&](std::span<const Connection> piece) { sink(pack(Tag::kDynamic, pathway, piece)); });
  }
  sink(pack(Tag::kEnd));
}

TrialState restoreState(const BuiltNetwork& built, const RecordSource& source) {
  Restorer restorer(built, source());
  while (restorer.take(source())) {
  }
  return restorer.finish();
}

}  // namespace ranvier
