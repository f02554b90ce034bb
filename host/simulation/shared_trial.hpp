// A trial as a whole, whose neurons may be spread over ranks. All of those must make each call.
#pragma once

#include "simulation/engine.hpp"

namespace ranvier {

class SharedTrial {
 public:
  // It follows the engine to whichever trial that holds.
  explicit SharedTrial(const Engine& engine)
      : engine_(engine), plan_(engine.built->blueprint->plan), sharers_(engine.built->sharers()) {}

  // As Trial::advance.
  void advance(const kernels::Batch& batch, kernels::BatchOutput& output);

  void forgetFailure() { failedAt_.reset(); }

  kernels::Step step() const { return failedAt_.value_or(engine_.trial->step()); }
  kernels::u64 synapticEvents() const { return sharers_.sum(engine_.trial->synapticEvents()); }
  kernels::u64 countDynamic(kernels::u32 pathway) const { return sharers_.sum(engine_.trial->countDynamic(pathway)); }

  // Calls `visit` with a pathway's connections by pre, post and delay, in pieces of about that size.
  void forEachDynamic(kernels::u32 pathway, kernels::u64 pieceSize,
                      const std::function<void(std::span<const kernels::Connection>)>& visit) const;

 private:
  void runRound(const kernels::Batch& round, bool recordSpikes, kernels::BatchOutput& output);
  void joinReadings(std::vector<double>& readings) const;

  const Engine& engine_;
  const kernels::Plan& plan_;
  Peers sharers_;
  std::optional<kernels::Step> failedAt_;  // beyond which this rank may have run
  kernels::BatchOutput own_;
};

}  // namespace ranvier
