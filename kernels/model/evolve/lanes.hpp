// Evolution's code is written once, for some number of networks side by side: one in a GPU thread or the reference, and
// one in each SIMD lane on the CPU. This is the form for one; cpu/evolve/vectors.hpp has the same names for many.
#pragma once

#include <array>

#include "model/neuron.hpp"

namespace ranvier::kernels::evolve {

// So many networks make a pack, which is a warp on the GPU. They hear their letters at the same moments.
inline constexpr u32 kPack = 32;

// One number for each network of a pack.
struct alignas(128) Row {
  std::array<float, kPack> lanes;
};

struct OneLane {
  using Real = float;
  using Bits = u32;
  using Part = OneLane;  // as many lanes as one register holds
  static constexpr u32 kWidth = 1;

  u32 first;  // in the pack

  RANVIER_HD Part part(u32 /*index*/) const { return *this; }
  RANVIER_HD static void apart(const auto& work) { work(); }
  RANVIER_HD static float join(const auto& partAt) { return partAt(0); }

  RANVIER_HD static float load(const float* from) { return *from; }
  RANVIER_HD float load(const Row& row) const { return row.lanes[first]; }
  RANVIER_HD void store(Row& row, float value) const { row.lanes[first] = value; }
};

using kernels::multiplyAdd;

RANVIER_HD inline u32 asBits(float x) { return math::sameBits<u32>(x); }
RANVIER_HD inline float asReal(u32 bits) { return math::sameBits<float>(bits); }
RANVIER_HD inline float choose(bool condition, float yes, float no) { return condition ? yes : no; }

template <class Number>
RANVIER_HD Number smaller(Number a, Number b) {
  return a < b ? a : b;
}

template <class Number>
RANVIER_HD Number larger(Number a, Number b) {
  return a > b ? a : b;
}

// A loop that is sure to be unrolled, so that the arrays it indexes can be registers.
template <u32 kCount>
RANVIER_HD void unrolled(const auto& work) {
  if constexpr (kCount > 0) {
    unrolled<kCount - 1>(work);
    work(kCount - 1);
  }
}

}  // namespace ranvier::kernels::evolve
