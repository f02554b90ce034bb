#include "cpu/evolve/passes.hpp"
#include "model/evolve/generation.hpp"
#include "model/evolve/play.hpp"
// After the others, as for any instruction set.
#include "cpu/evolve/vectors.hpp"

namespace ranvier::kernels::cpu {
namespace {

struct Baseline {
  static constexpr u32 kBytes = 16;
  static constexpr u32 kParts = 2;

  static auto multiplyAdd(auto a, auto b, auto c) {
    for (u32 i = 0; i < kBytes / sizeof(float); ++i) c[i] = std::fma(a[i], b[i], c[i]);
    return c;
  }
};

}  // namespace

void carryOutWithBaseline(const evolve::Desk& desk) {
  evolve::VectorPasses<Baseline>::carryOut<evolve::SparseCircuit>(desk);
}

}  // namespace ranvier::kernels::cpu
