// Small things to do with text, for messages and files.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ranvier {

// Text from a user as it should stand in a message: quoted, on one line, and not too long.
std::string inQuotes(std::string_view text);

// A message that `name` is no known `kind`, with the nearest of those that are.
std::string unknownName(std::string_view kind, std::string_view name, std::span<const std::string> known);

// Such as 39,702.
std::string withCommas(std::uint64_t number);

// Such as "1 row" or "2,000 rows". `many` is for a plural that does not just add an s.
std::string counted(std::uint64_t count, std::string_view one, std::string_view many = "");

// The value of a text that is digits alone.
std::optional<std::uint64_t> parseIndex(std::string_view text);

std::string lowered(std::string text);
bool isUtf8(std::string_view text);

// As a TOML string.
std::string tomlText(const std::string& text);

}  // namespace ranvier
