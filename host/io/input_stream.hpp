// The bytes of a file or of a member of an archive, unpacked if they are compressed with gzip, bzip2, xz or zstd.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace ranvier {

// What so many compressed bytes may unpack to. More is taken for a bomb.
constexpr std::uint64_t mostUnpacked(std::uint64_t packed) { return 128'000'000 + 200 * packed; }

struct Source {
  std::filesystem::path file;
  std::string member{};  // of a zip or tar archive

  std::string name() const { return member.empty() ? file.string() : file.string() + '/' + member; }
};

// The files in a zip or tar archive.
std::vector<std::string> membersOf(const std::filesystem::path& archive);

// Gives a piece in each call, and an empty one at the end.
using TextPieces = std::function<std::string()>;

// What the Python package adds to all reading. It sets them before anything is read.
struct ReadingHooks {
  TextPieces (*columnarAsCsv)(const std::filesystem::path&) = nullptr;  // for Parquet and Feather
  void (*beforePiece)() = nullptr;                                      // may throw, to end the reading
};

void setReadingHooks(ReadingHooks hooks);

// Throws InputError if the source is missing, damaged, cut short, or unpacks to too much.
class InputStream {
 public:
  explicit InputStream(Source source);
  InputStream(InputStream&&) noexcept;
  InputStream& operator=(InputStream&&) noexcept;
  ~InputStream();

  // The next piece, which lasts until the one after it is read. It is empty at the end.
  std::string_view read();

  // The first piece, which stays to be read.
  std::string_view peek() const { return first_; }

  const Source& source() const { return source_; }

 private:
  class Unpacker;

  Source source_;
  std::unique_ptr<Unpacker> unpacker_;
  std::string first_;
  TextPieces converted_;
  std::string piece_;  // of those
  bool started_ = false;
};

}  // namespace ranvier
