// Times the choices that the GPU back end makes by a rule of thumb: where the ring of inputs lies, and how many blocks
// share a network. "automatic/0" is what a user gets.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "cuda/gpu.hpp"
#include "network/blueprint.hpp"
#include "ranvier/bench.hpp"

namespace {

using namespace ranvier;
using namespace ranvier::kernels;
using Ring = gpu::Options::Ring;

void measure(benchmark::State& state, const std::string& workload, Ring ring) {
  constexpr Step kSteps = 500;
  const gpu::Status status = gpu::probe();
  if (!status.usable) return state.SkipWithError(status.description.c_str());
  const Blueprint blueprint = makeBlueprint(readWorkload(workload));
  MemoryBudget budget(status.freeBytes);
  const auto circuit = gpu::build(blueprint.plan, budget, {static_cast<u32>(state.range(0)), ring});
  const auto trial = circuit->start(blueprint.initial);
  const auto advance = [&] {
    BatchOutput output;
    trial->advance({.steps = kSteps, .events = {}, .recordSpikes = false}, output);
  };
  advance();
  while (state.KeepRunningBatch(kSteps)) advance();
}

const bool kRegistered = [] {
  for (const std::string workload :
       {"cuba", "brunel", "brunel_stdp", "microcircuit10_poisson", "microcircuit_poisson"}) {
    const auto add = [&](const std::string& name, Ring ring) {
      return benchmark::RegisterBenchmark(fmt::format("gpu/variants/{}/{}", workload, name).c_str(), measure, workload,
                                          ring)
          ->UseRealTime()
          ->Unit(benchmark::kMicrosecond)
          ->Iterations(2000);
    };
    add("automatic", Ring::kAutomatic)->Arg(0);
    add("shared_ring", Ring::kShared)->Arg(16)->Arg(64)->Arg(132);
    add("global_ring", Ring::kGlobal)->Arg(16)->Arg(64)->Arg(132);
  }
  return true;
}();

}  // namespace
