#pragma once

#include <filesystem>
#include <string_view>

#include "ranvier/network.hpp"

namespace ranvier {

// `file` is where the text came from, for messages and for the paths in it.
Network parseModel(std::string_view text, const std::filesystem::path& file);

}  // namespace ranvier
