// A simulation's checkpoint: the trial's state, what was fed to it, and what waits to be taken.
#include "checkpoint/checkpoint_file.hpp"
#include "simulation/implementation.hpp"
#include "simulation/state_records.hpp"

namespace ranvier {

static void fields(Archive& archive, Spike& spike) { archive(spike.time, spike.population, spike.neuron); }

namespace {

using namespace kernels;
using Implementation = Simulation::Implementation;

struct SavedSample {
  Spike where;
  u8 reading;
  double value;

  friend void fields(Archive& archive, SavedSample& sample) { archive(sample.where, sample.reading, sample.value); }
};

std::vector<SavedSample> savedSamples(const Implementation& self) {
  std::vector<SavedSample> saved;
  saved.reserve(self.samples.size());
  for (const Sample& sample : self.samples) {
    const auto readings = readingsOf(self.plan.populations[sample.population]);
    saved.push_back({{sample.time, sample.population, sample.neuron},
                     static_cast<u8>(std::ranges::find(readings, sample.variable) - readings.begin()),
                     sample.value});
  }
  return saved;
}

}  // namespace

void Implementation::save(const Simulation& simulation, const RecordSink& sink) {
  const Implementation& self = *simulation.implementation_;
  self.requireSound();
  saveState(self.engine, self.trial, sink);
  sink(self.inputs.save());
  sink(pack(self.engine.learns, self.recordedCounts, self.spikesTakenAt, self.spikes, savedSamples(self)));
}

void Implementation::restore(Simulation& simulation, const RecordSource& source, const std::function<void()>& finish) {
  Implementation& self = *simulation.implementation_;
  const TrialState state = restoreState(self.built, source);
  const Record fedRecord = source();
  const Bytes fed(fedRecord.begin(), fedRecord.end());
  InputScheduler(self.blueprint, 0).restore(fed, 0);  // so that the real one cannot fail
  bool learns = true;
  double takenAt = 0;
  std::vector<u64> counts;
  std::vector<Spike> spikes;
  std::vector<SavedSample> saved;
  unpack(source(), learns, counts, takenAt, spikes, saved);

  const std::vector<PopulationPlan>& populations = self.plan.populations;
  const auto expectPast = [&](const Spike& spike) {
    expect(spike.population < populations.size() && spike.neuron < populations[spike.population].neurons.size());
    expect(spike.time >= 0 && spike.time < self.clock.ms(state.step));
  };
  expect(counts.size() == populations.size());
  std::ranges::for_each(spikes, expectPast);
  std::vector<Sample> samples;
  for (const auto& [where, reading, value] : saved) {
    expectPast(where);
    const auto readings = readingsOf(populations[where.population]);
    expect(reading < readings.size());
    samples.push_back({where.time, where.population, where.neuron, readings[reading], value});
  }
  if (finish) finish();

  self.engine.replace(state, learns);
  self.inputs.restore(fed, state.trial);
  self.recordedCounts = std::move(counts);
  self.spikesTakenAt = takenAt;
  self.spikes = std::move(spikes);
  self.samples = std::move(samples);
  self.failure_ = nullptr;
  self.trial.forgetFailure();
}

void Simulation::save(const std::filesystem::path& file) const {
  writeCheckpoint(file, JobKind::kSimulation, implementation_->blueprint.facts, implementation_->built.ranks,
                  [&](const RecordSink& sink) { Implementation::save(*this, sink); });
}

void Simulation::restore(const std::filesystem::path& file) {
  Peers(implementation_->built.ranks).together([&] {
    CheckpointReader reader(file, JobKind::kSimulation, implementation_->blueprint.facts);
    reader.read(
        [&](const RecordSource& source) { Implementation::restore(*this, source, [&] { reader.expectEnd(); }); });
  });
}

}  // namespace ranvier
