// Takes one fit through its steps on one thread.
#pragma once

#include <span>

#include "cpu/drn/forward.hpp"

namespace ranvier::kernels::drn {

class Trainer {
 public:
  Trainer(const Samples& samples, const Fit& fit, cpu::InstructionSet instructions, Scratch& scratch);

  void takeStep();

  // Copies the state back.
  void save(Fit& fit) const;

 private:
  void drawBatch();
  void shareOut();
  void findGradient();
  void tryMutants(u32 neuron);
  void moveDelays();

  // The samples for which a neuron is to blame. Only these cost anything after the forward pass.
  std::span<const u32> blamed(u64 neuron) const { return {blamed_ + neuron * pass_.batch, blamedCounts_[neuron]}; }

  Forward pass_;
  Fit fit_;
  RowOrder order_;
  StepConstants step_{};
  float* gradient_;

  // By neuron and sample.
  float* ofAll_;
  float* ofClass_;
  float* blames_;
  u32* blamed_;
  u32* blamedCounts_;

  // For the mutants of one neuron.
  Planes links_;              // by frequency, link and input
  float* signs_ = nullptr;    // by input, link and pair
  Planes signedBundles_;      // by input and pair
  float* mutants_ = nullptr;  // by blamed sample, first or second, and pair
};

}  // namespace ranvier::kernels::drn
