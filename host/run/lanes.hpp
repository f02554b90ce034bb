// Trials that run side by side, on threads and on ranks, ahead of the writing.
#pragma once

#include "ranks/peers.hpp"
#include "ranvier/files.hpp"

namespace ranvier {

std::int64_t stepsOf(const Network& network, double ms);
std::uint32_t trialsOf(const Network& network);

// Whether each rank should have trials of its own, rather than a part of the network.
bool spreadsTrials(const Network& network, const RunOptions& options);

// A trial, and what stopped it.
struct Lane {
  explicit Lane(Simulation trial) : simulation(std::move(trial)) {}

  void runUntil(const Network& network, std::int64_t end, const std::function<bool()>& proceed);

  Simulation simulation;
  std::string failure;
  double secondsAhead = 0;
};

class Lanes {
 public:
  // `spread` are the ranks that have trials of their own.
  Lanes(const RunOptions& options, Peers spread);

  // Keeps the connections of the last network if this one has the same. It must last until the next call.
  void build(const Network& network);

  Lane& first() { return *lanes_[0]; }
  std::uint32_t atOnce() const { return onThisRank_ * spread_.count(); }

  // Starts so many trials, and runs them while what they record stays small. `proceed` gets the first lane on the
  // caller's thread, and null on the others. Returns the seconds that the slowest took.
  double runAhead(std::uint32_t firstTrial, std::uint32_t count, const std::function<bool(const Lane*)>& proceed);

  // One of those, in turn, on the first rank, and null on the others.
  Lane* collect(std::uint32_t index);

 private:
  const RunOptions& options_;
  SimulationOptions simulation_;
  Peers spread_;
  const Network* network_ = nullptr;
  std::uint32_t onThisRank_ = 1;
  std::uint32_t firstTrial_ = 0;
  std::uint32_t stride_ = 1;  // the trials of each rank
  bool firstIsFresh_ = false;
  std::vector<std::unique_ptr<Lane>> lanes_;
};

}  // namespace ranvier
