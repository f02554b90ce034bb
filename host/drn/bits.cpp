#include "model/drn/bits.hpp"

#include <fmt/format.h>

#include <atomic>
#include <numeric>

#include "base/require.hpp"
#include "base/text.hpp"
#include "cpu/threads.hpp"
#include "drn/bit_solver.hpp"
#include "drn/checks.hpp"
#include "model/drn/training.hpp"
#include "ranvier/error.hpp"
#include "simulation/device_choice.hpp"

namespace ranvier::drn {
namespace {

using namespace kernels;
using kernels::drn::Draw;
using kernels::drn::keyFor;
using kernels::drn::PulseTrain;

constexpr u32 kMostLinks = 1 << 16;

u32 checkedLinkCount(std::span<const u32> layers) {
  requireWithin("the number of layers", static_cast<double>(layers.size()), 2, 64);
  for (const u32 size : layers) requireWithin("a layer's size", size, 1, kMostLinks);
  double links = 0;
  for (u64 layer = 1; layer < layers.size(); ++layer) links += static_cast<double>(layers[layer - 1]) * layers[layer];
  requireWithin("the number of links", links, 1, kMostLinks);
  return static_cast<u32>(links);
}

PulseTrain trainOf(std::string_view pattern) {
  requireWithin("a pattern's length", static_cast<double>(pattern.size()), 1, kMostBits);
  if (pattern.find_first_not_of("01") != std::string_view::npos) {
    throw InputError(fmt::format("a pattern is made of 0 and 1, but this is {}", inQuotes(pattern)));
  }
  PulseTrain train = 0;
  for (u64 tick = 0; tick < pattern.size(); ++tick) train |= PulseTrain{pattern[tick] == '1'} << tick;
  return train;
}

struct Task {
  std::span<const u32> layers;
  u32 maxDelay;
  std::vector<PulseTrain> targets;
  u32 length;

  u32 bitsRight(std::span<const u32> delays, std::vector<PulseTrain>& units) const {
    const std::span<const PulseTrain> outputs = kernels::drn::propagate(layers, delays.data(), units);
    PulseTrain wrong = 0;
    for (u64 i = 0; i < targets.size(); ++i) wrong |= outputs[i] ^ targets[i];
    return std::min(kernels::drn::silentTicks(wrong), length);
  }
};

// A (1+1) evolution strategy. It redraws one delay, and others with halving chances, and keeps what is no worse.
LearntBits search(const Task& task, u32 steps, RandomStream random) {
  LearntBits best{{{task.layers.begin(), task.layers.end()}, std::vector<u32>(checkedLinkCount(task.layers))}};
  std::vector<u32>& delays = best.network.delays;
  for (u32& delay : delays) delay = 1 + random.below(task.maxDelay);
  std::vector<PulseTrain> units;
  std::vector<u32> mutant;
  best.bits = task.bitsRight(delays, units);
  for (u32 step = 0; step < steps && best.bits < task.length; ++step) {
    mutant = delays;
    do {
      const u32 link = random.below(mutant.size());
      mutant[link] = 1 + random.below(task.maxDelay);
    } while (random.next() % 2 == 0);
    const u32 bits = task.bitsRight(mutant, units);
    if (bits < best.bits) continue;
    best.bits = bits;
    delays.swap(mutant);
  }
  return best;
}

// Larger networks get more steps, until the work of each step outweighs that.
u32 stepsFor(u32 links, u32 maxDelay, double effort) {
  return static_cast<u32>(std::min(effort * links * maxDelay, effort * 1e6 / links)) + 1;
}

u32 threadsFor(const BitOptions& options) { return chooseDevice(options.hardware, {}).threads; }

// The first of the best, whatever the number of threads.
LearntBits searchWithRestarts(const Task& task, const BitOptions& options) {
  constexpr u32 kRestarts = 16;
  const u32 steps = stepsFor(checkedLinkCount(task.layers), task.maxDelay, 500);
  std::vector<LearntBits> results(kRestarts);
  std::atomic<u64> perfect = kRestarts;
  cpu::forEachTask(kRestarts, threadsFor(options), [&](u64 restart, u32 /*thread*/) {
    if (restart > perfect) return;
    results[restart] = search(task, steps, {keyFor(options.seed, Draw::kBitSearch), static_cast<u32>(restart)});
    if (results[restart].bits == task.length) perfect = restart;
  });
  return *std::ranges::max_element(results, {}, &LearntBits::bits);
}

Capacity sampledCapacity(u32 maxDelay, const BitOptions& options, u32 threads) {
  constexpr u32 kTargets = 100;
  const u32 ticks = std::min<u32>((options.layers.size() - 1) * (maxDelay - 1) + 1, kMostBits);
  const u32 steps = stepsFor(checkedLinkCount(options.layers), maxDelay, 50);
  std::vector<u32> bits(kTargets);
  cpu::forEachTask(kTargets, threads, [&](u64 target, u32 /*thread*/) {
    RandomStream random(keyFor(options.seed, Draw::kBitTarget), target);
    PulseTrain train = 0;
    for (u32 word = 0; word < kMostBits / 32; ++word) train = train << 32 | random.next();
    bits[target] = search({options.layers, maxDelay, {train}, ticks}, steps, random).bits;
  });
  return {maxDelay, "", std::ranges::min(bits), std::reduce(bits.begin(), bits.end(), 0.0) / kTargets, ticks};
}

}  // namespace

std::vector<std::string> patternsOf(const BitNetwork& network, u32 length) {
  const u32 links = checkedLinkCount(network.layers);
  if (network.delays.size() != links) {
    throw InputError(fmt::format("the network needs {} delays, but has {}", links, network.delays.size()));
  }
  for (const u32 delay : network.delays) requireWithin("a delay", delay, 1, kLongestBitDelay);
  requireWithin("a pattern's length", length, 1, kMostBits);
  std::vector<PulseTrain> units;
  std::vector<std::string> patterns;
  for (const PulseTrain train : kernels::drn::propagate(network.layers, network.delays.data(), units)) {
    std::string& pattern = patterns.emplace_back();
    for (u32 tick = 0; tick < length; ++tick) pattern += (train >> tick & 1) != 0 ? '1' : '0';
  }
  return patterns;
}

bool isSolvedExactly(const std::vector<u32>& layers) {
  return (layers.size() == 2 || layers.size() == 3) && layers.back() == 1;
}

LearntBits learnBits(const std::vector<std::string>& patterns, u32 maxDelay, const BitOptions& options) {
  checkedLinkCount(options.layers);
  requireWithin("the maximum delay", maxDelay, 1, kLongestBitDelay);
  if (patterns.size() != options.layers.back()) {
    throw InputError(
        fmt::format("each output needs one pattern, but there are {} for {}", patterns.size(), options.layers.back()));
  }
  Task task{options.layers, maxDelay, {}, static_cast<u32>(patterns[0].size())};
  for (const std::string& pattern : patterns) {
    task.targets.push_back(trainOf(pattern));
    if (pattern.size() != task.length) throw InputError("the patterns differ in length");
  }
  if (!isSolvedExactly(options.layers)) return searchWithRestarts(task, options);
  LearntBits learnt{{options.layers, solveBits(options.layers, patterns[0], maxDelay)}};
  std::vector<PulseTrain> units;
  learnt.bits = task.bitsRight(learnt.network.delays, units);
  return learnt;
}

std::vector<Capacity> capacity(u32 maxDelay, const BitOptions& options) {
  checkedLinkCount(options.layers);
  requireWithin("the maximum delay", maxDelay, 1, kLongestBitDelay);
  if (options.layers.back() != 1) throw InputError("capacity is that of a network with one output");
  const u32 threads = threadsFor(options);
  std::vector<Capacity> table;
  for (u32 delay = 1; delay <= maxDelay; ++delay) {
    table.push_back(isSolvedExactly(options.layers) ? exactCapacity(options.layers, delay)
                                                    : sampledCapacity(delay, options, threads));
  }
  return table;
}

}  // namespace ranvier::drn
