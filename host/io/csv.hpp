// Writes CSV files quickly, with users' text kept as text.
#pragma once

#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace ranvier {

// Quotes a text where CSV needs that, and puts an apostrophe before one that a spreadsheet would take for a formula.
std::string csvCell(std::string_view text);

// Takes that apostrophe away again.
std::string_view withoutFormulaGuard(std::string_view cell);

// Throws Error if the disk refuses anything, so `close` must be called.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);

  template <class... Texts>
  void write(const Texts&... texts) {
    (append(texts), ...);
    if (buffer_.size() >= kBufferBytes) flush();
  }

  void close();

 private:
  static constexpr std::size_t kBufferBytes = 1 << 18;

  void append(std::string_view text) { buffer_.append(text); }
  void append(char character) { buffer_.push_back(character); }
  void flush();
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  fmt::memory_buffer buffer_;
};

// Writes numbers in their shortest exact form, and remembers recent ones, since results repeat few of them often.
class NumberTexts {
 public:
  // Lasts until the next call.
  std::string_view operator()(double number);

 private:
  struct Entry {
    std::uint64_t bits = 0;
    std::size_t size = 0;
    std::array<char, 32> text{};
  };

  std::array<Entry, 256> entries_{};
};

}  // namespace ranvier
