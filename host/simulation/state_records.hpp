// A trial's state as records that name their neurons and synapses, so that any rank can pick its own from any others'.
#pragma once

#include "simulation/shared_trial.hpp"

namespace ranvier {

// Every rank's sink gets all of them.
void saveState(const Engine& engine, const SharedTrial& trial, const RecordSink& sink);

// The part that this rank owns. Throws Malformed for what no run could have reached.
kernels::TrialState restoreState(const BuiltNetwork& built, const RecordSource& source);

}  // namespace ranvier
