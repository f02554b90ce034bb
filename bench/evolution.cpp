// Times whole generations of the genetic algorithm: breeding, playing a hard stream, and ranking.
#include <benchmark/benchmark.h>

#include "cuda/evolve/breeder.hpp"
#include "evolve/search.hpp"
#include "transducer/passes.hpp"

namespace {

using namespace ranvier;
using namespace ranvier::recognisers;
using namespace ranvier::kernels::evolve;

struct Shape {
  u32 runs;
  u32 interneurons = 3;
  u32 letters = 1024;
  double longestDelay = 1;
};

void measure(benchmark::State& state, Device device, Shape shape) {
  DeviceChoice choice;
  try {
    choice = chooseDevice({.device = device, .threads = 1}, {});
  } catch (const InputError& absent) {
    return state.SkipWithError(absent.what());
  }
  const EvolveOptions options{.interneurons = shape.interneurons, .longestDelay = shape.longestDelay};
  const Search search(options, "ABC");
  kernels::MemoryBudget budget(choice.memoryLimit);
  const Capacity capacity{shape.runs, search.rowsInSlot()};
  const auto breeder = device == Device::kGpu ? kernels::gpu::makeBreeder(capacity, budget)
                                              : makeHostBreeder(capacity, budget, passesFor(choice));

  Request request = search.body().generation(search.problem(), search.body().blank(shape.interneurons), 2,
                                             kBreedingPopulation, shape.letters, 0);
  request.order.task = Task::kBreed;
  request.order.groups = search.problem().groups();
  request.order.densityCost = kDensityCost;
  std::vector<Job> jobs;
  jobs.reserve(shape.runs);
  for (u32 slot = 0; slot < shape.runs; ++slot) jobs.push_back({slot, request.order});
  u64 key = 0;
  const auto generation = [&] {
    for (Job& job : jobs) job.order.key = ++key;
    breeder->carryOut(jobs);
    u64 steps = 0;
    for (Job& job : jobs) steps += job.report.steps, ++job.order.generation;
    return static_cast<double>(steps);
  };
  generation();
  double steps = 0;
  while (state.KeepRunning()) steps += generation();
  state.counters["network_steps"] = {steps, benchmark::Counter::kIsRate};
}

const bool kRegistered = [] {
  for (const Device device : {Device::kCpu, Device::kGpu}) {
    const auto add = [&](const char* axis, u32 value, Shape shape) {
      const std::string name = std::string(toString(device)) + "/evolve/" + axis + '/' + std::to_string(value);
      benchmark::RegisterBenchmark(name.c_str(), measure, device, shape)->UseRealTime()->Unit(benchmark::kMillisecond);
    };
    const u32 runs = device == Device::kGpu ? 1000 : 1;
    for (const u32 count : {2, 3, 5, 7, 12}) add("interneurons", count, {.runs = runs, .interneurons = count});
    for (const u32 count : {72, 256}) add("letters", count, {.runs = runs, .letters = count});
    add("longest_delay", 8, {.runs = runs, .longestDelay = 8});
    for (const u32 count : {1, 100}) {
      if (device == Device::kGpu) add("runs", count, {.runs = count});
    }
  }
  return true;
}();

}  // namespace
