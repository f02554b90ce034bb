#include "cpu/evolve/passes.hpp"

namespace ranvier::kernels::cpu {

evolve::HostPasses evolutionPasses([[maybe_unused]] InstructionSet instructions) {
#ifdef __x86_64__
  if (instructions == InstructionSet::kAvx512) return {carryOutWithAvx512, true};
  if (instructions == InstructionSet::kAvx2) return {carryOutWithAvx2, true};
#endif
  return {carryOutWithBaseline, false};
}

}  // namespace ranvier::kernels::cpu
