// Makes a model of an edge list: leaky neurons under a noisy drive, with weights scaled by trial.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "io/csv.hpp"
#include "io/edge_list.hpp"
#include "io/result_folder.hpp"
#include "model/math.hpp"

namespace ranvier {
namespace {

constexpr double kDt = 0.1;
constexpr double kDelay = 1;
constexpr double kDuration = 1000;
// Alone, this drive makes a neuron with the default parameters fire at a few Hz.
constexpr double kDriveRate = 500;
constexpr double kDriveWeight = 250;

// Activity counts as calm up to these: the mean rate over that of unconnected neurons, and any one neuron's rate.
constexpr double kMostGain = 2.5;
constexpr double kHighestRate = 100;

Network networkOf(EdgeList& list, std::uint64_t seed) {
  Network network{.dt = kDt, .seed = seed};
  network.populations = {{.name = "neurons", .model = "lif", .synapse = "current", .names = std::move(list.names)}};
  network.projections.push_back({.from = "neurons", .to = "neurons", .rule = std::move(list.edges), .delay = kDelay});
  network.stimuli = {{.to = "neurons", .source = Poisson{kDriveRate}, .weight = kDriveWeight}};
  network.record.spikes = false;
  return network;
}

double twoDigits(double value) { return std::stod(fmt::format("{:.1e}", value)); }

class Calibration {
 public:
  Calibration(Network& network, const SimulationOptions& options)
      : network_(network),
        options_(options),
        // Large networks average over their neurons instead of over time.
        duration_(std::clamp(2e5 / static_cast<double>(network.populations[0].names.size()), 200.0, 2000.0)) {
    network.duration = duration_;
  }

  // Excitation tips into a seizure all at once, so the scale stays well below the highest that was seen to be calm.
  double findScale() {
    const auto& edges = std::get<ConnectionTable>(network_.projections[0].rule);
    const double total = std::transform_reduce(edges.weight.begin(), edges.weight.end(), 0.0, std::plus(),
                                               [](double weight) { return std::fabs(weight); });
    const double alone = tryScale(0).mean;
    if (total == 0) return 1;
    if (!(total > 1e-200 && total < 1e200)) {
      throw InputError(edges.origin.file, 0, "the weights are too large or too small to scale");
    }
    const double meanInput = total / static_cast<double>(network_.populations[0].names.size());
    double calm = 5 / meanInput;  // in pA, for one spike of every source
    double wild = 25000 / meanInput;
    while (wild > 1.15 * calm) {
      const double middle = twoDigits(std::sqrt(calm) * std::sqrt(wild));
      const Rates rates = tryScale(middle);
      const bool isCalm =
          rates.mean <= kMostGain * alone && rates.mean >= alone / kMostGain && rates.highest <= kHighestRate;
      (isCalm ? calm : wild) = middle;
    }
    return twoDigits(0.75 * calm);
  }

  struct Rates {
    double mean;
    double highest;
  };

  Rates tryScale(double scale) {
    network_.projections[0].weightScale = scale;
    Simulation simulation(network_, options_);
    simulation.run(duration_);
    const Statistics statistics = simulation.statistics();
    seconds += statistics.runSeconds;
    device = simulation.device();
    const auto most = static_cast<double>(std::ranges::max(simulation.spikeCounts("neurons")));
    return {statistics.rates[0], 1000 * most / simulation.time()};
  }

  double seconds = 0;
  Device device = Device::kCpu;

 private:
  Network& network_;
  const SimulationOptions& options_;
  double duration_;
};

void countPairs(const EdgeList& list, ImportReport& report) {
  const ConnectionTable& edges = list.edges;
  std::vector<std::uint64_t> pairs(edges.pre.size());
  std::ranges::transform(edges.pre, edges.post, pairs.begin(),
                         [](std::uint64_t pre, std::uint64_t post) { return pre << 32 | post; });
  std::ranges::sort(pairs);
  pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
  std::vector<std::uint32_t> targets(list.names.size());
  for (const std::uint64_t pair : pairs) ++targets[pair >> 32];
  report.neurons = list.names.size();
  report.rows = edges.pre.size();
  report.pairs = pairs.size();
  report.weightSum = static_cast<double>(std::accumulate(edges.weight.begin(), edges.weight.end(), 0.0L));
  report.mostTargets = list.names[static_cast<std::size_t>(std::ranges::max_element(targets) - targets.begin())];
}

std::string settleDelays(std::vector<double>& delays) {
  if (delays.empty()) return fmt::format("The file has no delays, so each is {} ms.", kDelay);
  std::uint64_t raised = 0;
  for (double& delay : delays) {
    if (delay < 0 || kernels::math::roundToSteps(delay, kDt) >= 1) continue;
    delay = kDt;
    ++raised;
  }
  return fmt::format("{} delays rounded to zero, and became one step of {} ms.", raised, kDt);
}

void writeTables(const Network& network, ResultFolder& folder) {
  std::vector<std::string> cells;
  OutputFile names(folder.draft("neurons.csv"));
  names.write("name\n");
  for (const std::string& name : network.populations[0].names) names.write(cells.emplace_back(csvCell(name)), '\n');
  names.close();

  const auto& edges = std::get<ConnectionTable>(network.projections[0].rule);
  OutputFile file(folder.draft("edges.csv"));
  NumberTexts numbers;
  file.write(edges.delay.empty() ? "pre,post,weight\n" : "pre,post,weight,delay\n");
  for (std::size_t row = 0; row < edges.pre.size(); ++row) {
    file.write(cells[edges.pre[row]], ',', cells[edges.post[row]], ',', numbers(edges.weight[row]));
    if (!edges.delay.empty()) file.write(',', numbers(edges.delay[row]));
    file.write('\n');
  }
  file.close();
}

void writeModel(const Network& network, const ImportReport& report, ResultFolder& folder) {
  const Projection& projection = network.projections[0];
  const bool hasDelays = !std::get<ConnectionTable>(projection.rule).delay.empty();
  OutputFile file(folder.draft("model.toml"));
  for (const std::string& assumption : report.assumptions) file.write("# ", assumption, '\n');
  file.write(fmt::format(R"(
format = {}
dt = {}
duration = {}
seed = {}

[populations.neurons]
model = "lif"
synapse = "current"
size = {}
names = "neurons.csv"

[[projections]]
from = "neurons"
to = "neurons"
file = "edges.csv"
weight_scale = {}  # pA for each unit of the file's weights
{}
[[stimuli]]  # background noise
to = "neurons"
rate = {}
weight = {}
)",
                         kFormatVersion, kDt, kDuration, network.seed, report.neurons, projection.weightScale,
                         hasDelays ? "" : fmt::format("delay = {}\n", kDelay), kDriveRate, kDriveWeight));
  file.close();
}

}  // namespace

ImportReport importEdgeList(const std::filesystem::path& file, const ImportOptions& options) {
  ResultFolder folder(options.output, file.stem().string(), {"model.toml", "neurons.csv", "edges.csv"}, {file});
  EdgeList list = readEdgeList(file, options);
  ImportReport report;
  countPairs(list, report);
  report.assumptions = std::move(list.assumptions);
  report.assumptions.push_back(settleDelays(list.edges.delay));

  Network network = networkOf(list, options.seed);
  Calibration calibration(network, options.simulation);
  const double scale = calibration.findScale();
  const double rate = calibration.tryScale(scale).mean;
  report.assumptions.push_back(fmt::format(
      "Cells are leaky integrate-and-fire neurons under Poisson noise. A weight of 1 is {} pA, at which they fire at "
      "about {:.1f} Hz.",
      scale, rate));

  writeTables(network, folder);
  writeModel(network, report, folder);
  report.folder = folder.finish(calibration.device, options.seed, calibration.seconds,
                                {{"neurons", report.neurons},
                                 {"rows", report.rows},
                                 {"pairs", report.pairs},
                                 {"weight_sum", report.weightSum},
                                 {"most_targets", report.mostTargets},
                                 {"weight_scale", scale},
                                 {"assumptions", report.assumptions}});
  return report;
}

}  // namespace ranvier
