#include "cpu/evolve/passes.hpp"
#include "model/evolve/generation.hpp"
#include "model/evolve/play.hpp"

#ifdef __x86_64__
#include <immintrin.h>

#ifndef __clang__
#pragma GCC target("avx2,bmi,bmi2,avx512f,avx512vl,avx512bw,avx512dq")
#endif
#include "cpu/evolve/vectors.hpp"

namespace ranvier::kernels::cpu {
namespace {

struct Avx512 {
  static constexpr u32 kBytes = 64;
  static constexpr u32 kParts = 2;

  static auto multiplyAdd(auto a, auto b, auto c) { return _mm512_fmadd_ps(a, b, c); }
};

}  // namespace

void carryOutWithAvx512(const evolve::Desk& desk) { evolve::VectorPasses<Avx512>::carryOut(desk); }

}  // namespace ranvier::kernels::cpu
#endif
