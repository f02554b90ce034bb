#include "simulation/input_scheduler.hpp"

#include <algorithm>

#include "network/values.hpp"

namespace ranvier {
namespace {

using namespace kernels;

// Calls `visit` with the start of each repetition that overlaps the steps from `first` up to `end`.
template <class Visitor>
void forEachRepetition(const Schedule& schedule, Step first, Step end, Visitor visit) {
  const Step skipped = std::max<Step>(first - schedule.start, 0) / schedule.period * schedule.period;
  for (Step start = schedule.start + skipped; start < std::min(end, schedule.end); start += schedule.period) {
    visit(start);
  }
}

}  // namespace

InputScheduler::InputScheduler(const Blueprint& blueprint) : blueprint_(blueprint) {
  for (u32 index = 0; index < blueprint.currents.size(); ++index) {
    const CurrentStimulus& stimulus = blueprint.currents[index];
    for (std::size_t place = 0; place < stimulus.neurons.size(); ++place) {
      shares_.push_back({stimulus.neurons[place], index, valueAt(stimulus.amplitudes, place)});
    }
  }
  std::ranges::sort(shares_, {}, [](const CurrentShare& share) { return std::pair(share.neuron, share.stimulus); });
}

void InputScheduler::setCurrent(u32 neuron, double current) {
  fedCurrents_[neuron] = current;
  changed_.push_back(neuron);
}

void InputScheduler::addTimed(const TimedStimulus& stimulus, Step first, Step end) {
  const auto add = [&](Step step, u32 place) {
    const auto& weights = stimulus.weights;
    events_.push_back({step, stimulus.neurons[place],
                       weights.empty() ? InputEvent::Kind::kForce : InputEvent::Kind::kAddWeight,
                       weights.empty() ? 0 : valueAt(weights, place)});
  };
  forEachRepetition(stimulus.schedule, first, end, [&](Step start) {
    auto event = std::ranges::lower_bound(stimulus.events, first - start, {}, &TimedStimulus::Event::offset);
    for (; event != stimulus.events.end() && start + event->offset < end; ++event) {
      const bool onAll = event->place == kNoNeuron;
      const Range places =
          onAll ? Range{0, static_cast<u32>(stimulus.neurons.size())} : Range{event->place, event->place + 1};
      for (u32 place = places.begin; place < places.end; ++place) add(start + event->offset, place);
    }
  });
}

// Sums afresh at each change, so that no rounding is left over when a current ends.
void InputScheduler::addCurrent(u32 neuron, Step step) {
  const auto fed = fedCurrents_.find(neuron);
  double current = fed == fedCurrents_.end() ? 0 : fed->second;
  for (const CurrentShare& share : std::ranges::equal_range(shares_, neuron, {}, &CurrentShare::neuron)) {
    if (blueprint_.currents[share.stimulus].schedule.isOn(step)) current += share.amplitude;
  }
  events_.push_back({step, neuron, InputEvent::Kind::kSetCurrent, 0, current});
}

std::span<const InputEvent> InputScheduler::events(Step first, Step end) {
  events_.clear();
  for (const u32 neuron : forced_) events_.push_back({first, neuron});
  for (const u32 neuron : changed_) addCurrent(neuron, first);
  forced_.clear();
  changed_.clear();

  for (const TimedStimulus& stimulus : blueprint_.timed) addTimed(stimulus, first, end);
  for (const CurrentStimulus& stimulus : blueprint_.currents) {
    // A repetition that ended with the last batch is switched off in this one.
    forEachRepetition(stimulus.schedule, first - 1, end, [&](Step start) {
      for (const Step change : {start, start + stimulus.schedule.length}) {
        if (change < first || change >= end) continue;
        for (const u32 neuron : stimulus.neurons) addCurrent(neuron, change);
      }
    });
  }
  std::ranges::sort(events_, {}, &InputEvent::step);
  return events_;
}

}  // namespace ranvier
