#include "run/spike_replay.hpp"

#include <algorithm>
#include <charconv>

#include "base/archive.hpp"
#include "io/csv.hpp"
#include "run/summary.hpp"

namespace ranvier {
namespace {

// With its quotes, if it has any.
std::string_view takeCell(std::string_view& row) {
  std::size_t end = 0;
  for (bool quoted = false; end < row.size() && (quoted || row[end] != ','); ++end) quoted ^= row[end] == '"';
  const std::string_view cell = row.substr(0, end);
  row.remove_prefix(std::min(end + 1, row.size()));
  return cell;
}

template <class Number>
Number numberIn(std::string_view cell) {
  Number number{};
  expect(std::from_chars(cell.data(), cell.data() + cell.size(), number).ec == std::errc());
  return number;
}

std::uint32_t numberOf(const auto& numbers, std::string_view cell) {
  const auto found = numbers.find(cell);
  expect(found != numbers.end());
  return found->second;
}

}  // namespace

SpikeReplay::SpikeReplay(const std::filesystem::path& file, bool numbered)
    : in_(file, std::ios::binary), numbered_(numbered) {
  readRow();  // the header
  readRow();
}

void SpikeReplay::readRow() {
  if (!std::getline(in_, row_)) row_.clear();
  for (std::string more; std::ranges::count(row_, '"') % 2 == 1 && std::getline(in_, more);) row_ += '\n' + more;
}

void SpikeReplay::beginSetting(const Network& network) {
  network_ = &network;
  populations_.clear();
  names_.clear();
  for (const Population& population : network.populations) {
    populations_.emplace(csvCell(population.name), names_.size());
    Numbers& names = names_.emplace_back();
    for (const std::string& name : population.names) names.emplace(csvCell(name), names.size());
  }
}

Spike SpikeReplay::parse(std::string_view row) const {
  const auto time = numberIn<double>(takeCell(row));
  const std::uint32_t population = numberOf(populations_, takeCell(row));
  expect(time >= 0 && time < durationOf(*network_));
  if (!names_[population].empty()) return {time, population, numberOf(names_[population], row)};
  const auto neuron = numberIn<std::uint32_t>(row);
  expect(neuron < network_->populations[population].size);
  return {time, population, neuron};
}

void SpikeReplay::playTrial(std::uint64_t number, const std::function<void(std::span<const Spike>)>& visit) {
  constexpr std::size_t kPiece = 4096;
  const std::string prefix = numbered_ ? fmt::format("{},", number) : "";
  std::vector<Spike> spikes;
  for (; !row_.empty() && row_.starts_with(prefix); readRow()) {
    spikes.push_back(parse(std::string_view(row_).substr(prefix.size())));
    if (spikes.size() == kPiece) visit(std::exchange(spikes, {}));
  }
  visit(spikes);
}

}  // namespace ranvier
