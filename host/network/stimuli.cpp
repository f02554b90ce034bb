#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "network/cells.hpp"
#include "network/lowering.hpp"
#include "network/values.hpp"

namespace ranvier {
namespace {

constexpr double kMostEventsInStep = 1e6;
constexpr u64 kBytesForEachChosen = 12;  // its number, and perhaps a value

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
  // For the population at `member` in the stimulus's list.
  StimulusLowering(Lowering& lowering, u32 index, std::size_t member)
      : lowering_(lowering),
        plan_(lowering.plan),
        stimulus_(lowering.stimulus(index)),
        index_(index),
        member_(member),
        place_(stimulus_.origin,
               index < lowering.network.stimuli.size() ? fmt::format("stimulus {}", index) : "the experiment"),
        population_(lowering.blueprint.directory.population(stimulus_.to.names[member], place_.at("to"))),
        schedule_(lowerSchedule(stimulus_, plan_.dt, place_)),
        chosen_(chooseNeurons(lowering.network, lowering.blueprint.directory, population_, stimulus_.neurons,
                              place_.at("neurons"))),
        order_(chosen_.size()) {
    lowering.held.resize(lowering.held.bytes() + chosen_.size() * kBytesForEachChosen);
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [&](u32 i) { return chosen_[i]; });
    for (const u32 i : order_) neurons_.push_back(plan_.populations[population_].neurons.begin + chosen_[i]);
  }

  Completion operator()(const Poisson& poisson) {
    const Place place = place_.at("rate");
    const Course rates = courseOf(poisson.rate, place, 1);
    const bool rateVaries = rates.offsets.empty() && rates.values.size() > 1;
    const auto firstLevel = static_cast<u32>(plan_.poissonLevels.size());
    std::map<double, PoissonLevel> known;
    u32 mostEvents = 0;
    for (std::size_t i = 0; i < rates.values.size(); ++i) {
      const auto [level, isNew] = known.try_emplace(place.notNegative(rates.values[i]));
      if (isNew) level->second = addLevel(rates.values[i], rateVaries, place);
      plan_.poissonLevels.emplace_back(level->second).offset = rates.offsets.empty() ? 0 : rates.offsets[i];
      mostEvents = std::max(mostEvents, level->second.least + level->second.bounds.size());
    }
    const Weights weights = admitWeights(mostEvents);
    plan_.poisson.push_back({.schedule = schedule_,
                             .key = keyFor(Purpose::kPoisson),
                             .levels = {firstLevel, static_cast<u32>(plan_.poissonLevels.size())},
                             .rateVaries = rateVaries,
                             .population = population_,
                             .neuronCount = static_cast<u32>(neurons_.size()),
                             .firstNeuron = plan_.drivenNeurons.size(),
                             .effect = weights.effect,
                             .weightVaries = weights.values.size() > 1});
    plan_.drivenNeurons.insert(plan_.drivenNeurons.end(), neurons_.begin(), neurons_.end());
    return [&plan = plan_, weights, own = plan_.poisson.size() - 1] {
      plan.poisson[own].firstWeight = plan.drivenWeights.size();
      weights.appendTo(plan.drivenWeights, plan.populations[plan.poisson[own].population]);
    };
  }

  Completion operator()(const Pick& pick) {
    TimedStimulus::Picks picks{pick.count, 0, 0, {lowering_.network.seed, Purpose::kPick, index_}};
    const Directory& directory = lowering_.blueprint.directory;
    for (std::size_t i = 0; i < stimulus_.to.names.size(); ++i) {
      if (i == member_) picks.first = picks.among;
      picks.among += i == member_
                         ? static_cast<u32>(neurons_.size())
                         : directory.neuronsOf(directory.population(stimulus_.to.names[i], place_.at("to"))).size();
    }
    place_.at("pick").require(pick.count >= 1 && pick.count <= picks.among, "must be from 1 to the number of neurons",
                              pick.count);
    return addTimed({}, picks, 1);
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
    return addTimed(std::move(events), {}, static_cast<double>(mostAtOnce));
  }

  Completion operator()(const Current& current) {
    if (stimulus_.weight || stimulus_.kick) {
      place_.at(stimulus_.kick ? "kick" : "weight").fail("a current has no events to weigh");
    }
    // A current that is on from time t first moves a continuous neuron in the step that ends at t + dt.
    const bool lags = withModel(plan_.populations[population_].model,
                                []<class Model>(Model) { return Model::kContinuous && !Model::kTakesInputFirst; });
    Schedule schedule = schedule_;
    schedule.start += lags ? 1 : 0;
    schedule.end += lags ? 1 : 0;
    Course course = courseOf(current.amplitude, place_.at("current"), 0);
    lowering_.blueprint.currents.push_back({schedule, neurons_, std::move(course.values), std::move(course.offsets)});
    return [] {};
  }

 private:
  // One value, one for each neuron, or one for each offset.
  struct Course {
    std::vector<double> values;
    std::vector<Step> offsets;
  };

  struct Weights {
    Effect effect = Effect::kForce;
    std::vector<double> values{0};

    void appendTo(std::vector<i64>& list, const PopulationPlan& target) const {
      for (const double value : values) {
        list.push_back(quantise(value, effect == Effect::kKick ? kKickScale : target.scale));
      }
    }
  };

  // Each population of a list draws as if from a seed of its own.
  RandomKey keyFor(Purpose purpose) const {
    return {lowering_.network.seed + member_ * 0x9E3779B97F4A7C15, purpose, index_};
  }

  // `draw` tells apart the draws of one stimulus.
  std::vector<double> valuesInOrder(const Value& value, const Place& place, u32 draw) const {
    if (stimulus_.to.names.size() > 1 && std::holds_alternative<std::vector<double>>(value.form)) {
      place.fail("a stimulus with a value for each neuron has one population");
    }
    const std::vector<double> values =
        drawEach(value, keyFor(Purpose::kStimulusValue), draw * kMostNeurons, chosen_.size(), place);
    std::vector<double> ordered(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) ordered[i] = valueAt(values, order_[i]);
    return ordered;
  }

  Course courseOf(const Value& value, const Place& place, u32 draw) const {
    const auto* series = std::get_if<Series>(&value.form);
    if (series == nullptr) return {valuesInOrder(value, place, draw), {}};
    if (series->times.empty() || series->times.size() != series->values.size()) {
      place.fail("a table needs a value for each time");
    }
    Course course{{0}, {0}};
    for (std::size_t row = 0; row < series->times.size(); ++row) {
      const Place own = series->origin.file.empty() ? place : place.row(series->origin, "time", row);
      const Step step = own.steps(series->times[row], plan_.dt);
      if (row > 0 && step <= own.steps(series->times[row - 1], plan_.dt)) {
        own.fail(fmt::format("the time {} is not at least a step after the one before", series->times[row]));
      }
      refuseBeyondRepetition(step - schedule_.start, series->times[row], own);
      if (step - schedule_.start >= schedule_.length) continue;
      if (step > schedule_.start) course.offsets.push_back(step - schedule_.start);
      course.values.resize(course.offsets.size());
      course.values.back() = own.finite(series->values[row]);
    }
    const auto isZero = [](double number) { return number == 0; };
    if (std::ranges::all_of(course.values, isZero) && !std::ranges::all_of(series->values, isZero)) {
      place.fail("start and stop leave only zeros of the table; its times count from 0, not from start");
    }
    return course;
  }

  void refuseBeyondRepetition(Step offset, double time, const Place& place) const {
    if (stimulus_.stop != kInfinity || offset < schedule_.period) return;
    place.fail(fmt::format("the time {} lies beyond the first repetition; raise repeat, or set stop", time));
  }

  PoissonLevel addLevel(double rate, bool forOneNeuron, const Place& place) {
    const double mean = rate * plan_.dt / 1000;
    place.require(mean <= kMostEventsInStep, "must give at most a million events a step", rate);
    const bool rare = mean <= kRareEvents && !forOneNeuron;
    const PoissonTable table(rare ? mean * kPoissonTile : mean);
    lowering_.held.resize(lowering_.held.bytes() + table.bounds.size() * sizeof(u32));
    const auto first = static_cast<u32>(plan_.poissonBounds.size());
    plan_.poissonBounds.insert(plan_.poissonBounds.end(), table.bounds.begin(), table.bounds.end());
    return {0, rare, table.least, {first, static_cast<u32>(plan_.poissonBounds.size())}};
  }

  Completion addTimed(std::vector<TimedStimulus::Event> events, TimedStimulus::Picks picks, double mostAtOnce) {
    const Weights weights = admitWeights(mostAtOnce);
    Blueprint& blueprint = lowering_.blueprint;
    blueprint.timed.push_back({schedule_, neurons_, weights.effect, {}, std::move(events), picks});
    return [&blueprint, weights, population = population_, own = blueprint.timed.size() - 1] {
      weights.appendTo(blueprint.timed[own].weights, blueprint.plan.populations[population]);
    };
  }

  Weights admitKicks(const Value& kick) {
    const Place place = place_.at("kick");
    PopulationPlan& population = plan_.populations[population_];
    if (stimulus_.weight) place.fail("weight and kick exclude each other");
    if (!hasVoltage(population)) place.fail("these neurons have no voltage to kick");
    population.kicked = true;
    Weights kicks{Effect::kKick, valuesInOrder(kick, place, 0)};
    for (const double value : kicks.values) place.require(std::fabs(value) <= 1000, "must be within 1000 mV", value);
    return kicks;
  }

  Weights admitWeights(double mostEvents) {
    if (stimulus_.kick) return admitKicks(*stimulus_.kick);
    if (!stimulus_.weight) return {};
    const Place place = place_.at("weight");
    Weights weights{Effect::kAddWeight, valuesInOrder(*stimulus_.weight, place, 0)};
    double heaviest = 0;
    for (const double weight : weights.values) {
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
    if (offset >= schedule_.period) refuseBeyondRepetition(offset, time, place());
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
  std::size_t member_;
  Place place_;
  u32 population_;
  Schedule schedule_;
  std::vector<u32> chosen_;   // indices, as the user listed them
  std::vector<u32> order_;    // that sorts them
  std::vector<u32> neurons_;  // ascending
};

}  // namespace

Completion lowerStimulus(Lowering& lowering, u32 index) {
  const Stimulus& stimulus = lowering.stimulus(index);
  const Place place = Place(stimulus.origin, fmt::format("stimulus {}", index)).at("to");
  const std::vector<std::string>& names = stimulus.to.names;
  const auto* spikes = std::get_if<SpikeTimes>(&stimulus.source);
  if (names.empty()) place.fail("the list of populations is empty");
  if (names.size() > 1 && (!stimulus.neurons.empty() || (spikes != nullptr && !spikes->neurons.empty()))) {
    place.fail("a stimulus that names neurons has one population");
  }
  std::vector<Completion> completions(names.size());
  for (std::size_t member = 0; member < names.size(); ++member) {
    if (std::ranges::count(names, names[member]) > 1) place.fail(inQuotes(names[member]) + " is listed twice");
    completions[member] = std::visit(StimulusLowering(lowering, index, member), stimulus.source);
  }
  return [completions] {
    for (const Completion& complete : completions) complete();
  };
}

}  // namespace ranvier
