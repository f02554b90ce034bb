// What `run` and `bench` have in common.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "ranvier/simulation.hpp"

namespace ranvier {

// Throws InputError if there is none.
double durationOf(const Network& network);

// The keys of summary.json that describe one simulation.
nlohmann::ordered_json summarise(const std::vector<std::string>& populations, const std::string& device,
                                 double duration, const Statistics& statistics, double resumedFrom = 0);

nlohmann::ordered_json summarise(const Network& network, const std::string& device, double duration,
                                 const Statistics& statistics);

}  // namespace ranvier
