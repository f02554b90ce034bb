#pragma once

#include <toml++/toml.h>

#include <map>
#include <string_view>

#include "ranvier/files.hpp"

namespace ranvier {

// The packed rows that have been read, by file and the fingerprint of their neurons.
using RowsCache = std::map<std::pair<std::string, std::uint64_t>, std::shared_ptr<const ConnectionRows>>;

std::string readModelText(const std::filesystem::path& file);

// `file` is for messages and for the paths of tables.
Network parseModel(std::string_view text, const std::filesystem::path& file);
Network networkOf(const toml::table& root, const std::filesystem::path& file, RowsCache& rows);

}  // namespace ranvier
