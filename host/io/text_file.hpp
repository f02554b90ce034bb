#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace ranvier {

// A whole UTF-8 file, without its byte order mark.
std::string readText(const std::filesystem::path& file, std::uint64_t mostBytes = UINT64_MAX);

}  // namespace ranvier
