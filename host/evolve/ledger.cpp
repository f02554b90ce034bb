#include "evolve/ledger.hpp"

namespace ranvier {

static void fields(Archive& archive, Score& score) {
  archive(score.stream.hard, score.stream.noise, score.stream.letters, score.matches, score.misses, score.falseAlarms);
}

static void fields(Archive& archive, Generation& g) {
  archive(g.phase, g.attempt, g.interneurons, g.connections, g.letters, g.errors, g.cost, g.networkSteps);
  expect(g.phase <= Generation::Phase::kPrune);
}

namespace kernels::evolve {
static void fields(Archive& archive, Row& row) { archive(row.lanes); }
}  // namespace kernels::evolve

namespace recognisers {

static void fields(Archive& archive, Genome::Gene& gene) {
  archive(gene.from, gene.to, gene.weight, gene.delay, gene.spread, gene.share);
}

static void fields(Archive& archive, Genome& genome) { archive(genome.interneurons, genome.genes); }

static void fields(Archive& archive, RunState::Episode& episode) {
  archive(episode.letters, episode.noise, episode.population, episode.generation, episode.restart, episode.lastGain);
  archive(episode.smoothedCost, episode.record, episode.fewestErrors, episode.best);
}

static void fields(Archive& archive, RunState& run) {
  archive(run.number, run.next, run.aim, run.episode, run.rung, run.orders, run.stopped);
  archive(run.attempt, run.stage, run.stageFailures, run.genome, run.stageWinner, run.lessons);
  archive(run.best, run.bestMerit, run.beforeCuts, run.tried, run.failedCuts, run.foundAgain, run.errsInQuiet);
  archive(run.result.outcome, run.result.scores, run.result.networkSteps, run.result.history);
  expect(run.next <= RunState::Next::kNothing && run.aim <= RunState::Aim::kLast);
  expect(run.result.outcome <= EvolvedRun::Outcome::kInterrupted);
}

namespace {

using Status = RunEntry::Status;

void addConditions(Facts& facts, const Conditions& conditions) {
  const RecogniserNeuron& n = conditions.neuron;
  facts.add("the alphabet", conditions.alphabet);
  facts.add("dt", conditions.dt);
  facts.add("the signal", conditions.signal);
  facts.add("the silence", fmt::format("{} to {}", conditions.silence[0], conditions.silence[1]));
  facts.add("the noise", conditions.noise);
  facts.addDigest("the neuron", n.capacitance, n.gLeak, n.eLeak, n.vThreshold, n.slope, n.vPeak, n.vReset, n.a, n.b,
                  n.tauW, n.eExc, n.eInh, n.tauExc, n.tauInh);
}

Facts factsOf(const EvolveOptions& options) {
  Facts facts;
  facts.add("the pattern", fmt::to_string(fmt::join(options.patterns, ",")));
  facts.add("the number of runs", options.runs);
  facts.add("seed", options.seed);
  addConditions(facts, options.conditions);
  facts.add("the number of interneurons", options.interneurons);
  facts.add("the longest delay", options.longestDelay);
  facts.add("pruning", options.prune);
  facts.add("the most network-steps", options.mostSteps);
  if (!options.extend) return facts;
  std::string wiring;
  for (const auto& [from, to, weight, delay] : options.extend->connections) {
    wiring += fmt::format("{}\n{}\n{} {}\n", from, to, weight, delay);
  }
  facts.addDigest("the network to extend", options.extend->pattern, options.extend->conditions.alphabet,
                  options.extend->neurons, options.extend->output, wiring);
  return facts;
}

}  // namespace

Ledger::Ledger(const EvolveOptions& options, const std::deque<Search>& searches)
    : options_(options),
      searches_(searches),
      peers_(options.simulation.ranks),
      facts_(factsOf(options)),
      entries_(searches.size() * options.runs) {
  if (!resumes(options.checkpoint, peers_)) return;
  CheckpointReader reader(options.checkpoint.file, JobKind::kEvolution, facts_);
  reader.read([&](const RecordSource& source) {
    for (u32 index = 0; index < size(); ++index) take(source());
  });
  reader.expectEnd();
}

Bytes Ledger::recordOf(u32 index) const {
  const RunEntry& entry = entries_[index];
  return pack(index, entry.status, entry.state, entry.population);
}

void Ledger::take(Record record) {
  u32 index = 0;
  RunEntry entry;
  unpack(record, index, entry.status, entry.state, entry.population);
  expect(index < size() && entry.status <= Status::kDone && entry.state.stage < searchOf(index).stages());
  expect(entry.population.size() <= searchOf(index).rowsInSlot());
  entries_[index] = std::move(entry);
}

std::vector<u32> Ledger::deal(bool withWaiting) const {
  std::vector<u32> own;
  u32 dealt = 0;
  for (const Status status : {Status::kParked, Status::kWaiting}) {
    for (u32 index = 0; index < size() && (withWaiting || status == Status::kParked); ++index) {
      if (entries_[index].status == status && dealt++ % peers_.count() == peers_.rank()) own.push_back(index);
    }
  }
  return own;
}

void Ledger::share(std::span<const u32> own) {
  for (u32 rank = 0; peers_.count() > 1 && rank < peers_.count(); ++rank) {
    const auto tell = [&](const RecordSink& sink) {
      for (const u32 index : own) {
        if (entries_[index].status != Status::kWaiting) sink(recordOf(index));
      }
    };
    peers_.relay(rank, tell, [&](Record record) { take(record); });
  }
}

bool Ledger::finished() const { return std::ranges::count(entries_, Status::kDone, &RunEntry::status) == size(); }

EvolveProgress Ledger::progress() const {
  EvolveProgress progress;
  progress.runs = size();
  for (const RunEntry& entry : entries_) {
    progress.networkSteps += entry.state.result.networkSteps;
    if (entry.status != Status::kDone) continue;
    ++progress.finished;
    if (entry.state.result.outcome == EvolvedRun::Outcome::kPerfect) ++progress.perfect;
  }
  return progress;
}

void Ledger::writeCheckpoint() const {
  if (options_.checkpoint.file.empty()) return;
  ranvier::writeCheckpoint(options_.checkpoint.file, JobKind::kEvolution, facts_, peers_, [&](const RecordSink& sink) {
    for (u32 index = 0; index < size(); ++index) sink(recordOf(index));
  });
}

}  // namespace recognisers
}  // namespace ranvier
