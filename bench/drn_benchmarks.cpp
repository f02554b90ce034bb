// Varies one thing at a time about a batch of Delayed Response Networks. The time is that of 500 steps of all of them.
#include <benchmark/benchmark.h>

#include <random>
#include <ranvier/drn.hpp>

namespace {

using namespace ranvier;

struct Shape {
  std::uint32_t models;
  std::uint32_t features = 4;
  std::uint32_t classes = 3;
};

// Each class is a cloud around a random centre.
drn::Data clouds(const Shape& shape) {
  drn::Data data;
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  std::vector<double> centres(std::size_t{shape.classes} * shape.features);
  for (double& centre : centres) centre = 4 * normal(random) / std::sqrt(shape.features);
  for (std::uint32_t i = 0; i < shape.features; ++i) data.features.push_back(std::to_string(i));
  for (std::uint32_t c = 0; c < shape.classes; ++c) data.classes.push_back(std::to_string(c));
  for (std::uint32_t row = 0; row < 4000; ++row) {
    const std::size_t label = data.labels.emplace_back(row % shape.classes);
    for (std::uint32_t i = 0; i < shape.features; ++i) {
      data.values.push_back(centres[label * shape.features + i] + normal(random));
    }
  }
  return data;
}

void train(benchmark::State& state, Device device, drn::Method method, Shape shape) {
  const drn::Data data = clouds(shape);
  const drn::Settings settings{.method = method, .tune = false, .steps = 500, .members = shape.models};
  drn::Usage usage;
  try {
    while (state.KeepRunning()) {
      drn::train(data, settings, {{device, 1}, {}, &usage});
      state.SetIterationTime(usage.seconds);
    }
    state.counters["models"] = benchmark::Counter(shape.models, benchmark::Counter::kIsIterationInvariantRate);
  } catch (const InputError& absent) {
    state.SkipWithError(absent.what());
  }
}

void addAll(Device device, drn::Method method) {
  const bool onGpu = device == Device::kGpu;
  const auto add = [&](const std::string& axis, std::uint32_t Shape::* field,
                       std::initializer_list<std::uint32_t> values) {
    for (const std::uint32_t value : values) {
      Shape shape{onGpu ? 132U : 1U};
      shape.*field = value;
      const std::string name = std::string(toString(device)) +
                               (method == drn::Method::kEvolve ? "/drn/evolve/" : "/drn/gradient/") + axis + '/' +
                               std::to_string(value);
      benchmark::RegisterBenchmark(name.c_str(), train, device, method, shape)
          ->UseManualTime()
          ->Unit(benchmark::kMillisecond);
    }
  };
  if (onGpu) add("models", &Shape::models, {8, 1000});
  add("features", &Shape::features, {4, 64, 784});
  add("classes", &Shape::classes, {2, 10});
}

[[maybe_unused]] const bool kRegistered = [] {
  for (const Device device : {Device::kCpu, Device::kGpu}) {
    for (const drn::Method method : {drn::Method::kGradient, drn::Method::kEvolve}) addAll(device, method);
  }
  return true;
}();

}  // namespace
