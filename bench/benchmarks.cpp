// Varies one thing at a time about a network, on the CPU and the GPU. The time is that of one step, or of one build.
#include <benchmark/benchmark.h>

#include <cmath>
#include <functional>
#include <ranvier/simulation.hpp>
#include <string>

namespace {

using namespace ranvier;

// Neurons that fire at random and never because of their input, so that only the named axis changes the work.
struct Shape {
  std::uint32_t neurons = 20000;
  std::uint32_t inDegree = 1000;
  double rate = 10;
  double delaySteps = 15;
  double skew = 0;  // the source of rank r has a share of the connections in proportion to r^-skew
};

Network hardwired(const Shape& shape) {
  Network network{.dt = 0.1, .record = {.spikes = false}};
  constexpr std::uint32_t kClasses = 10;
  Populations all;
  std::vector<double> shares;
  double total = 0;
  for (std::uint32_t rank = 0, first = 0; rank < kClasses; ++rank) {
    // Each class is twice the size of the one before.
    const std::uint32_t end = shape.neurons >> (kClasses - 1 - rank);
    const std::string& name = all.names.emplace_back(std::to_string(rank));
    network.populations.push_back({name, end - first, "lif", "current", {{"v_threshold", 1e6}}});
    network.stimuli.push_back({.to = name, .source = Poisson{shape.rate}});
    total += shares.emplace_back((end - first) * std::pow(end, -shape.skew));
    first = end;
  }
  for (std::uint32_t rank = 0; rank < kClasses; ++rank) {
    const auto count = static_cast<std::uint64_t>(shares[rank] / total * shape.neurons * shape.inDegree);
    network.projections.push_back({.from = all.names[rank],
                                   .to = all,
                                   .rule = Count{count},
                                   .weight = Normal{87.8, 8.8},
                                   .delay = Uniform{0.1, 0.1 * shape.delaySteps}});
  }
  return network;
}

Network driven(double rate) {
  return {.dt = 0.1,
          .populations = {{"cells", 20000, "lif", "delta", {{"v_threshold", 1e6}}}},
          .stimuli = {{.to = "cells", .source = Poisson{rate}, .weight = 0.1}}};
}

Network learning(std::uint32_t neurons, double horizon, Rule rule, double rate) {
  return {.populations = {{"cells", neurons, "threshold", "", {{"threshold", 1e6}}}},
          .pathways = {{"cells", "cells", horizon, std::move(rule)}},
          .stimuli = {{.to = "cells", .source = Poisson{rate}}},
          .record = {.spikes = false}};
}

using Make = std::function<Network(double)>;

void measureSteps(benchmark::State& state, Device device, const Make& make) {
  constexpr std::int64_t kSteps = 1000;
  Simulation simulation(make(static_cast<double>(state.range(0))), {.device = device, .threads = 1});
  simulation.step(kSteps);
  const std::uint64_t before = simulation.statistics().synapticEvents;
  while (state.KeepRunningBatch(kSteps)) simulation.step(kSteps);
  const auto events = static_cast<double>(simulation.statistics().synapticEvents - before);
  state.counters["events"] = {events, benchmark::Counter::kIsRate};
}

void measureBuild(benchmark::State& state, Device device, const Make& make) {
  const Network network = make(static_cast<double>(state.range(0)));
  Statistics last;
  while (state.KeepRunning()) last = Simulation(network, {.device = device, .threads = 1}).statistics();
  const auto synapses = static_cast<double>(last.connections);
  state.counters["synapses"] = {synapses, benchmark::Counter::kIsIterationInvariantRate};
  state.counters["bytes_each"] = static_cast<double>(last.peakBytes) / synapses;
}

void addAll(Device device) {
  const auto add = [&](const std::string& name, const std::vector<std::int64_t>& values, const Make& make,
                       decltype(&measureSteps) measure = measureSteps) {
    auto* benchmark =
        benchmark::RegisterBenchmark((std::string(toString(device)) + '/' + name).c_str(), measure, device, make);
    benchmark->UseRealTime()->Unit(measure == measureSteps ? benchmark::kMicrosecond : benchmark::kMillisecond);
    if (measure == measureSteps) benchmark->Iterations(2000);
    for (const std::int64_t value : values) benchmark->Arg(value);
  };
  const auto whole = [](double value) { return static_cast<std::uint32_t>(value); };
  const Make ofSize = [=](double size) { return hardwired({.neurons = whole(size)}); };
  add("build/neurons", {5000, 80000}, ofSize, measureBuild);
  add("hardwired/neurons", {1000, 20000, 80000}, ofSize);
  add("hardwired/in_degree", {10, 100}, [=](double degree) { return hardwired({.inDegree = whole(degree)}); });
  add("hardwired/rate", {1, 100}, [](double rate) { return hardwired({.rate = rate}); });
  add("hardwired/delay_steps", {1, 100, 1000}, [](double steps) { return hardwired({.delaySteps = steps}); });
  add("hardwired/skew_percent", {50, 100}, [](double skew) { return hardwired({.skew = skew / 100}); });
  add("poisson/rate", {0, 10, 1000, 20000}, driven);
  add("listed_pairs/neurons", {10000, 100000},
      [=](double size) { return learning(whole(size), 8, InDegree{200}, 10); });
  add("listed_pairs/horizon", {2, 32}, [](double horizon) { return learning(10000, horizon, InDegree{200}, 10); });
  add("all_pairs/rate", {1, 4}, [](double rate) { return learning(10000, 8, AllToAll{}, rate); });
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  addAll(Device::kCpu);
  try {
    benchmark::AddCustomContext("gpu", Simulation(driven(0), {.device = Device::kGpu}).deviceDescription());
    addAll(Device::kGpu);
  } catch (const InputError& absent) {
    benchmark::AddCustomContext("gpu", absent.what());
  }
  benchmark::RunSpecifiedBenchmarks();
}
