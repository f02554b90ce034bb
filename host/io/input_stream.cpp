#include "io/input_stream.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <zlib.h>

#include <cerrno>
#include <clocale>
#include <cstring>
#include <optional>
#include <utility>

#include "ranvier/error.hpp"

namespace ranvier {
namespace {

constexpr unsigned kPieceBytes = 1 << 17;
constexpr std::uint64_t kSuspectBytes = 1 << 22;  // beyond what the packed bytes allow by themselves
constexpr std::size_t kMostMembers = 100'000;

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

Archive newReader() {
  Archive reader(archive_read_new(), archive_read_free);
  if (!reader) throw std::bad_alloc();
  archive_read_support_filter_gzip(reader.get());
  archive_read_support_filter_bzip2(reader.get());
  archive_read_support_filter_xz(reader.get());
  archive_read_support_filter_zstd(reader.get());
  return reader;
}

std::string damaged(const char* detail) {
  return fmt::format("is damaged or cut short ({})", detail == nullptr ? "it cannot be unpacked" : detail);
}

void refuseBomb(const std::string& name, std::uint64_t unpacked, std::uint64_t packed) {
  if (unpacked <= mostUnpacked(packed)) return;
  throw InputError(
      name, 0,
      fmt::format("unpacks to more than the limit of {} MB for its size; if that is right, unpack it first",
                  mostUnpacked(packed) / 1'000'000));
}

// libarchive gives names in the encoding of the thread's locale.
class Utf8Locale {
 public:
  Utf8Locale() {
    static auto* const utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    earlier_ = uselocale(utf8);
  }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(earlier_); }

 private:
  locale_t earlier_;
};

ReadingHooks readingHooks;

bool isColumnar(std::string_view top) {
  return (top.starts_with("PAR1") || top.starts_with("ARROW1")) && top.find('\0') != std::string_view::npos;
}

class MemberWalk {
 public:
  explicit MemberWalk(const std::filesystem::path& file) : file_(file.string()) {
    std::error_code unknown;
    packed = std::filesystem::file_size(file, unknown);
    if (unknown) throw InputError(file_, 0, "an archive must be a regular file");
    archive_read_support_format_zip_seekable(reader.get());
    archive_read_support_format_tar(reader.get());
    if (archive_read_open_filename(reader.get(), file.c_str(), kPieceBytes) != ARCHIVE_OK) fail();
  }

  std::optional<std::string> nextFile() {
    while (true) {
      archive_entry* entry = nullptr;
      const Utf8Locale locale;
      const int status = archive_read_next_header(reader.get(), &entry);
      if (status == ARCHIVE_EOF) return std::nullopt;
      // A name that is not UTF-8 is missing, and is the one warning that does no harm.
      const char* name = status < ARCHIVE_WARN ? "" : archive_entry_pathname(entry);
      if (status < ARCHIVE_OK && name != nullptr) fail();
      if (++members_ > kMostMembers) throw InputError(file_, 0, fmt::format("has over {} members", kMostMembers));
      refuseBomb(file_, claimed_ += static_cast<std::uint64_t>(archive_entry_size(entry)), packed);
      if (archive_entry_filetype(entry) != AE_IFREG) continue;
      return name != nullptr ? name : fmt::format("member {}", members_);
    }
  }

  Archive reader = newReader();
  std::uint64_t packed = 0;

 private:
  [[noreturn]] void fail() const { throw InputError(file_, 0, damaged(archive_error_string(reader.get()))); }

  std::string file_;
  std::size_t members_ = 0;
  std::uint64_t claimed_ = 0;
};

}  // namespace

void setReadingHooks(ReadingHooks hooks) { readingHooks = hooks; }

std::vector<std::string> membersOf(const std::filesystem::path& archive) {
  std::vector<std::string> names;
  MemberWalk walk(archive);
  while (const std::optional<std::string> name = walk.nextFile()) names.push_back(*name);
  return names;
}

// Files are read through zlib, since libarchive does not test the checksum of gzip.
class InputStream::Unpacker {
 public:
  explicit Unpacker(const Source& source) : source_(source), name_(source.name()) {
    if (source.member.empty()) {
      std::error_code unknown;
      if (std::filesystem::is_directory(source.file, unknown)) fail("is a folder, not a file");
      file_.reset(gzopen(source.file.c_str(), "rbe"));
      if (!file_) fail(fmt::format("cannot be read: {}", std::strerror(errno)));
      gzbuffer(file_.get(), kPieceBytes / 2);
    } else {
      walk_ = std::make_unique<MemberWalk>(source.file);
      for (auto name = walk_->nextFile(); name != source.member; name = walk_->nextFile()) {
        if (!name) fail("is not in the archive");
      }
    }
    archive_read_support_format_raw(reader_.get());
    archive_read_support_format_empty(reader_.get());
    const auto supply = [](archive* /*reader*/, void* self, const void** piece) {
      return static_cast<Unpacker*>(self)->readPacked(piece);
    };
    archive_entry* entry = nullptr;
    check(archive_read_open(reader_.get(), this, nullptr, supply, nullptr));
    ended_ = check(archive_read_next_header(reader_.get(), &entry)) == ARCHIVE_EOF;
  }

  std::string_view read() {
    const void* piece = nullptr;
    std::size_t size = 0;
    la_int64_t offset = 0;
    while (!ended_ && size == 0) {
      ended_ = check(archive_read_data_block(reader_.get(), &piece, &size, &offset)) == ARCHIVE_EOF;
    }
    if (ended_) return {};
    // Where a pipe has no offset, nothing counts as packed before zlib.
    const z_off_t position = walk_ ? static_cast<z_off_t>(walk_->packed) : gzoffset(file_.get());
    const std::uint64_t packed = position < 0 ? supplied_ : static_cast<std::uint64_t>(position);
    refuseBomb(name_, unpacked_ += size, packed);
    if (position >= 0 && unpacked_ > kSuspectBytes + mostUnpacked(packed) - mostUnpacked(0)) scout();
    return {static_cast<const char*>(piece), size};
  }

 private:
  // Unpacking alone finds a bomb much sooner than whoever parses the text.
  void scout() {
    if (std::exchange(scouted_, true)) return;
    Unpacker ahead(source_);
    ahead.scouted_ = true;
    while (!ahead.read().empty()) {
    }
  }

  // No exception may pass through libarchive.
  la_ssize_t readPacked(const void** piece) {
    *piece = buffer_.data();
    la_ssize_t size = 0;
    if (walk_) {
      size = archive_read_data(walk_->reader.get(), buffer_.data(), buffer_.size());
      if (size < 0) problem_ = damaged(archive_error_string(walk_->reader.get()));
    } else {
      size = gzread(file_.get(), buffer_.data(), kPieceBytes);
      int status = Z_OK;
      gzerror(file_.get(), &status);
      if (status != Z_OK) {
        problem_ = damaged(status == Z_BUF_ERROR ? "the gzip stream ends early" : "gzip's test fails");
      }
      if (status == Z_ERRNO) problem_ = fmt::format("cannot be read: {}", std::strerror(errno));
    }
    if (!problem_.empty()) return ARCHIVE_FATAL;
    supplied_ += static_cast<std::uint64_t>(size);
    return size;
  }

  int check(int status) const {
    if (!problem_.empty()) fail(problem_);
    if (status < ARCHIVE_OK) fail(damaged(archive_error_string(reader_.get())));
    return status;
  }

  [[noreturn]] void fail(const std::string& problem) const { throw InputError(name_, 0, problem); }

  Source source_;
  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_{nullptr, gzclose};
  std::unique_ptr<MemberWalk> walk_;
  std::vector<char> buffer_ = std::vector<char>(kPieceBytes);
  Archive reader_ = newReader();
  std::string problem_;
  std::uint64_t supplied_ = 0;
  std::uint64_t unpacked_ = 0;
  bool ended_ = false;
  bool scouted_ = false;
};

InputStream::InputStream(Source source)
    : source_(std::move(source)), unpacker_(std::make_unique<Unpacker>(source_)), first_(unpacker_->read()) {
  if (readingHooks.columnarAsCsv == nullptr || !source_.member.empty() || !isColumnar(first_)) return;
  converted_ = readingHooks.columnarAsCsv(source_.file);
  first_ = converted_();
}

InputStream::InputStream(InputStream&&) noexcept = default;
InputStream& InputStream::operator=(InputStream&&) noexcept = default;
InputStream::~InputStream() = default;

std::string_view InputStream::read() {
  if (!std::exchange(started_, true)) return first_;
  if (readingHooks.beforePiece != nullptr) readingHooks.beforePiece();
  if (!converted_) return unpacker_->read();
  return piece_ = converted_();
}

}  // namespace ranvier
