#include "reference/evolve/passes.hpp"

#include "model/evolve/generation.hpp"
#include "model/evolve/play.hpp"

namespace ranvier::kernels::reference {
namespace {

using namespace evolve;

void carryOut(const Desk& desk) {
  const Order& order = desk.order;
  for (u32 i = 0; i < order.population; ++i) makePack(OneLane{i % kPack}, desk, i / kPack);
  for (u32 i = 0; i < order.tiles() * kPack; ++i) playTile<SparseCircuit<OneLane>>(OneLane{i % kPack}, desk, i / kPack);
  if (desk.report == nullptr) return;
  for (u32 i = 0; i < order.population; ++i) costPack(OneLane{i % kPack}, desk, i / kPack);
  conclude(Alone{}, desk);
}

}  // namespace

HostPasses evolutionPasses() { return {.carryOut = carryOut, .hasDenseCircuit = false}; }

}  // namespace ranvier::kernels::reference
