#pragma once

#include <nlohmann/json_fwd.hpp>

#include "ranvier/recogniser.hpp"

namespace ranvier {

// The contents of a network file. Reading throws InputError.
Recogniser recogniserFrom(const nlohmann::json& document);
nlohmann::ordered_json toJson(const Recogniser& recogniser);

// From those of its keys that are no part of the network itself.
Conditions conditionsFrom(const nlohmann::json& document);

// `record` says how the network came about. Reading ignores it.
void writeRecogniser(const Recogniser& recogniser, const nlohmann::ordered_json& record,
                     const std::filesystem::path& file);

nlohmann::ordered_json toJson(const Score& score);

}  // namespace ranvier
