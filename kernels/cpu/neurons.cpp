#include "cpu/neurons.hpp"

#include <algorithm>
#include <cstring>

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

// A stretch of its own costs a population about as much as this many neurons do.
constexpr u32 kFewestApart = 512;

bool canJoin(const PopulationPlan& a, const PopulationPlan& b) {
  return std::max(a.neurons.size(), b.neurons.size()) < kFewestApart && a.model == b.model && a.noisy == b.noisy &&
         a.kicked == b.kicked;
}

u64 bytesOfConstants(const PopulationPlan& population) {
  return withModel(population.model, []<class Model>(Model) { return sizeof(typename Model::Constants); });
}

bool haveSameConstants(const PlanView& plan, const PopulationPlan& a, const PopulationPlan& b) {
  return !a.varies && !b.varies &&
         std::memcmp(plan.constants + a.firstConstant, plan.constants + b.firstConstant, bytesOfConstants(a)) == 0;
}

}  // namespace

Neurons::Neurons(const Plan& plan, Range owned, const TrialState& state, const Inputs& inputs, MemoryBudget& budget)
    : plan_(plan.view()),
      owned_(owned),
      own_(partOf(state.neurons, owned)),
      state_(own_.view()),
      trial_(state.trial),
      budget_(budget),
      jumps_(owned.size(), NeuronInput().jump) {
  for (u32 first = owned.begin; first < owned.end; first = plan_.populationOf(first).neurons.end) {
    const PopulationPlan& population = plan_.populationOf(first);
    const u32 place = first - owned.begin;
    if (runs_.empty() || !canJoin(runs_.back().all.population, population)) {
      runs_.push_back({{population, first, false, 0, state_.from(place), inputs, place}});
    }
    Stretch& all = runs_.back().all;
    all.count += population.neurons.overlap(owned).size();
    all.varies = all.varies || !haveSameConstants(plan_, all.population, population);
    runIndex_.push_back(static_cast<u32>(runs_.size() - 1));
  }
  for (Run& run : runs_) {
    Stretch& all = run.all;
    const bool jumps = all.population.noisy || all.population.kicked;
    if (jumps || all.varies ||
        std::any_of(all.state.current, all.state.current + all.count, [](double c) { return c != 0; })) {
      all.jumps = &jumps_[all.firstInput];
    }
    if (all.count <= all.population.neurons.size()) run.awake = AwakeNeurons::among(plan, all, trial_, budget);
  }
}

u64 Neurons::mostTableBytes(const Plan& plan) {
  u64 bytes = 0;
  for (const PopulationPlan& population : plan.populations) {
    const bool mayVary = population.varies || population.neurons.size() < kFewestApart;
    const u64 each =
        (mayVary ? bytesOfConstants(population) : 0) + (population.noisy || population.kicked ? sizeof(double) : 0);
    bytes += each * population.neurons.overlap(plan.owned).size();
  }
  return bytes;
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

void Neurons::setCurrent(Range neurons, double current) {
  Run& run = runOf(neurons.begin);
  std::fill_n(state_.current + (neurons.begin - owned_.begin), neurons.size(), current);
  run.all.jumps = &jumps_[run.all.firstInput];
  for (u32 neuron = neurons.begin; run.awake && neuron < neurons.end; ++neuron) {
    run.awake->singleOut(neuron - run.all.firstNeuron);
  }
}

void Neurons::expectKick(u32 neuron) {
  if (const Run& run = runOf(neuron); run.awake) run.awake->singleOut(neuron - run.all.firstNeuron);
}

// Its tables are made on first use, since a population that rests never needs them.
void Neurons::stepAll(InstructionSet instructions, Run& run, Step step) {
  Stretch& all = run.all;
  if (all.varies && !run.columns) {
    withModel(all.population.model, [&]<class Model>(Model) {
      const auto constantsAt = [&](u32 index) -> const auto& { return all.constantsAt<Model>(plan_, index); };
      run.columns = std::make_unique<ConstantColumns>(all.count, constantsAt, budget_);
    });
    all.columns = run.columns.get();
  }
  if (all.population.noisy || all.population.kicked) {
    if (!run.jumps) run.jumps = std::make_unique<Jumps>(plan_, all, trial_, budget_);
    run.jumps->draw(instructions, all, step, &jumps_[all.firstInput]);
  }
  stepStretch(instructions, plan_, all, step, crossings_);
}

std::optional<u32> Neurons::update(InstructionSet instructions, Step step, std::vector<u32>& fired) {
  fired.clear();
  for (Run& run : runs_) {
    const Stretch& all = run.all;
    if (run.awake && run.awake->crowded()) std::exchange(run.awake, nullptr)->unpack(all.state);
    crossings_.fired.clear();
    if (run.awake) {
      run.awake->step(instructions, step, crossings_);
    } else {
      stepAll(instructions, run, step);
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
