// The kernel that steps a network.
#pragma once

#include "cuda/wiring.cuh"

namespace ranvier::kernels::gpu {

// Runs the steps of `launch` in one kernel. It ends early, and says so in the trial's Progress, when the spike log or
// the dynamic store is full or a state is NaN.
void runSteps(const Plan& plan, const Wiring& wiring, const TrialView& trial, const LaunchView& launch);

// Ends the STDP epochs that end with `step`. No launch may run past one.
void endEpochs(const Plan& plan, const Wiring& wiring, const TrialView& trial, Step step);

// Fails if this build has no code that the device can run.
cudaError_t checkKernelsLoad();

// Completes the learning of a step that starved, once the store has grown.
void finishLearning(const Wiring& wiring, const TrialView& trial, Step step);

}  // namespace ranvier::kernels::gpu
