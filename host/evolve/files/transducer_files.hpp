// A transducer in the formats of other tools, and in pictures.
#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>

#include "io/svg.hpp"
#include "ranvier/transducer.hpp"

namespace ranvier {

nlohmann::ordered_json toJson(const Transducer& transducer, const std::string& pattern);
void writeGraphviz(const Transducer& transducer, const std::filesystem::path& file);
void writeOpenFst(const Transducer& transducer, const std::filesystem::path& arcs, const std::filesystem::path& inputs,
                  const std::filesystem::path& outputs);

svg::Picture drawStates(const Transducer& transducer);
svg::Picture drawNetwork(const Recogniser& recogniser, const std::string& alphabet);

// The spikes for a few matches and near misses, with the state after each letter.
svg::Picture drawRaster(const Recogniser& recogniser, const Transducer& transducer, std::uint64_t seed);

// The letters that lead from a state to each other one, such as "A, C".
std::map<std::uint32_t, std::string> lettersByTarget(const Transducer& transducer, const Transducer::State& state);

}  // namespace ranvier
