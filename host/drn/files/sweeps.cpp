// Accuracy against the maximum delay and one other thing, as a table and a plot.
#include <fmt/format.h>

#include <algorithm>

#include "base/output_file.hpp"
#include "base/require.hpp"
#include "base/text.hpp"
#include "drn/checks.hpp"
#include "drn/files/results.hpp"
#include "io/plot.hpp"

namespace ranvier::drn {
namespace {

using kernels::u32;
using kernels::u64;

// Accuracies in lines and along them, for each run.
struct Grid {
  std::string lineColumn;
  std::string pointColumn;
  std::vector<double> lines;
  std::vector<double> points;
  std::function<double(u64 line, u64 point, u32 run)> accuracy;
};

template <class T>
void settle(std::vector<T>& values, std::vector<T> defaults, T unit) {
  for (T& value : defaults) value *= unit;
  if (values.empty()) values = std::move(defaults);
  requireWithin("the length of a list", static_cast<double>(values.size()), 1, 100);
  for (const T value : values) requireWithin("a value in a list", value, 0, 1e6);
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

void addRuns(const Sweep& sweep, double maxDelay, u32 links, std::vector<Settings>& all) {
  requireWithin("runs", sweep.runs, 1, 1000);
  for (u32 run = 0; run < sweep.runs; ++run) {
    Settings& settings = all.emplace_back(sweep.settings);
    settings.maxDelay = maxDelay;
    settings.links = links;
    settings.seed += run;
  }
}

// The points stand evenly apart, since they usually double.
void report(Results& results, const std::string& name, const Grid& grid, u32 runs, svg::LinePlot plot) {
  OutputFile file(results.draft(name + ".csv"));
  file.write(fmt::format("{},{},accuracy,lowest,highest\n", grid.lineColumn, grid.pointColumn));
  results.say(grid.pointColumn, fmt::format("{:6g}", fmt::join(grid.points, "")));
  plot.y = {.label = "cross-validated accuracy (%)"};
  plot.x.least = -0.25;
  plot.x.most = static_cast<double>(grid.points.size()) - 0.75;
  for (const double point : grid.points) {
    plot.x.ticks.push_back({static_cast<double>(plot.x.ticks.size()), fmt::format("{:g}", point)});
  }
  for (u64 line = 0; line < grid.lines.size(); ++line) {
    svg::Series& series = plot.series[line];
    series.style.stroke = svg::colour(line);
    series.markers = true;
    std::string percents;
    for (u64 point = 0; point < grid.points.size(); ++point) {
      std::vector<double> all(runs);
      double mean = 0;
      for (u32 run = 0; run < runs; ++run) mean += (all[run] = grid.accuracy(line, point, run)) / runs;
      file.write(fmt::format("{},{},{:.6f},{:.6f},{:.6f}\n", grid.lines[line], grid.points[point], mean,
                             std::ranges::min(all), std::ranges::max(all)));
      series.points.push_back({static_cast<double>(point), 100 * mean});
      percents += fmt::format("{:6.1f}", 100 * mean);
    }
    results.say(series.name, percents);
  }
  file.close();
  svg::draw(plot).save(results.draft(name + ".svg"));
}

}  // namespace

Report sweepToFolder(const DataFile& file, Sweep sweep, const FolderOptions& options) {
  Results results(options, "sweep", {"sweep.csv", "sweep.svg"}, {file.path}, Results::Work::kTraining);
  settle(sweep.maxDelays, {0.5, 1, 2, 4, 8, 12, 24}, sweep.settings.width);
  settle(sweep.links, {1, 2, 4, 8}, 1U);
  const Data data = readData(file);
  std::vector<Settings> settings;
  svg::LinePlot plot{"Time against space: " + file.path.filename().string(), {"maximum delay (ticks)"}};
  for (const u32 links : sweep.links) {
    for (const double maxDelay : sweep.maxDelays) addRuns(sweep, maxDelay, links, settings);
    plot.series.push_back({counted(links, "link")});
  }
  const std::vector<Validation> validations = crossValidate(data, settings, sweep.folds, results.forTraining());
  const auto accuracy = [&](u64 line, u64 point, u32 run) {
    return validations[(line * sweep.maxDelays.size() + point) * sweep.runs + run].accuracy;
  };
  results.describe(data);
  report(results, "sweep", {"links", "max_delay", {sweep.links.begin(), sweep.links.end()}, sweep.maxDelays, accuracy},
         sweep.runs, plot);
  return results.finish(sweep.settings.seed);
}

Report jitterToFolder(const DataFile& file, Sweep sweep, const FolderOptions& options) {
  Results results(options, "jitter", {"jitter.csv", "jitter.svg"}, {file.path}, Results::Work::kTraining);
  settle(sweep.maxDelays, {1, 2, 4, 12, 24}, sweep.settings.width);
  settle(sweep.jitters, {0, 0.02, 0.05, 0.1, 0.2, 0.5, 1}, sweep.settings.width);
  const Data data = readData(file);
  std::vector<Settings> settings;
  svg::LinePlot plot{"Jitter in the delays: " + file.path.filename().string(),
                     {"standard deviation of the jitter (ticks)"}};
  for (const double maxDelay : sweep.maxDelays) {
    addRuns(sweep, maxDelay, sweep.settings.links, settings);
    plot.series.push_back({fmt::format("delays ≤ {:g}", maxDelay)});
  }
  const std::vector<std::vector<double>> accuracies =
      accuracyWithJitter(data, settings, sweep.jitters, sweep.folds, results.forTraining());
  const auto accuracy = [&](u64 line, u64 point, u32 run) { return accuracies[line * sweep.runs + run][point]; };
  results.describe(data);
  report(results, "jitter", {"max_delay", "jitter", sweep.maxDelays, sweep.jitters, accuracy}, sweep.runs, plot);
  return results.finish(sweep.settings.seed);
}

}  // namespace ranvier::drn
