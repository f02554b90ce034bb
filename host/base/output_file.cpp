#include "base/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "ranvier/error.hpp"

namespace ranvier {

OutputFile::OutputFile(const std::filesystem::path& path, const char* mode)
    : path_(path), file_(std::fopen(path.c_str(), mode), std::fclose) {
  if (!file_) fail();
}

std::unique_ptr<OutputFile> OutputFile::reopen(const std::filesystem::path& path, Mark mark) {
  if (!std::filesystem::is_regular_file(path)) return nullptr;
  auto file = std::make_unique<OutputFile>(OutputFile(path, "r+b"));
  std::string piece(kBufferBytes, ' ');
  while (file->bytes_ < mark.bytes) {
    piece.resize(std::min<std::uint64_t>(piece.size(), mark.bytes - file->bytes_));
    if (std::fread(piece.data(), 1, piece.size(), file->file_.get()) != piece.size()) return nullptr;
    file->note(piece);
  }
  if (file->digest_.value() != mark.digest) return nullptr;
  return file;
}

void OutputFile::dropTail() {
  const auto end = static_cast<off_t>(bytes_);
  if (fseeko(file_.get(), end, SEEK_SET) != 0 || ftruncate(fileno(file_.get()), end) != 0) fail();
}

void OutputFile::note(std::string_view text) {
  bytes_ += text.size();
  digest_.addBytes(std::as_bytes(std::span(text)));
}

void OutputFile::writeThrough(std::string_view text) {
  for (const std::string_view piece : {std::string_view(buffer_.data(), buffer_.size()), text}) {
    if (piece.empty()) continue;
    if (std::fwrite(piece.data(), 1, piece.size(), file_.get()) != piece.size()) fail();
    note(piece);
  }
  buffer_.clear();
}

OutputFile::Mark OutputFile::mark() {
  flush();
  return {bytes_, digest_.value()};
}

void OutputFile::sync() {
  flush();
  // EINVAL comes from what has no disk behind it.
  if (std::fflush(file_.get()) != 0 || (fsync(fileno(file_.get())) != 0 && errno != EINVAL)) fail();
}

void OutputFile::close() {
  flush();
  if (std::fclose(file_.release()) != 0) fail();
}

void OutputFile::fail() const { throw Error(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno))); }

void syncFolder(const std::filesystem::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  ::close(descriptor);
}

}  // namespace ranvier
