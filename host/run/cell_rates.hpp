// Each cell's firing rate over the trials of one setting.
#pragma once

#include "base/output_file.hpp"
#include "run/recorder.hpp"

namespace ranvier {

class CellRates {
 public:
  void add(const Network& network, const Simulation& trial);

  std::uint64_t trials() const { return trials_; }
  std::uint64_t activeCells() const;

  double meanOf(Cell cell) const { return cells_[cell.population][cell.neuron].mean; }
  double sdOf(Cell cell) const;  // 0 for one trial

  // At most `count` that fired, the highest rate first. `except` is ascending.
  std::vector<Cell> mostActive(std::size_t count, std::span<const Cell> except) const;

  // A row for each cell, which begins with `prefix`.
  void write(OutputFile& file, std::string_view prefix, std::span<const NeuronCells> names) const;

  friend void fields(Archive& archive, CellRates& rates) { archive(rates.cells_, rates.trials_); }

 private:
  struct Moments {
    double mean = 0;
    double squares = 0;  // of the differences from it

    friend void fields(Archive& archive, Moments& moments) { archive(moments.mean, moments.squares); }
  };

  std::vector<std::vector<Moments>> cells_;
  std::uint64_t trials_ = 0;
};

std::string nameOf(const Network& network, Cell cell);

}  // namespace ranvier
