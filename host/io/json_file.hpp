#pragma once

#include <cstdint>
#include <filesystem>
#include <nlohmann/json_fwd.hpp>

namespace ranvier {

struct JsonLimits {
  std::uint64_t bytes;
  std::uint64_t containers;  // lists and objects
  std::uint64_t depth;
};

// Comments are allowed. Throws InputError.
nlohmann::json readJson(const std::filesystem::path& file, JsonLimits most);

// With each member of the object on a line, and each element of those that are lists of objects.
void writeJson(const nlohmann::ordered_json& object, const std::filesystem::path& file);

}  // namespace ranvier
