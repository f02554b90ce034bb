#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "network/lowering.hpp"
#include "network/values.hpp"

namespace ranvier {
namespace {

constexpr double kMostEventsInStep = 1e6;
constexpr u64 kBytesForEachNeuron = 12;  // its number, and perhaps a value

Schedule lowerSchedule(const Stimulus& stimulus, double dt, const Place& place) {
  Schedule schedule{.start = place.at("start").steps(stimulus.start, dt)};
  if (stimulus.stop != kInfinity) {
    schedule.length = place.at("stop").steps(stimulus.stop, dt) - schedule.start;
    place.at("stop").require(schedule.length > 0, "must be at least one step after start", stimulus.stop);
  }
  if (stimulus.repeat) {
    schedule.period = place.at("repeat").someSteps(*stimulus.repeat, dt);
    place.at("repeat").require(stimulus.stop == kInfinity || schedule.length <= schedule.period,
                               "must be at least the time from start to stop", *stimulus.repeat);
    schedule.length = std::min(schedule.length, schedule.period);
  }
  if (stimulus.cycles) {
    if (!stimulus.repeat) place.at("cycles").fail("cycles needs repeat");
    place.at("cycles").positive(static_cast<double>(*stimulus.cycles));
    const u64 cycles = std::min<u64>(*stimulus.cycles, kMostSteps / schedule.period);
    schedule.end = schedule.start + static_cast<Step>(cycles) * schedule.period;
  }
  return schedule;
}

// Has one call operator for each source of a stimulus.
class StimulusLowering {
 public:
  StimulusLowering(Lowering& lowering, u32 index)
      : lowering_(lowering),
        plan_(lowering.plan),
        stimulus_(lowering.network.stimuli[index]),
        index_(index),
        place_(stimulus_.origin, fmt::format("stimulus {}", index)),
        population_(lowering.blueprint.directory.population(stimulus_.to, place_.at("to"))),
        schedule_(lowerSchedule(stimulus_, plan_.dt, place_)),
        chosen_(lowering.blueprint.directory.indices(population_, stimulus_.neurons, place_.at("neurons"))),
        order_(chosen_.size()) {
    lowering.held.resize(lowering.held.bytes() + chosen_.size() * kBytesForEachNeuron);
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [&](u32 i) { return chosen_[i]; });
    for (const u32 i : order_) neurons_.push_back(plan_.populations[population_].neurons.begin + chosen_[i]);
  }

  Completion operator()(const Poisson& poisson) {
    const double mean = place_.at("rate").notNegative(poisson.rate) * plan_.dt / 1000;
    place_.at("rate").require(mean <= kMostEventsInStep, "must give at most a million events a step", poisson.rate);
    const bool rare = mean <= kRareEvents;
    const PoissonTable table(rare ? mean * kPoissonTile : mean);
    const auto firstBound = static_cast<u32>(plan_.poissonBounds.size());
    const auto boundCount = static_cast<u32>(table.bounds.size());
    const std::vector<double> weights = admitWeights(table.least + boundCount);
    plan_.poisson.push_back({.schedule = schedule_,
                             .key = {lowering_.network.seed, Purpose::kPoisson, index_},
                             .rare = rare,
                             .least = table.least,
                             .bounds = {firstBound, firstBound + boundCount},
                             .population = population_,
                             .neuronCount = static_cast<u32>(neurons_.size()),
                             .firstNeuron = plan_.drivenNeurons.size(),
                             .forces = weights.empty(),
                             .weightVaries = weights.size() > 1});
    plan_.poissonBounds.insert(plan_.poissonBounds.end(), table.bounds.begin(), table.bounds.end());
    plan_.drivenNeurons.insert(plan_.drivenNeurons.end(), neurons_.begin(), neurons_.end());
    return [&plan = plan_, weights, own = plan_.poisson.size() - 1] {
      plan.poisson[own].firstWeight = plan.drivenWeights.size();
      const double scale = plan.populations[plan.poisson[own].population].scale;
      for (const double weight : weights) plan.drivenWeights.push_back(quantise(weight, scale));
    };
  }

  Completion operator()(const SpikeTimes& spikes) {
    if (!spikes.neurons.empty() && spikes.neurons.size() != spikes.times.size()) {
      place_.fail("there must be as many neurons as times, or none");
    }
    std::vector<TimedStimulus::Event> events;
    for (std::size_t row = 0; row < spikes.times.size(); ++row) {
      if (const auto event = lowerEvent(spikes, row)) events.push_back(*event);
    }
    if (events.empty() && !spikes.times.empty()) {
      place_.fail("start, stop and neurons leave none of the listed events; times count from 0, not from start");
    }
    std::ranges::sort(events);
    std::size_t mostAtOnce = 0;
    for (std::size_t i = 0, first = 0; i < events.size(); ++i) {
      if (events[i] != events[first]) first = i;
      mostAtOnce = std::max(mostAtOnce, i + 1 - first);
    }
    const std::vector<double> weights = admitWeights(static_cast<double>(mostAtOnce));
    Blueprint& blueprint = lowering_.blueprint;
    blueprint.timed.push_back({schedule_, neurons_, {}, std::move(events)});
    return [&blueprint, weights, population = population_, own = blueprint.timed.size() - 1] {
      const double scale = blueprint.plan.populations[population].scale;
      for (const double weight : weights) blueprint.timed[own].weights.push_back(quantise(weight, scale));
    };
  }

  Completion operator()(const Current& current) {
    if (stimulus_.weight) place_.at("weight").fail("a current has no weight");
    // A current that is on from time t first moves a continuous neuron in the step that ends at t + dt.
    const bool lags = withModel(plan_.populations[population_].model,
                                []<class Model>(Model) { return Model::kContinuous && !Model::kTakesInputFirst; });
    Schedule schedule = schedule_;
    schedule.start += lags ? 1 : 0;
    schedule.end += lags ? 1 : 0;
    lowering_.blueprint.currents.push_back(
        {schedule, neurons_, valuesInOrder(current.amplitude, place_.at("current"))});
    return [] {};
  }

 private:
  std::vector<double> valuesInOrder(const Value& value, const Place& place) const {
    const RandomKey key{lowering_.network.seed, Purpose::kStimulusValue, index_};
    const std::vector<double> values = drawEach(value, key, 0, chosen_.size(), place);
    std::vector<double> ordered(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) ordered[i] = valueAt(values, order_[i]);
    return ordered;
  }

  std::vector<double> admitWeights(double mostEvents) {
    if (!stimulus_.weight) return {};
    const Place place = place_.at("weight");
    std::vector<double> weights = valuesInOrder(*stimulus_.weight, place);
    double heaviest = 0;
    for (const double weight : weights) {
      lowering_.scales.admit(population_, weight, place);
      heaviest = std::max(heaviest, std::fabs(weight));
    }
    lowering_.scales.addLoad(population_, std::max(mostEvents, 1.0) * heaviest, place);
    return weights;
  }

  // Nothing for an event that start, stop or the choice of neurons leave out.
  std::optional<TimedStimulus::Event> lowerEvent(const SpikeTimes& spikes, std::size_t row) const {
    const double time = spikes.times[row];
    const auto place = [&] { return place_.row(spikes.origin, spikes.origin.file.empty() ? "times" : "time", row); };
    const double steps = math::roundToSteps(time, plan_.dt);
    if (!(time >= 0 && steps < static_cast<double>(kMostSteps))) place().steps(time, plan_.dt);
    const Step offset = static_cast<Step>(steps) - schedule_.start;
    if (stimulus_.stop == kInfinity && offset >= schedule_.period) {
      place().fail(fmt::format("the time {} lies beyond the first repetition; raise repeat, or set stop", time));
    }
    const bool inWindow = offset >= 0 && offset < schedule_.length;
    if (spikes.neurons.empty()) return inWindow ? std::optional(TimedStimulus::Event{offset, kNoNeuron}) : std::nullopt;

    const Range all = plan_.populations[population_].neurons;
    if (spikes.neurons[row] >= all.size()) {
      place().fail(fmt::format("neuron {} lies outside the {} of the population", spikes.neurons[row], all.size()));
    }
    const auto found = std::ranges::equal_range(neurons_, all.begin + spikes.neurons[row]);
    if (!inWindow || found.empty()) return std::nullopt;
    return TimedStimulus::Event{offset, static_cast<u32>(found.begin() - neurons_.begin())};
  }

  Lowering& lowering_;
  Plan& plan_;
  const Stimulus& stimulus_;
  u32 index_;
  Place place_;
  u32 population_;
  Schedule schedule_;
  std::vector<u32> chosen_;   // indices, as the user listed them
  std::vector<u32> order_;    // that sorts them
  std::vector<u32> neurons_;  // ascending
};

}  // namespace

Completion lowerStimulus(Lowering& lowering, u32 index) {
  return std::visit(StimulusLowering(lowering, index), lowering.network.stimuli[index].source);
}

}  // namespace ranvier
