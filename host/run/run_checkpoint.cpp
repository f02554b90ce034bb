#include "run/run_checkpoint.hpp"

#include "network/network_facts.hpp"
#include "run/lanes.hpp"
#include "run/summary.hpp"
#include "simulation/implementation.hpp"

namespace ranvier {

static void fields(Archive& archive, RunPosition& position) {
  archive(position.setting, position.trialsDone, position.steps, position.reached);
}

namespace {

Facts factsOfRun(const Sweep& sweep, const Network& first) {
  Facts facts = factsOf(first);
  const Recording& record = first.record;
  facts.add("the recording of connections", record.connections);
  facts.add("the recording of weights", record.weights);
  facts.add("weight_interval", record.weightInterval);
  facts.add("the recording of rates", record.rates);
  facts.add("the recording in SONATA's format", record.sonata);
  facts.add("the number of trials", first.experiment.trials);
  facts.add("the first trial", first.experiment.firstTrial);
  facts.addDigest("the sweep", sweep.keys, sweep.settings);
  return facts;
}

Bytes copyOf(Record record) { return {record.begin(), record.end()}; }

}  // namespace

RunCheckpoint::RunCheckpoint(const Sweep& sweep, const Network& first, const RunOptions& options, ResultFolder& folder)
    : sweep_(sweep), first_(first), folder_(folder) {
  if (!options.checkpoint.resume) return;
  const CheckpointOptions own = folder.checkpoints();
  if (!ranvier::resumes(own, options.simulation.ranks)) return;
  reader_ = std::make_unique<CheckpointReader>(own.file, JobKind::kRun, facts());
  reader_->read([&](const RecordSource& source) {
    unpack(source(), position_, settingFacts_);
    expect(position_.setting < sweep.settings.size());
    tables_ = copyOf(source());
    results_ = copyOf(source());
  });
  exists_ = true;
}

const Facts& RunCheckpoint::facts() { return facts_ ? *facts_ : facts_.emplace(factsOfRun(sweep_, first_)); }

void RunCheckpoint::checkSetting(const Network& network) const {
  if (position_.setting > 0) {
    const std::string changes = factsOf(network).changesSince(settingFacts_);
    if (!changes.empty()) reader_->refuse("is the checkpoint of a different model: " + changes);
  }
  reader_->read([&](const RecordSource& /*source*/) { expect(position_.trialsDone < trialsOf(network)); });
  const Clock clock(network.dt);
  const std::int64_t steps = stepsOf(network, durationOf(network));
  if (steps < position_.reached) {
    reader_->refuse(
        fmt::format("is at {} ms, beyond the duration of {}", clock.ms(position_.reached), clock.ms(steps)));
  }
  if (steps != position_.steps && position_.setting + position_.trialsDone > 0) {
    reader_->refuse(fmt::format("is past the first trial, so its duration of {} ms cannot become {}",
                                clock.ms(position_.steps), clock.ms(steps)));
  }
}

void RunCheckpoint::restore(Simulation& trial, RunTables& tables, Peers peers) {
  peers.together([&] {
    reader_->read([&](const RecordSource& source) {
      Simulation::Implementation::restore(trial, source, [&] {
        reader_->expectEnd();
        Simulation::Implementation::dropTrial(trial);
      });
    });
  });
  reader_->read([&](const RecordSource& /*source*/) { tables.restore(tables_); });
}

void RunCheckpoint::restore(RunResults& results, const Simulation& trial) {
  reader_->read([&](const RecordSource& /*source*/) { results.restore(results_, trial); });
  reader_.reset();
}

void RunCheckpoint::write(const RunPosition& position, const Simulation& trial, RunTables& tables, RunResults& results,
                          Peers writers) {
  writers.together([&] { folder_.makeDraftsLasting(); });
  writeCheckpoint(folder_.checkpoints().file, JobKind::kRun, facts(), writers, [&](const RecordSink& sink) {
    sink(pack(position, position.setting > 0 ? Simulation::Implementation::factsOf(trial) : Facts()));
    sink(tables.save());
    sink(results.save());
    Simulation::Implementation::save(trial, sink);
  });
  folder_.keepForResuming();
  exists_ = true;
}

}  // namespace ranvier
