#include "cpu/evolve/passes.hpp"
#include "model/evolve/generation.hpp"
#include "model/evolve/play.hpp"

#ifdef __x86_64__
#include <immintrin.h>

#ifndef __clang__
#pragma GCC target("avx2,bmi,bmi2,fma")
#endif
#include "cpu/evolve/vectors.hpp"

namespace ranvier::kernels::cpu {
namespace {

struct Avx2 {
  static constexpr u32 kBytes = 32;
  static constexpr u32 kParts = 4;

  static auto multiplyAdd(auto a, auto b, auto c) { return _mm256_fmadd_ps(a, b, c); }
};

}  // namespace

void carryOutWithAvx2(const evolve::Desk& desk) { evolve::VectorPasses<Avx2>::carryOut(desk); }

}  // namespace ranvier::kernels::cpu
#endif
