#include "simulation/shared_trial.hpp"

namespace ranvier {

using namespace kernels;

void SharedTrial::advance(const Batch& batch, BatchOutput& output) {
  if (sharers_.count() == 1) return engine_.trial->advance(batch, output);
  const Step first = step();
  own_.failure.reset();
  std::span<const InputEvent> events = batch.events;
  while (step() < first + batch.steps && !output.failure) {
    const Step end = std::min(step() + engine_.built->stepsApart, first + batch.steps);
    const auto later = std::ranges::lower_bound(events, end, {}, &InputEvent::step);
    runRound({end - step(), {events.begin(), later}, true, batch.probeInterval}, batch.recordSpikes, output);
    events = {later, events.end()};
  }
  if (!output.failure && sharers_.any(own_.failure.has_value())) runRound({}, false, output);
  output.readings.resize(Batch::samplesBetween(first, step(), batch.probeInterval) * plan_.probes.size());
  if (!output.readings.empty()) joinReadings(output.readings);
}

// A rank that fails sends a spike of no neuron, so that a round needs one exchange alone.
void SharedTrial::runRound(const Batch& round, bool recordSpikes, BatchOutput& output) {
  const Step first = step();
  own_.spikes.clear();
  own_.readings.clear();
  if (!own_.failure && round.steps > 0) engine_.trial->advance(round, own_);
  output.readings.insert(output.readings.end(), own_.readings.begin(), own_.readings.end());
  if (own_.failure) own_.spikes.push_back({own_.failure->step, kNoNeuron});
  std::vector<SpikeEvent> all = sharers_.joined<SpikeEvent>(own_.spikes);
  if (round.steps > 1) std::ranges::sort(all);
  if (std::ranges::count(all, kNoNeuron, &SpikeEvent::neuron) > 0) {
    const Failure failure = sharers_.least(own_.failure.value_or(Failure{kMostSteps}));
    std::erase_if(all, [&](SpikeEvent spike) { return spike.step >= failure.step; });
    output.failure = failure;
    failedAt_ = failure.step;
  } else {
    try {
      engine_.trial->hear(first, all);
    } catch (const std::bad_alloc&) {
      own_.failure = Failure{step(), Failure::Kind::kOutOfMemory};  // which the next round tells the others
    }
  }
  if (recordSpikes) output.spikes.insert(output.spikes.end(), all.begin(), all.end());
}

// Probes are in the order of their neurons, and so of the ranks.
void SharedTrial::joinReadings(std::vector<double>& readings) const {
  const u64 probes = plan_.probes.size();
  const u64 samples = readings.size() / probes;
  std::vector<double> own;  // by probe and sample
  for (u64 probe = 0; probe < probes; ++probe) {
    if (!plan_.owned.contains(plan_.probes[probe].neuron)) continue;
    for (u64 sample = 0; sample < samples; ++sample) own.push_back(readings[sample * probes + probe]);
  }
  const std::vector<double> all = sharers_.joined<double>(own);
  for (u64 i = 0; i < all.size(); ++i) readings[i % samples * probes + i / samples] = all[i];
}

void SharedTrial::forEachDynamic(u32 pathway, u64 pieceSize,
                                 const std::function<void(std::span<const Connection>)>& visit) const {
  const Range sources = plan_.pathways[pathway].from;
  const auto width = static_cast<u32>(divideRoundingUp<u64>(sources.size(), countDynamic(pathway) / pieceSize + 1));
  for (u32 first = sources.begin; first < sources.end; first += width) {
    std::vector<Connection> piece = engine_.trial->dynamic(pathway, sources.overlap({first, first + width}));
    if (sharers_.count() > 1) {
      piece = sharers_.joined<Connection>(piece);
      std::ranges::stable_sort(piece, {}, &Connection::pre);
    }
    visit(piece);
  }
}

}  // namespace ranvier
