// The neurons, delays and drive that turn the one population and projection of a connectome into a model.
#pragma once

#include "ranvier/import.hpp"

namespace ranvier::import {

inline constexpr double kUsualDuration = 1000;

// Leaky neurons under Poisson noise, with weights scaled by trial.
void applyNoisePreset(Connectome& connectome, const ImportOptions& options);

// The whole-brain model of Shiu et al. (2024), which is at rest until an experiment stimulates it.
void applyFlyPreset(Connectome& connectome, const ImportOptions& options);

// Gives such an experiment cells to stimulate, for timing it. Returns that drive in words.
std::string stimulateSome(Network& network);

}  // namespace ranvier::import
