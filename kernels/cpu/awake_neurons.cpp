#include "cpu/awake_neurons.hpp"

#include <algorithm>
#include <cstring>

#include "cpu/spike_exchange.hpp"

namespace ranvier::kernels::cpu {
namespace {

constexpr u32 kFewestNeurons = 2048;
constexpr u32 kNeuronsForEachSingle = 16;  // which costs about as much as they do

bool sameBits(const NeuronState& a, const NeuronState& b) {
  const auto bitsOf = [](double value) { return math::sameBits<u64>(value); };
  return a.wait == b.wait && std::ranges::equal(a.variables, b.variables, {}, bitsOf, bitsOf);
}

u32 usualNeuronOf(const PopulationPlan& population) { return population.neurons.begin + population.usual; }

// The state of one of the first neurons that no kind of step changes.
std::optional<NeuronState> findRest(const PlanView& plan, const Stretch& all) {
  Step flushing = 1;
  while (!flushesBefore(flushing)) ++flushing;
  return withModel(all.population.model, [&]<class Model>(Model) -> std::optional<NeuronState> {
    const NeuronStepper<Model> stepper(plan, all.population, 0, usualNeuronOf(all.population), 0);
    for (u32 index = 0; Model::kContinuous && index < 64; ++index) {
      const NeuronState rest = all.state.load<Model>(index);
      const auto leavesIt = [&](Step step) {
        NeuronState state = rest;
        return stepper.step(state, {}, step) == Outcome::kQuiet && sameBits(state, rest);
      };
      if (leavesIt(0) && leavesIt(1) && leavesIt(flushing)) return rest;
    }
    return std::nullopt;
  });
}

// Calls `visit` with the index of each element that is not zero. It reads up to 63 past the end.
template <class T, class Visitor>
void forEachNonzero(const T* values, u32 count, Visitor visit) {
  constexpr u32 kBlock = 64;
  for (u32 first = 0; first < count; first += kBlock) {
    const T* const block = values + first;
    T any = 0;
    for (u32 i = 0; i < kBlock; ++i) any |= block[i];
    if (any == 0) continue;
    std::array<u8, kBlock> flags;
    for (u32 i = 0; i < kBlock; ++i) flags[i] = static_cast<u8>(block[i] != 0);
    for (u64 bits = nonzeroBytes(flags.data()); bits != 0; bits &= bits - 1) {
      if (const u32 index = first + math::lowestBit(bits); index < count) visit(index);
    }
  }
}

}  // namespace

std::unique_ptr<AwakeNeurons> AwakeNeurons::among(const Plan& plan, const Stretch& all, u32 trial,
                                                  MemoryBudget& budget) {
  const auto drivesMany = [&](const PoissonPlan& stimulus) {
    return plan.populations[stimulus.population].neurons == all.population.neurons &&
           stimulus.neuronCount > all.population.neurons.size() / 2;
  };
  if (all.count < kFewestNeurons || all.population.noisy || std::ranges::any_of(plan.poisson, drivesMany)) {
    return nullptr;
  }
  const std::optional<NeuronState> rest = findRest(plan.view(), all);
  if (!rest) return nullptr;
  auto awake = std::make_unique<AwakeNeurons>(plan, all, *rest, trial, budget);
  return awake->crowded() ? nullptr : std::move(awake);
}

AwakeNeurons::AwakeNeurons(const Plan& plan, const Stretch& all, const NeuronState& rest, u32 trial,
                           MemoryBudget& budget)
    : plan_(plan.view()),
      all_(all),
      trial_(trial),
      variables_(withModel(all.population.model, []<class Model>(Model) { return Model::kVariables; })),
      slots_(budget, all.count),
      owners_(budget, all.count),
      packedVariables_(budget, divideRoundingUp<u64>(all.count, 8) * 8 * variables_),
      packedWaits_(budget, all.count),
      packed_{packedVariables_.size() / variables_, packedVariables_.data(), packedWaits_.data(), all.state.current},
      packedInputs_(plan, all.count, 1, budget) {
  std::ranges::fill(slots_, kAsleep);
  const Range neurons{all.firstNeuron, all.firstNeuron + all.count};
  for (const PoissonPlan& stimulus : plan.poisson) {
    if (stimulus.effect != Effect::kKick) continue;
    for (const u32 neuron : within({plan_.drivenNeurons + stimulus.firstNeuron, stimulus.neuronCount}, neurons)) {
      singleOut(neuron - neurons.begin);
    }
  }
  for (const Probe probe : plan.probes) {
    if (neurons.contains(probe.neuron)) singleOut(probe.neuron - neurons.begin);
  }
  withModel(all.population.model, [&]<class Model>(Model) {
    const auto bytesOf = [&](u32 neuron) {
      return std::as_bytes(std::span(&plan_.constantsOf<Model>(all.population, neuron), 1));
    };
    const auto usual = bytesOf(usualNeuronOf(all.population));
    for (u32 index = 0; index < all.count; ++index) {
      const bool unusual =
          all.varies && std::memcmp(bytesOf(neurons.begin + index).data(), usual.data(), usual.size()) != 0;
      if (unusual || all.state.current[index] != 0) singleOut(index);
      if (slots_[index] == kAsleep && !sameBits(all.state.load<Model>(index), rest)) wake(index);
    }
  });
}

bool AwakeNeurons::crowded() const {
  const u64 cost = awake_ + u64{kNeuronsForEachSingle} * singles_.size();
  return cost > (all_.varies ? u64{all_.count} : u64{all_.count} / 4 * 3);
}

void AwakeNeurons::copy(const NeuronView& from, u32 fromIndex, const NeuronView& to, u32 toIndex) const {
  for (int v = 0; v < variables_; ++v) {
    to.variables[v * to.stride + toIndex] = from.variables[v * from.stride + fromIndex];
  }
  to.wait[toIndex] = from.wait[fromIndex];
}

u32 AwakeNeurons::wake(u32 index) {
  copy(all_.state, index, packed_, awake_);
  owners_[awake_] = index;
  return slots_[index] = awake_++;
}

void AwakeNeurons::singleOut(u32 index) {
  const u32 slot = slots_[index];
  if (slot == kSingle) return;
  if (slot != kAsleep) {
    copy(packed_, slot, all_.state, index);
    copy(packed_, --awake_, packed_, slot);
    owners_[slot] = owners_[awake_];
    slots_[owners_[slot]] = slot;
  }
  slots_[index] = kSingle;
  singles_.push_back(index);
}

void AwakeNeurons::unpack(const NeuronView& to) const {
  for (u32 slot = 0; slot < awake_; ++slot) copy(packed_, slot, to, owners_[slot]);
}

template <class Sum>
void AwakeNeurons::stepSingles(Step step, Crossings& crossings) {
  const Inputs& inputs = all_.inputs;
  withModel(all_.population.model, [&]<class Model>(Model) {
    for (const u32 index : singles_) {
      const u32 target = all_.firstInput + index;
      Gathered gathered{.kicks = all_.population.kicked ? std::exchange(inputs.kicks()[target], 0) : 0,
                        .forced = std::exchange(inputs.firing()[target], 0) != 0};
      for (u32 channel = 0; channel < Model::kChannels; ++channel) {
        gathered.sums[channel] = std::exchange(inputs.sums<Sum>(step, channel)[target], 0);
      }
      const NeuronStepper<Model> stepper(plan_, all_.population, trial_, all_.firstNeuron + index,
                                         all_.state.current[index]);
      NeuronState state = all_.state.load<Model>(index);
      const Outcome outcome = stepper.step(state, gathered, step);
      all_.state.store<Model>(index, state);
      if (outcome != Outcome::kQuiet) {
        (outcome == Outcome::kFired ? crossings.fired : crossings.broken).push_back(index);
      }
    }
  });
}

// Moves the inputs that the singles have left to the packed neurons.
template <class Sum>
void AwakeNeurons::collect(Step step) {
  const std::vector<u32>* const listed = all_.inputs.listed(step);
  const auto move = [&](auto* from, auto* to) {
    const auto moveOne = [&](u32 index) {
      to[slots_[index] == kAsleep ? wake(index) : slots_[index]] = std::exchange(from[index], 0);
    };
    if (listed == nullptr) return forEachNonzero(from, all_.count, moveOne);
    for (const u32 target : *listed) {
      if (const u32 index = target - all_.firstInput; index < all_.count && from[index] != 0) moveOne(index);
    }
  };
  for (const u32 target : listed == nullptr ? std::span<const u32>() : *listed) {
    if (target - all_.firstInput < all_.count) __builtin_prefetch(&slots_[target - all_.firstInput]);
  }
  for (u32 channel = 0; channel < all_.population.channels; ++channel) {
    move(all_.inputs.sums<Sum>(step, channel) + all_.firstInput, packedInputs_.sums<Sum>(step, channel));
  }
  move(all_.inputs.firing() + all_.firstInput, packedInputs_.firing());
}

void AwakeNeurons::step(InstructionSet instructions, Step step, Crossings& crossings) {
  withSum(all_.inputs.wide(), [&]<class Sum>(Sum) {
    stepSingles<Sum>(step, crossings);
    runWith(instructions, [&] { collect<Sum>(step); });
  });
  const std::array before{crossings.fired.size(), crossings.broken.size()};
  stepStretch(instructions, plan_,
              {all_.population, usualNeuronOf(all_.population), false, awake_, packed_, packedInputs_, 0}, step,
              crossings);
  for (std::size_t i = 0; std::vector<u32>* list : {&crossings.fired, &crossings.broken}) {
    for (u32& slot : std::span(*list).subspan(before[i++])) slot = owners_[slot];
    std::ranges::sort(*list);
  }
}

}  // namespace ranvier::kernels::cpu
