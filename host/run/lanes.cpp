#include "run/lanes.hpp"

#include "cpu/threads.hpp"
#include "run/summary.hpp"
#include "simulation/device_choice.hpp"
#include "simulation/implementation.hpp"

namespace ranvier {
namespace {

using kernels::Step;
using kernels::u32;
using kernels::u64;

// Trials apart never wait for one another, but each has a state of its own, which learning makes large. What is due in
// the middle of a trial must not be run past.
bool gainsFromTrialsApart(const Network& network, const RunOptions& options, u32 workers) {
  constexpr u64 kFewNeurons = 4096;
  u64 neurons = 0;
  for (const Population& population : network.populations) {
    neurons += std::max<u64>(population.size, population.names.size());
  }
  const bool learns = !network.pathways.empty() || std::ranges::any_of(network.projections, [](const Projection& p) {
    return p.stdp || p.shortTerm;
  });
  const double every = options.checkpoint.every;
  const bool pauses = network.record.weightInterval || (every > 0 && every < durationOf(network));
  return !pauses && trialsOf(network) > 1 && (neurons <= kFewNeurons || (!learns && trialsOf(network) >= workers));
}

}  // namespace

Step stepsOf(const Network& network, double ms) {
  return static_cast<Step>(std::min(kernels::math::roundToSteps(ms, network.dt), 0x1p61));
}

u32 trialsOf(const Network& network) { return network.experiment.trials.value_or(1); }

bool spreadsTrials(const Network& network, const RunOptions& options) {
  const Peers peers(options.simulation.ranks);
  if (peers.count() == 1 || !gainsFromTrialsApart(network, options, peers.count())) return false;
  SimulationOptions alone = options.simulation;
  alone.ranks = aloneOnSameSeat(alone.ranks);
  const MemoryEstimate whole = peers.makeTogether([&] { return estimateMemory(network, alone); });
  return !peers.any(whole.connections + 2 * whole.state > whole.limit);
}

void Lane::runUntil(const Network& network, Step end, const std::function<bool()>& proceed) {
  try {
    const Step left = end - stepsOf(network, simulation.time());
    if (failure.empty() && left > 0) simulation.run(Clock(network.dt).ms(left), proceed);
  } catch (const SimulationError& error) {
    failure = error.what();
  }
}

Lanes::Lanes(const RunOptions& options, Peers spread)
    : options_(options), simulation_(options.simulation), spread_(spread) {
  if (spread.count() > 1) simulation_.ranks = aloneOnSameSeat(simulation_.ranks);
}

void Lanes::build(const Network& network) {
  network_ = &network;
  const u32 threads = hostThreads(simulation_);
  const bool apart = Peers(simulation_.ranks).count() == 1 && gainsFromTrialsApart(network, options_, threads);
  const u32 wanted = apart ? std::min(threads, kernels::divideRoundingUp(trialsOf(network), spread_.count())) : 1;
  SimulationOptions options = simulation_;
  if (wanted > 1) options.threads = 1;
  const std::unique_ptr<Lane> earlier = lanes_.empty() ? nullptr : std::move(lanes_[0]);
  lanes_.clear();
  spread_.together([&] {
    lanes_.push_back(std::make_unique<Lane>(earlier ? Simulation(network, options, std::move(earlier->simulation))
                                                    : Simulation(network, options)));
  });
  firstIsFresh_ = true;
  onThisRank_ = spread_.least(first().simulation.device() == Device::kCpu ? wanted : 1);
}

double Lanes::runAhead(u32 firstTrial, u32 count, const std::function<bool(const Lane*)>& proceed) {
  constexpr std::size_t kMostWaiting = 1 << 22;
  firstTrial_ = firstTrial;
  stride_ = kernels::divideRoundingUp(count, spread_.count());
  const u32 before = std::min(count, spread_.rank() * stride_);
  const u32 own = std::min(stride_, count - before);
  const bool keepsFirst = std::exchange(firstIsFresh_, false) && firstTrial + before == network_->experiment.firstTrial;
  const u32 existing = static_cast<u32>(lanes_.size());
  for (u32 i = existing; i < own; ++i) {
    lanes_.push_back(std::make_unique<Lane>(first().simulation.trial(firstTrial + before + i)));
  }
  const Step end = stepsOf(*network_, durationOf(*network_));
  kernels::cpu::forEachTask(own, own, [&](u64 i, u32 thread) {
    Lane& lane = *lanes_[i];
    if (i < existing && !(i == 0 && keepsFirst)) lane.simulation.restart(firstTrial + before + static_cast<u32>(i));
    lane.failure.clear();
    lane.secondsAhead = 0;
    if (count == 1) return;
    lane.runUntil(*network_, end,
                  [&] { return proceed(thread == 0 ? &lane : nullptr) && lane.simulation.waiting() < kMostWaiting; });
    lane.secondsAhead = lane.simulation.statistics().runSeconds;
  });
  double slowest = 0;
  for (u32 i = 0; i < own; ++i) slowest = std::max(slowest, lanes_[i]->secondsAhead);
  return -spread_.least(-slowest);
}

// Another rank's trial comes as a checkpoint. One that failed has none, so the first rank runs it again.
Lane* Lanes::collect(u32 index) {
  const u32 owner = index / stride_;
  if (owner == 0) return spread_.isFirst() ? lanes_[index].get() : nullptr;
  std::vector<Bytes> records;
  spread_.relay(
      owner,
      [&](const RecordSink& sink) {
        const Lane& lane = *lanes_[index % stride_];
        if (lane.failure.empty()) Simulation::Implementation::save(lane.simulation, sink);
      },
      [&](Record record) {
        if (spread_.isFirst()) records.emplace_back(record.begin(), record.end());
      });
  if (!spread_.isFirst()) return nullptr;
  Lane& lane = first();
  lane.simulation.restart(firstTrial_ + index);
  lane.secondsAhead = 0;
  auto next = records.begin();
  using Whole = Simulation::Implementation;
  if (!records.empty()) {
    Whole::restore(lane.simulation, [&] { return Record(*next++); }, [&] { Whole::dropTrial(lane.simulation); });
  }
  return &lane;
}

}  // namespace ranvier
