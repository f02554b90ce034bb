// report.html: one page without scripts or links, whose size does not grow with the run.
#pragma once

#include "run/activity.hpp"
#include "run/cell_rates.hpp"

namespace ranvier {

// Of one setting.
struct Observations {
  explicit Observations(const Network& network) : raster(network), course(network) {}

  Raster raster;                   // of its first trial
  std::vector<svg::Point> growth;  // the same: the number of dynamic connections over time
  RateCourse course;
  CellRates rates;
  std::uint64_t spikes = 0;
};

class Report {
 public:
  explicit Report(const Sweep& sweep) : sweep_(sweep) {}

  // The first setting is shown in full, and the others in a row each.
  void add(std::size_t setting, const Network& network, const ExperimentCells& cells, const Observations& seen);

  void save(const std::filesystem::path& file, const RunReport& run) const;

  friend void fields(Archive& archive, Report& report) {
    archive(report.title_, report.details_, report.settingRows_, report.settings_);
  }

 private:
  const Sweep& sweep_;
  std::string title_;
  std::string details_;
  std::string settingRows_;
  std::size_t settings_ = 0;
};

}  // namespace ranvier
