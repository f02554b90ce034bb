// The numbers of the search, each chosen by the cost of many runs. Changing one changes every user's champions.
// Lengths of streams count for each letter of the pattern, and patience counts generations without a gain.
#pragma once

#include "transducer/automaton.hpp"

namespace ranvier::recognisers {

inline constexpr u32 kBreedingPopulation = 256;
inline constexpr u32 kExploreLetters = 24;
inline constexpr u32 kMostExploreLetters = 384;
inline constexpr u32 kExplorePatience = 13;
inline constexpr u32 kPatienceInStage = 25;  // more, for each stage after the first
inline constexpr double kExploreGain = 0.95;
inline constexpr double kExploreNoise = 1.2;
inline constexpr float kDensityCost = 0.2F;  // in the first stage: later it would silence the new neuron
inline constexpr u32 kStageTries = 4;
inline constexpr u32 kFailuresForExtra = 6;
inline constexpr u32 kMostExtraInterneurons = 2;

inline constexpr u32 kPolishPopulation = 64;
inline constexpr u32 kPolishLetters = 64;
inline constexpr u32 kMostPolishLetters = 256;
inline constexpr u32 kPolishPatience = 14;
inline constexpr double kPolishGain = 0.7;
inline constexpr double kPolishNoise = 1.15;
inline constexpr double kMostPolishNoise = 1.4;
inline constexpr float kLeastSpread = 5;  // nS: small weights need fine steps, and large ones bear coarse ones
inline constexpr float kRelativeSpread = 0.3F;
inline constexpr float kSmallNetwork = 21;  // connections. Larger ones get finer steps, more samples and more patience.
inline constexpr float kFirstPolishSpread = 0.7F;
inline constexpr float kLastPolishSpread = 0.6F;
inline constexpr float kAveragingRate = 0.4F;  // the strategy's mean wanders, and its average is the better network
inline constexpr u32 kProbeInterval = 2;
inline constexpr u32 kFewErrors = 30;  // in a probe: patience doubles below it
inline constexpr u32 kSetback = 20;    // errors, after which a polish goes back to its best
inline constexpr u32 kFirstSetback = 100;

inline constexpr u32 kSurveyLetters = 170;
inline constexpr u32 kFadeGenerations = 6;
inline constexpr u32 kRepairPatience = 4;
inline constexpr u32 kRepairErrors = 4;
inline constexpr u32 kHopelessErrors = 120;
inline constexpr u32 kMostFailedCuts = 4;
inline constexpr u32 kLastPatience = 10;

inline constexpr u32 kMostLessons = 32;
inline constexpr u32 kLessonsFromCheck = 8;

}  // namespace ranvier::recognisers
