// Writes a file quickly, and can tell a checkpoint how far it has come.
#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

#include "base/digest.hpp"

namespace ranvier {

// Throws Error if the disk refuses anything, so `close` must be called.
class OutputFile {
 public:
  struct Mark {
    std::uint64_t bytes = 0;
    std::uint64_t digest = 0;
  };

  explicit OutputFile(const std::filesystem::path& path) : OutputFile(path, "wb") {}

  // A file to go on with after the mark, or null unless it begins with what was written up to there. It stays as it is
  // until `dropTail`.
  static std::unique_ptr<OutputFile> reopen(const std::filesystem::path& path, Mark mark);
  void dropTail();

  template <class... Texts>
  void write(const Texts&... texts) {
    (append(texts), ...);
    if (buffer_.size() >= kBufferBytes) flush();
  }

  // Spares a long text the buffer.
  void writeThrough(std::string_view text);

  Mark mark();

  // Returns once all so far would outlast a power cut.
  void sync();

  void close();

 private:
  static constexpr std::size_t kBufferBytes = 1 << 18;

  OutputFile(const std::filesystem::path& path, const char* mode);

  void append(std::string_view text) { buffer_.append(text); }
  void append(char character) { buffer_.push_back(character); }
  void flush() { writeThrough({}); }
  void note(std::string_view text);
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  fmt::memory_buffer buffer_;
  std::uint64_t bytes_ = 0;
  Digest digest_;
};

// Makes the names in a folder outlast a power cut, where the file system can.
void syncFolder(const std::filesystem::path& folder);

}  // namespace ranvier
