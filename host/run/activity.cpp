#include "run/activity.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/math.hpp"
#include "run/cell_rates.hpp"
#include "run/summary.hpp"

namespace ranvier {
namespace {

constexpr double kWidth = 900;

// One to one, so no two cells collide.
std::uint64_t hashOf(const Spike& spike) {
  const std::uint64_t mixed = (std::uint64_t{spike.population} << 32 | spike.neuron) * 0x9E3779B97F4A7C15;
  return (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93;
}

double sizeOf(const Population& population) {
  return population.size > 0 ? population.size : static_cast<double>(population.names.size());
}

}  // namespace

TimeBins::TimeBins(const Network& network, std::size_t most) {
  const double steps = kernels::math::roundToSteps(durationOf(network), network.dt);
  const double stepsInBin = std::ceil(steps / static_cast<double>(most));
  duration_ = steps * network.dt;
  binsInMs_ = 1 / (stepsInBin * network.dt);
  halfStep_ = 0.5 / stepsInBin;
  count_ = static_cast<std::size_t>(std::ceil(steps / stepsInBin));
}

double TimeBins::startOf(std::size_t bin) const { return std::min(static_cast<double>(bin) / binsInMs_, duration_); }

void Raster::add(std::span<const Spike> spikes) {
  for (const Spike& spike : spikes) {
    const std::uint64_t hash = hashOf(spike);
    if (hash > greatest_) continue;
    rows_.try_emplace(hash, Row{{spike.population, spike.neuron}, {}}).first->second.fired.set(bins_.of(spike.time));
    if (rows_.size() <= kRows) continue;
    rows_.erase(std::prev(rows_.end()));
    greatest_ = rows_.rbegin()->first;
    isSample_ = true;
  }
}

svg::Picture Raster::draw() const {
  constexpr std::size_t kMostLabels = 25;
  std::vector<const Row*> rows;
  rows.reserve(rows_.size());
  for (const auto& [hash, row] : rows_) rows.push_back(&row);
  std::ranges::sort(rows, {}, &Row::cell);

  // Few cells are named one by one, and many by their population.
  const auto count = static_cast<double>(rows.size());
  svg::Axis cells{.least = -0.5, .most = count - 0.5};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Cell cell = rows[i]->cell;
    const auto place = static_cast<double>(i);
    const bool hasRoom = cells.ticks.empty() || place - cells.ticks.back().value >= count / kMostLabels;
    const bool isFirst = i == 0 || rows[i - 1]->cell.population != cell.population;
    const std::string& population = network_.populations[cell.population].name;
    if (rows.size() <= kMostLabels) {
      cells.ticks.push_back(
          {place, svg::shortened((network_.populations.size() > 1 ? population + ' ' : "") + nameOf(network_, cell), 12,
                                 170)});
    } else if (isFirst && hasRoom) {
      cells.ticks.push_back({place, svg::shortened(population, 12, 120)});
    }
  }
  const double height = std::clamp(16 * count, 60.0, 400.0) + 70;
  svg::Picture picture(kWidth, height);
  const svg::Frame frame(picture, {0, 0, kWidth, height}, "", {"time (ms)", 0, bins_.startOf(bins_.count())}, cells);

  const double thickness = std::min(10.0, 0.9 * frame.inside().height / count);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto placeOf = [&](std::size_t bin) { return frame.at({bins_.startOf(bin), static_cast<double>(i)}); };
    std::string strokes;
    for (std::size_t bin = 0, first = 0; bin <= bins_.count(); ++bin) {
      if (bin < bins_.count() && rows[i]->fired[bin]) continue;
      if (first < bin) {
        strokes += fmt::format("M{:.0f} {:.1f}h{:.3g}", placeOf(first).x, placeOf(first).y,
                               std::max(1.5, placeOf(bin).x - placeOf(first).x));
      }
      first = bin + 1;
    }
    picture.path(strokes, {.stroke = svg::colour(rows[i]->cell.population), .width = thickness});
  }
  return picture;
}

RateCourse::RateCourse(const Network& network)
    : network_(network),
      bins_(network, 200),
      spikes_(std::min(kPopulations, network.populations.size()), std::vector<std::uint64_t>(bins_.count())),
      watched_(bins_.count()) {}

void RateCourse::add(std::span<const Spike> spikes) {
  for (const Spike& spike : spikes) {
    if (spike.population < spikes_.size()) ++spikes_[spike.population][bins_.of(spike.time)];
  }
}

void RateCourse::endTrial(double reached) {
  for (std::size_t bin = 0; bin < watched_.size(); ++bin) {
    watched_[bin] += std::max(0.0, std::min(reached, bins_.startOf(bin + 1)) - bins_.startOf(bin));
  }
}

svg::Picture RateCourse::draw() const {
  svg::LinePlot plot{.x = {"time (ms)", 0, bins_.startOf(bins_.count())}, .y = {"rate (Hz)", 0}};
  for (std::size_t population = 0; population < spikes_.size(); ++population) {
    svg::Series& series = plot.series.emplace_back(
        svg::Series{network_.populations[population].name, {}, {.stroke = svg::colour(population), .width = 1.5}});
    for (std::size_t bin = 0; bin < watched_.size() && watched_[bin] > network_.dt / 2; ++bin) {
      const double neuronMs = watched_[bin] * sizeOf(network_.populations[population]);
      series.points.push_back({(bins_.startOf(bin) + bins_.startOf(bin + 1)) / 2,
                               1000 * static_cast<double>(spikes_[population][bin]) / neuronMs});
    }
  }
  svg::Picture picture(kWidth, 280);
  svg::draw(picture, {0, 0, kWidth, 280}, plot);
  return picture;
}

}  // namespace ranvier
