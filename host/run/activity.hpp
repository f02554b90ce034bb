// What the report's pictures need of a stream of spikes, in memory that does not grow with the run.
#pragma once

#include <bitset>
#include <map>

#include "io/plot.hpp"
#include "ranvier/simulation.hpp"

namespace ranvier {

// Cuts a run into at most so many equal numbers of steps.
class TimeBins {
 public:
  TimeBins(const Network& network, std::size_t most);

  std::size_t count() const { return count_; }
  std::size_t of(double time) const { return static_cast<std::size_t>(time * binsInMs_ + halfStep_); }
  double startOf(std::size_t bin) const;

 private:
  double duration_;
  double binsInMs_;
  double halfStep_;  // in bins
  std::size_t count_;
};

// The spikes of a sample of the cells that fire.
class Raster {
 public:
  static constexpr std::size_t kRows = 200;

  explicit Raster(const Network& network) : network_(network), bins_(network, kColumns) {}

  void add(std::span<const Spike> spikes);
  bool isSample() const { return isSample_; }
  std::size_t rows() const { return rows_.size(); }
  svg::Picture draw() const;

 private:
  static constexpr std::size_t kColumns = 760;

  struct Row {
    Cell cell;
    std::bitset<kColumns> fired;
  };

  const Network& network_;
  TimeBins bins_;
  // By hash. Only the least stay, and each of those has been here since its first spike.
  std::map<std::uint64_t, Row> rows_;
  std::uint64_t greatest_ = UINT64_MAX;
  bool isSample_ = false;
};

// The rates of the first populations over time.
class RateCourse {
 public:
  static constexpr std::size_t kPopulations = 10;

  explicit RateCourse(const Network& network);

  void add(std::span<const Spike> spikes);
  void endTrial(double reached);
  svg::Picture draw() const;

 private:
  const Network& network_;
  TimeBins bins_;
  std::vector<std::vector<std::uint64_t>> spikes_;
  std::vector<double> watched_;  // ms of each bin, in all trials
};

}  // namespace ranvier
