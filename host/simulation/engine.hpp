// Chooses a back end, builds a network on it, and starts trials.
#pragma once

#include <memory>
#include <string>

#include "common/backend.hpp"
#include "network/blueprint.hpp"
#include "ranks/peers.hpp"
#include "ranvier/simulation.hpp"

namespace ranvier {

// What all trials of a network share.
struct BuiltNetwork {
  std::shared_ptr<const Blueprint> blueprint;
  Device device = Device::kCpu;
  std::string description;
  std::shared_ptr<kernels::MemoryBudget> budget;
  std::shared_ptr<const BuiltNetwork> base;  // whose connections it uses, if it has none of its own
  std::shared_ptr<Ranks> ranks;
  std::unique_ptr<kernels::Circuit> circuit{};

  // These are of all ranks.
  kernels::Step stepsApart = 1;
  std::vector<kernels::u64> connectionsByRank{};
  kernels::u64 raisedDelays = 0;

  // Those that own the other neurons.
  Peers sharers() const { return blueprint->plan.ownsAll() ? Peers() : Peers(ranks); }
};

// The same connections with learning switched off.
struct FrozenNetwork {
  explicit FrozenNetwork(const BuiltNetwork& built);

  kernels::Plan plan;
  std::unique_ptr<kernels::Circuit> circuit;
};

struct Engine {
  std::shared_ptr<const BuiltNetwork> built;
  kernels::u32 trialNumber = 0;
  kernels::Lease state;
  std::shared_ptr<const FrozenNetwork> frozen{};  // once it has been needed
  std::unique_ptr<kernels::Trial> trial{};
  bool learns = true;
  bool builtConnections = false;
  mutable kernels::Vector<float> weightsRead{};  // of all projections, from the first reading until the trial changes

  // Goes on from another state. If it throws MemoryError, nothing has changed.
  void replace(const kernels::TrialState& next, bool learning);
};

// These throw InputError or MemoryError. `earlier` may be null, and is let go before anything is built in its place.
Engine startEngine(const Network& network, const SimulationOptions& options,
                   std::shared_ptr<const BuiltNetwork> earlier);
void checkNetwork(const Network& network, const SimulationOptions& options);
Engine startTrial(std::shared_ptr<const BuiltNetwork> built, kernels::u32 number);

}  // namespace ranvier
