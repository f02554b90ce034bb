#include "io/text_file.hpp"

#include <fmt/format.h>

#include "io/row_reader.hpp"
#include "ranvier/error.hpp"

namespace ranvier {

std::string readText(const std::filesystem::path& file, std::uint64_t mostBytes) {
  InputStream stream({file});
  std::string text;
  for (std::string_view piece = stream.read(); !piece.empty(); piece = stream.read()) {
    refuseBinary(piece, file.string());
    if (text.size() + piece.size() > mostBytes) {
      throw InputError(file.string(), 0, fmt::format("is larger than the limit of {} bytes", mostBytes));
    }
    text += piece;
  }
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

}  // namespace ranvier
