#include "simulation/current_sums.hpp"

#include <algorithm>

#include "network/values.hpp"

namespace ranvier {
namespace {

using namespace kernels;

constexpr u32 kMostInEvent = 256;  // which one thread of a GPU sets

// Calls visit(neurons, place) for each range of neighbours that have one amplitude.
template <class Visitor>
void forEachRange(const CurrentStimulus& stimulus, Visitor visit) {
  const std::vector<u32>& neurons = stimulus.neurons;
  const bool shared = !stimulus.offsets.empty() || stimulus.amplitudes.size() == 1;
  for (u32 first = 0, end = 1; first < neurons.size(); first = end++) {
    while (shared && end < neurons.size() && neurons[end] == neurons[end - 1] + 1) ++end;
    visit(Range{neurons[first], neurons[end - 1] + 1}, first);
  }
}

void sortWithoutRepeats(std::vector<u32>& values) {
  if (!std::ranges::is_sorted(values)) std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

}  // namespace

CurrentSums::CurrentSums(std::span<const CurrentStimulus> stimuli) : stimuli_(stimuli), runsOf_(stimuli.size()) {
  for (const CurrentStimulus& stimulus : stimuli) {
    forEachRange(stimulus,
                 [&](Range neurons, u32 /*place*/) { cuts_.insert(cuts_.end(), {neurons.begin, neurons.end}); });
  }
  sortWithoutRepeats(cuts_);
  for (u32 index = 0; index < stimuli.size(); ++index) {
    forEachRange(stimuli[index], [&](Range neurons, u32 place) {
      for (auto cut = std::ranges::lower_bound(cuts_, neurons.begin); *cut < neurons.end; ++cut) {
        const u32 run = runsOf_[index].emplace_back(static_cast<u32>(cut - cuts_.begin()));
        terms_.push_back({run, index, place});
      }
    });
  }
  if (!std::ranges::is_sorted(terms_)) std::ranges::sort(terms_);
}

// Sums afresh and in a fixed order, so that no rounding is left over when a current ends.
double CurrentSums::sumOf(u32 run, double fed, Step step) const {
  double sum = fed;
  for (const Term& term : std::ranges::equal_range(terms_, run, {}, &Term::run)) {
    const CurrentStimulus& stimulus = stimuli_[term.stimulus];
    if (!stimulus.schedule.isOn(step)) continue;
    const auto level =
        std::ranges::upper_bound(stimulus.offsets, stimulus.schedule.offsetAt(step)) - stimulus.offsets.begin();
    sum += valueAt(stimulus.amplitudes, level > 0 ? static_cast<std::size_t>(level - 1) : term.place);
  }
  return sum;
}

void CurrentSums::setOne(u32 neuron, const FedCurrents& fed, Step step, std::vector<InputEvent>& events) const {
  const auto run = static_cast<u32>(std::ranges::upper_bound(cuts_, neuron) - cuts_.begin() - 1);
  const auto own = fed.find(neuron);
  events.push_back(
      {step, neuron, InputEvent::Kind::kSetCurrent, 1, 0, sumOf(run, own == fed.end() ? 0 : own->second, step)});
}

void CurrentSums::setRun(u32 run, const FedCurrents& fed, Step step, std::vector<InputEvent>& events) const {
  const double sum = sumOf(run, 0, step);
  auto nextFed = fed.lower_bound(cuts_[run]);
  for (u32 first = cuts_[run]; first < cuts_[run + 1]; first = events.back().neurons().end) {
    const u32 end = std::min({first + kMostInEvent, cuts_[run + 1], nextFed == fed.end() ? kNoNeuron : nextFed->first});
    if (end > first) {
      events.push_back({step, first, InputEvent::Kind::kSetCurrent, static_cast<u16>(end - first), 0, sum});
    } else {
      events.push_back({step, first, InputEvent::Kind::kSetCurrent, 1, 0, sumOf(run, nextFed->second, step)});
      ++nextFed;
    }
  }
}

void CurrentSums::setAllOf(std::span<const u32> stimuli, const FedCurrents& fed, Step step,
                           std::vector<InputEvent>& events) {
  changing_.clear();
  for (const u32 index : stimuli) changing_.insert(changing_.end(), runsOf_[index].begin(), runsOf_[index].end());
  sortWithoutRepeats(changing_);
  for (const u32 run : changing_) setRun(run, fed, step, events);
}

}  // namespace ranvier
