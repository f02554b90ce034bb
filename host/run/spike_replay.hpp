// Reads back the spikes.csv that a run wrote before its checkpoint. The report and spikes.h5 are made again from it.
#pragma once

#include <fstream>
#include <functional>

#include "ranvier/simulation.hpp"

namespace ranvier {

class SpikeReplay {
 public:
  SpikeReplay(const std::filesystem::path& file, bool numbered);

  // The network must last until the next call.
  void beginSetting(const Network& network);

  // Calls `visit` with the spikes of the next trial, in pieces. Throws Malformed.
  void playTrial(std::uint64_t number, const std::function<void(std::span<const Spike>)>& visit);

 private:
  using Numbers = std::map<std::string, std::uint32_t, std::less<>>;  // by the text of their cell

  void readRow();
  Spike parse(std::string_view row) const;

  std::ifstream in_;
  bool numbered_;
  std::string row_;  // empty at the end
  const Network* network_ = nullptr;
  Numbers populations_;
  std::vector<Numbers> names_;
};

}  // namespace ranvier
