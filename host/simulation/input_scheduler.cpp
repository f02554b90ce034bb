#include "simulation/input_scheduler.hpp"

#include <algorithm>
#include <cmath>

#include "network/values.hpp"

namespace ranvier {
namespace {

using namespace kernels;

constexpr std::size_t kMostEventsInBatch = 1 << 18;

// The start of the last repetition that begins no later than `step`, or of the first.
Step repetitionAt(const Schedule& schedule, Step step) {
  return schedule.start + std::max<Step>(step - schedule.start, 0) / schedule.period * schedule.period;
}

}  // namespace

void InputScheduler::setCurrent(u32 neuron, double current) {
  fedCurrents_[neuron] = current;
  fed_.push_back(neuron);
}

Bytes InputScheduler::save() const {
  return pack(std::vector<std::pair<u32, double>>(fedCurrents_.begin(), fedCurrents_.end()), fed_, forced_);
}

void InputScheduler::restore(Record record, u32 trial) {
  std::vector<std::pair<u32, double>> currents;
  std::vector<u32> fed;
  std::vector<u32> forced;
  unpack(record, currents, fed, forced);
  const auto exists = [&](u32 neuron) { return neuron < blueprint_.plan.neuronCount; };
  expect(std::ranges::all_of(fed, exists) && std::ranges::all_of(forced, exists));
  for (const auto& [neuron, current] : currents) expect(exists(neuron) && std::isfinite(current));
  trial_ = trial;
  fedCurrents_ = {currents.begin(), currents.end()};
  fed_ = std::move(fed);
  forced_ = std::move(forced);
}

bool InputScheduler::addTimed(const TimedStimulus& stimulus, Step first, Step end) {
  const Schedule& schedule = stimulus.schedule;
  const auto add = [&](Step step, u32 place) {
    events_.push_back({step, stimulus.neurons[place], static_cast<InputEvent::Kind>(stimulus.effect), 1,
                       valueAt(stimulus.weights, place)});
  };
  for (Step step = first; stimulus.picks.count > 0 && step < end; ++step) {
    if (!schedule.isOn(step)) continue;
    RandomKey key = stimulus.picks.key;
    key.trial = trial_;
    RandomStream stream(key, static_cast<u32>(step), static_cast<u32>(step >> 32));
    const RandomPermutation order(stream, stimulus.picks.among);
    for (u32 pick = 0; pick < stimulus.picks.count; ++pick) {
      const u32 place = order[pick] - stimulus.picks.first;
      if (place < stimulus.neurons.size()) add(step, place);
    }
    if (!hasRoom()) return false;
  }
  for (Step start = repetitionAt(schedule, first); start < std::min(end, schedule.end); start += schedule.period) {
    auto event = std::ranges::lower_bound(stimulus.events, first - start, {}, &TimedStimulus::Event::offset);
    for (; event != stimulus.events.end() && start + event->offset < end; ++event) {
      const bool onAll = event->place == kNoNeuron;
      const Range places =
          onAll ? Range{0, static_cast<u32>(stimulus.neurons.size())} : Range{event->place, event->place + 1};
      for (u32 place = places.begin; place < places.end; ++place) add(start + event->offset, place);
      if (!hasRoom()) return false;
    }
  }
  return true;
}

bool InputScheduler::addCurrents(Step first, Step end) {
  changes_.clear();
  for (u32 index = 0; index < blueprint_.currents.size(); ++index) {
    const CurrentStimulus& stimulus = blueprint_.currents[index];
    // A repetition that ended with the last batch is switched off in this one.
    const Schedule& schedule = stimulus.schedule;
    for (Step start = repetitionAt(schedule, first - 1); start < std::min(end, schedule.end);
         start += schedule.period) {
      for (const Step step : {start, start + schedule.length}) {
        if (step >= first && step < end) changes_.emplace_back(step, index);
      }
      auto offset = std::ranges::lower_bound(stimulus.offsets, first - start);
      for (; offset != stimulus.offsets.end() && *offset < std::min(end - start, schedule.length); ++offset) {
        changes_.emplace_back(start + *offset, index);
      }
    }
    if (changes_.size() > mostEvents_) return false;
  }
  std::ranges::sort(changes_);

  for (const u32 neuron : fed_) sums_.setOne(neuron, fedCurrents_, first, events_);
  for (auto change = changes_.begin(); change != changes_.end();) {
    const Step step = change->first;
    changing_.clear();
    for (; change != changes_.end() && change->first == step; ++change) changing_.push_back(change->second);
    sums_.setAllOf(changing_, fedCurrents_, step, events_);
    if (!hasRoom()) return false;
  }
  return true;
}

bool InputScheduler::tryToList(Step first, Step end) {
  events_.clear();
  mostEvents_ = end - first == 1 ? SIZE_MAX : kMostEventsInBatch;
  for (const u32 neuron : forced_) events_.push_back({first, neuron});
  return addCurrents(first, end) && std::ranges::all_of(blueprint_.timed, [&](const TimedStimulus& stimulus) {
           return addTimed(stimulus, first, end);
         });
}

Step InputScheduler::prepare(Step first, Step steps) {
  while (!tryToList(first, first + steps)) steps = divideRoundingUp<Step>(steps, 4);
  forced_.clear();
  fed_.clear();
  if (!std::ranges::is_sorted(events_, {}, &InputEvent::step)) std::ranges::sort(events_, {}, &InputEvent::step);
  return steps;
}

}  // namespace ranvier
