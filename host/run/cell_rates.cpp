#include "run/cell_rates.hpp"

#include <algorithm>
#include <cmath>

namespace ranvier {
namespace {

// Hides the rounding of the running mean.
double toMicrohertz(double rate) { return std::round(rate * 1e6) / 1e6; }

}  // namespace

// Welford's running moments.
void CellRates::add(const Network& network, const Simulation& trial) {
  const double seconds = trial.time() / 1000;
  if (seconds == 0) return;
  ++trials_;
  const std::vector<std::vector<std::uint64_t>> counts = trial.spikeCounts();
  cells_.resize(network.populations.size());
  for (std::size_t population = 0; population < cells_.size(); ++population) {
    cells_[population].resize(counts[population].size());
    for (std::size_t neuron = 0; Moments& cell : cells_[population]) {
      const double rate = static_cast<double>(counts[population][neuron++]) / seconds;
      const double difference = rate - cell.mean;
      cell.mean += difference / static_cast<double>(trials_);
      cell.squares += difference * (rate - cell.mean);
    }
  }
}

std::uint64_t CellRates::activeCells() const {
  std::uint64_t active = 0;
  for (const auto& population : cells_) {
    for (const Moments& cell : population) active += cell.mean > 0 ? 1 : 0;
  }
  return active;
}

double CellRates::sdOf(Cell cell) const {
  return trials_ < 2 ? 0 : std::sqrt(cells_[cell.population][cell.neuron].squares / static_cast<double>(trials_ - 1));
}

std::vector<Cell> CellRates::mostActive(std::size_t count, std::span<const Cell> except) const {
  std::vector<Cell> active;
  for (std::uint32_t population = 0; population < cells_.size(); ++population) {
    for (Cell cell{population, 0}; cell.neuron < cells_[population].size(); ++cell.neuron) {
      if (meanOf(cell) > 0 && !std::ranges::binary_search(except, cell)) active.push_back(cell);
    }
  }
  std::vector<Cell> most(std::min(count, active.size()));
  const auto rank = [&](Cell cell) { return std::pair(-meanOf(cell), cell); };
  std::ranges::partial_sort_copy(active, most, {}, rank, rank);
  return most;
}

void CellRates::write(OutputFile& file, std::string_view prefix, std::span<const NeuronCells> names) const {
  NumberTexts numbers;
  for (std::uint32_t population = 0; population < cells_.size(); ++population) {
    for (Cell cell{population, 0}; cell.neuron < cells_[population].size(); ++cell.neuron) {
      file.write(prefix);
      names[population].write(file, cell.neuron, ',');
      file.write(numbers(toMicrohertz(meanOf(cell))), ',');
      file.write(numbers(toMicrohertz(sdOf(cell))), '\n');
    }
  }
}

std::string nameOf(const Network& network, Cell cell) {
  const std::vector<std::string>& names = network.populations[cell.population].names;
  return names.empty() ? std::to_string(cell.neuron) : names[cell.neuron];
}

}  // namespace ranvier
