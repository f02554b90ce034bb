#include "cpu/neurons.hpp"

#include <algorithm>

namespace ranvier::kernels::cpu {
namespace {

// Each of the arrays has whole rows of neurons.
HostNeurons partOf(const HostNeurons& all, Range part) {
  HostNeurons own;
  own.visit(all, [&](auto& to, const auto& from) {
    for (auto row = from.begin(); row != from.end(); row += std::ssize(all.wait)) {
      to.insert(to.end(), row + part.begin, row + part.end);
    }
  });
  return own;
}

}  // namespace

Neurons::Neurons(const Plan& plan, Range owned, const TrialState& state, const Inputs& inputs, MemoryBudget& budget)
    : plan_(plan.view()),
      owned_(owned),
      own_(partOf(state.neurons, owned)),
      state_(own_.view()),
      trial_(state.trial),
      jumps_(owned.size(), NeuronInput().jump) {
  for (u32 first = owned.begin; first < owned.end; first += runs_.back().all.count) {
    const PopulationPlan& population = plan_.populationOf(first);
    const u32 place = first - owned.begin;
    Stretch all{population, first, population.varies, population.neurons.overlap(owned).size(), state_.from(place),
                inputs,     place};
    const bool hasCurrents =
        std::any_of(all.state.current, all.state.current + all.count, [](double c) { return c != 0; });
    if (hasCurrents || population.varies || population.noisy || population.kicked) all.jumps = &jumps_[place];
    runs_.push_back({all, AwakeNeurons::among(plan, all, trial_, budget)});
  }
}

void Neurons::save(HostNeurons& all) const {
  all.visit(own_, [&](auto& to, const auto& from) {
    const u64 rows = from.size() / owned_.size();
    to.resize(rows * plan_.neuronCount);
    for (u64 row = 0; row < rows; ++row) {
      std::copy_n(&from[row * owned_.size()], owned_.size(), &to[row * plan_.neuronCount + owned_.begin]);
    }
  });
  for (const Run& run : runs_) {
    if (run.awake) run.awake->unpack(all.view().from(run.all.firstNeuron));
  }
}

void Neurons::setCurrent(u32 neuron, double current) {
  Run& run = runOf(neuron);
  state_.current[neuron - owned_.begin] = current;
  run.all.jumps = &jumps_[run.all.firstInput];
  if (run.awake) run.awake->singleOut(neuron - run.all.firstNeuron);
}

void Neurons::expectKick(u32 neuron) {
  if (const Run& run = runOf(neuron); run.awake) run.awake->singleOut(neuron - run.all.firstNeuron);
}

void Neurons::drawJumps(const Stretch& stretch, Step step) {
  const PopulationPlan& population = stretch.population;
  withModel(population.model, [&]<class Model>(Model) {
    RandomBlock words{};
    for (u32 i = 0, neuron = stretch.firstNeuron; i < stretch.count; ++i, ++neuron) {
      if (population.noisy && (i == 0 || neuron % 4 == 0)) words = plan_.noiseWords(trial_, neuron, step);
      const i64 kicks = population.kicked ? std::exchange(stretch.inputs.kicks()[stretch.firstInput + i], 0) : 0;
      jumps_[stretch.firstInput + i] = jumpOf<Model>(plan_.constantsOf<Model>(population, neuron), kicks,
                                                     population.noisy, words.word(neuron % 4), step);
    }
  });
}

std::optional<u32> Neurons::update(InstructionSet instructions, Step step, std::vector<u32>& fired) {
  fired.clear();
  for (auto& [all, awake] : runs_) {
    if (awake && awake->crowded()) std::exchange(awake, nullptr)->unpack(all.state);
    crossings_.fired.clear();
    if (awake) {
      awake->step(instructions, step, crossings_);
    } else {
      if (all.population.noisy || all.population.kicked) drawJumps(all, step);
      stepStretch(instructions, plan_, all, step, crossings_);
    }
    if (!crossings_.broken.empty()) return all.firstNeuron + crossings_.broken.front();
    for (const u32 index : crossings_.fired) {
      ++all.state.spikeCounts[index];
      fired.push_back(all.firstNeuron + index);
    }
  }
  return std::nullopt;
}

}  // namespace ranvier::kernels::cpu
