// Networks and readings that several tests use.
#pragma once

#include <span>

#include "ranvier/simulation.hpp"

namespace ranvier::test {

Population thresholdCells(std::string name, std::uint32_t size, double threshold = 1, double refractory = 0);
Population lifCells(std::string name, std::uint32_t size, std::string synapse,
                    std::map<std::string, Value, std::less<>> parameters = {});

// Forces all of a population at these times.
Stimulus forcedAt(std::string population, std::vector<double> times);

std::vector<double> timesOf(std::span<const Spike> spikes, std::uint32_t population, std::uint32_t neuron = 0);

// Balanced LIF neurons of every kind, with drawn parameters, weights and delays, Poisson input and learning.
Network chaoticNetwork();

// A small network that mixes every feature at random.
Network randomNetwork(std::uint64_t seed);

}  // namespace ranvier::test
