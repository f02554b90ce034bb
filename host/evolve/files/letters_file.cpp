// Reads the letters that a recogniser is to hear.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "io/text_file.hpp"
#include "ranvier/recogniser_files.hpp"
#include "transducer/problem.hpp"

namespace ranvier {

using namespace recognisers;

constexpr u64 kMostLetters = 2'000'000;

std::string parseLetters(std::string_view text, const std::string& alphabet, const std::string& name) {
  std::string letters;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (std::string_view(" \t\r\n,;\"").find(text[at]) != std::string_view::npos) continue;
    const bool known = alphabet.find(text[at]) != std::string::npos;
    const auto byte = static_cast<unsigned char>(text[at]);
    const auto letter = static_cast<char>(known                     ? byte
                                          : std::isupper(byte) != 0 ? std::tolower(byte)
                                                                    : std::toupper(byte));
    if (alphabet.find(letter) == std::string::npos) {
      const auto line = static_cast<u64>(std::ranges::count(text.substr(0, at), '\n')) + 1;
      throw InputError(
          name, text.find('\n') == std::string_view::npos ? 0 : line,
          fmt::format("letter {} is {}, which is not in the alphabet {}; --alphabet gives a new network others",
                      letters.size() + 1, characterAt(text, at), alphabet));
    }
    letters += letter;
    if (letters.size() > kMostLetters) throw InputError(name, 0, fmt::format("has more than {} letters", kMostLetters));
  }
  if (letters.empty()) throw InputError(name, 0, "has no letters");
  return letters;
}

std::string readLetters(const std::filesystem::path& file, const std::string& alphabet) {
  return parseLetters(readText(file, 8 * kMostLetters), alphabet, file.string());
}

}  // namespace ranvier
