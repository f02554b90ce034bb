#include "import/calibration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "import/wiring.hpp"
#include "model/portable.hpp"

namespace ranvier::import {
namespace {

using kernels::u32;

// Activity counts as calm up to these: the mean rate over that of unconnected neurons, and any one neuron's rate.
constexpr double kMostGain = 2.5;
constexpr double kHighestRate = 100;

constexpr u32 kMostCellsWhole = 5000;
constexpr u32 kSpreadCells = 2000;
constexpr u32 kHubs = 200;

double twoDigits(double value) { return std::stod(fmt::format("{:.1e}", value)); }

// Cells spread evenly over the network, and then those with the most excitation, which run wild first. Each keeps all
// its inputs. Those from outside the sample come from one of the spread cells instead, which fire as most do.
Rule sampleOf(const Network& network, std::span<const double> excitation) {
  const auto size = static_cast<u32>(excitation.size());
  std::vector<u32> place(size, UINT32_MAX);
  for (u32 i = 0; i < kSpreadCells; ++i) place[(2 * i + 1) * std::uint64_t{size} / 2 / kSpreadCells] = i;
  std::vector<u32> others;
  for (u32 cell = 0; cell < size; ++cell) {
    if (place[cell] == UINT32_MAX) others.push_back(cell);
  }
  std::ranges::partial_sort(others, others.begin() + kHubs, {},
                            [&](u32 cell) { return std::pair(-excitation[cell], cell); });
  for (u32 i = 0; i < kHubs; ++i) place[others[i]] = kSpreadCells + i;

  const Rule& whole = network.projections[0].rule;
  RowsBuilder builder(hasDelays(whole));
  forEachEdge(whole, [&](const Edge& edge) {
    if (place[edge.post] == UINT32_MAX) return;
    const u32 pre = place[edge.pre] != UINT32_MAX ? place[edge.pre] : edge.pre % kSpreadCells;
    builder.add(pre, place[edge.post], edge.weight, edge.delay);
  });
  return std::make_shared<const ConnectionRows>(std::move(builder).finish(kSpreadCells + kHubs));
}

class Trials {
 public:
  struct Rates {
    double mean;
    double highest;
  };

  Trials(const Network& whole, std::span<const double> excitation, const SimulationOptions& options)
      : options_(options), typical_(excitation.size()) {
    const Population& population = whole.populations[0];
    network_ = {.dt = whole.dt, .seed = whole.seed, .stimuli = whole.stimuli, .record = {.spikes = false}};
    network_.projections = whole.projections;
    result.cells = typical_;
    if (typical_ > kMostCellsWhole) {
      network_.projections[0].rule = sampleOf(whole, excitation);
      typical_ = kSpreadCells;
      result.cells = kSpreadCells + kHubs;
    }
    network_.populations = {{population.name, static_cast<u32>(result.cells), population.model, population.synapse}};
    // Large networks average over their neurons instead of over time.
    duration_ = std::clamp(2e5 / static_cast<double>(result.cells), 200.0, 2000.0);
    network_.duration = duration_;
  }

  Rates run(double scale) {
    network_.projections[0].weightScale = scale;
    Simulation simulation(network_, options_);
    simulation.run(duration_);
    result.seconds += simulation.statistics().runSeconds;
    result.device = simulation.device();
    const std::vector<std::uint64_t> counts = simulation.spikeCounts(network_.populations[0].name);
    const double hertz = 1000 / simulation.time();
    const double spikes = std::accumulate(counts.data(), counts.data() + typical_, 0.0);
    return {hertz * spikes / static_cast<double>(typical_), hertz * static_cast<double>(std::ranges::max(counts))};
  }

  Calibration result;

 private:
  const SimulationOptions& options_;
  std::size_t typical_;  // the first so many cells give the mean
  Network network_;
  double duration_;
};

}  // namespace

// Excitation tips into a seizure all at once, so the scale stays well below the highest that was seen to be calm.
Calibration calibrate(const Network& network, const SimulationOptions& options) {
  std::vector<double> excitation(network.populations[0].names.size());
  double total = 0;
  forEachEdge(network.projections[0].rule, [&](const Edge& edge) {
    total += std::fabs(edge.weight);
    excitation[edge.post] += std::max(edge.weight, 0.0);
  });
  if (total != 0 && !(total > 1e-200 && total < 1e200)) {
    throw InputError(network.origin.file, 0, "the weights are too large or too small to scale");
  }
  Trials trials(network, excitation, options);
  if (total > 0) {
    const double alone = trials.run(0).mean;
    const double meanInput = total / static_cast<double>(excitation.size());
    double calm = 5 / meanInput;  // in pA, for one spike of every source
    double wild = 25000 / meanInput;
    while (wild > 1.15 * calm) {
      const double middle = twoDigits(std::sqrt(calm) * std::sqrt(wild));
      const Trials::Rates rates = trials.run(middle);
      const bool isCalm =
          rates.mean <= kMostGain * alone && rates.mean >= alone / kMostGain && rates.highest <= kHighestRate;
      (isCalm ? calm : wild) = middle;
    }
    trials.result.scale = twoDigits(0.75 * calm);
  }
  trials.result.rate = trials.run(trials.result.scale).mean;
  return trials.result;
}

}  // namespace ranvier::import
