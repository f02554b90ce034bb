#include "checkpoint/checkpoint_file.hpp"

#include <cerrno>

#include "base/output_file.hpp"
#include "ranvier/error.hpp"

namespace ranvier {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMagic = "ranvier checkpoint\n";
constexpr std::uint32_t kFormat = 1;
constexpr std::array kKindNames{"a simulation", "a run", "an evolution", "a training"};

template <class T>
std::string_view asText(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// An empty record ends the file.
void writeRecord(OutputFile& file, Record record) {
  file.write(asText(std::uint64_t{record.size()}));
  file.writeThrough({reinterpret_cast<const char*>(record.data()), record.size()});
  file.write(asText(file.mark().digest));
}

void replace(const fs::path& file, JobKind kind, const Facts& facts,
             const std::function<void(const RecordSink&)>& produce) {
  const fs::path draft = file.string() + ".partial";
  try {
    OutputFile out(draft);
    out.write(kMagic, asText(kFormat));
    writeRecord(out, pack(kind, facts));
    produce([&](Record record) { writeRecord(out, record); });
    writeRecord(out, {});
    out.sync();
    out.close();
    std::error_code error;
    fs::rename(draft, file, error);
    if (error) throw Error(fmt::format("cannot write {}: {}", file.string(), error.message()));
  } catch (...) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
  syncFolder(fs::absolute(file).parent_path());
}

}  // namespace

void writeCheckpoint(const fs::path& file, JobKind kind, const Facts& facts, Peers peers,
                     const std::function<void(const RecordSink&)>& produce) {
  peers.together([&] { peers.isFirst() ? replace(file, kind, facts, produce) : produce([](Record) {}); });
}

CheckpointReader::CheckpointReader(fs::path file, JobKind kind, const Facts& facts)
    : file_(std::move(file)), in_(file_, std::ios::binary) {
  if (!in_) refuse(fmt::format("cannot be read: {}", std::strerror(errno)));
  std::error_code error;
  unread_ = fs::file_size(file_, error);
  if (error) refuse("cannot be read: " + error.message());
  std::string magic(std::min<std::uint64_t>(kMagic.size(), unread_), ' ');
  take(magic.data(), magic.size());
  if (!kMagic.starts_with(magic)) refuse("is no checkpoint of ranvier");
  std::uint32_t format = 0;
  take(&format, sizeof format);
  if (format != kFormat) {
    refuse(fmt::format("has format {}, so it is damaged or from a later ranvier; this one reads {}", format, kFormat));
  }
  read([&](const RecordSource& source) {
    JobKind storedKind{};
    Facts stored;
    unpack(source(), storedKind, stored);
    expect(static_cast<std::size_t>(storedKind) < kKindNames.size());
    if (storedKind != kind) {
      refuse(fmt::format("is the checkpoint of {}, not of {}", kKindNames[static_cast<std::size_t>(storedKind)],
                         kKindNames[static_cast<std::size_t>(kind)]));
    }
    if (const std::string changes = facts.changesSince(stored); !changes.empty()) {
      refuse(fmt::format("is the checkpoint of a different {}: {}", kind <= JobKind::kRun ? "model" : "job", changes));
    }
  });
}

void CheckpointReader::refuse(std::string_view problem) const {
  throw InputError(file_.string(), 0, std::string(problem));
}

void CheckpointReader::take(void* memory, std::uint64_t bytes) {
  if (bytes > unread_ || !in_.read(static_cast<char*>(memory), static_cast<std::streamsize>(bytes))) {
    refuse("is damaged: it is cut short");
  }
  unread_ -= bytes;
  digest_.addBytes({static_cast<const std::byte*>(memory), bytes});
}

Record CheckpointReader::next() {
  std::uint64_t size = 0;
  take(&size, sizeof size);
  record_.resize(std::min(size, unread_));
  take(record_.data(), size);
  const std::uint64_t wanted = digest_.value();
  std::uint64_t stored = 0;
  take(&stored, sizeof stored);
  if (stored != wanted) refuse("is damaged: its checksum is wrong");
  return record_;
}

void CheckpointReader::read(const std::function<void(const RecordSource&)>& work) {
  try {
    work([&] {
      const Record record = next();
      expect(!record.empty());
      return record;
    });
  } catch (const Malformed&) {
    refuse("is damaged: its contents do not fit the job");
  }
}

void CheckpointReader::expectEnd() {
  if (!next().empty() || unread_ > 0) refuse("is damaged: it goes on after its end");
}

void check(const CheckpointOptions& options) {
  if (!(options.every >= 0 && options.every <= 1e300)) {
    throw InputError(fmt::format("the time between checkpoints must be a number from 0 up, but is {}", options.every));
  }
  if (isResumable(options) && options.file.empty()) throw InputError("checkpoints need a file");
}

bool resumes(const CheckpointOptions& options, Peers peers) {
  if (!options.resume) return false;
  const bool exists = fs::exists(options.file);
  if (peers.any(exists) != !peers.any(!exists)) {
    throw InputError(options.file.string(), 0, "is not there for every rank; they need a shared file system");
  }
  return exists;
}

std::chrono::steady_clock::time_point nextPause(const CheckpointOptions& options, Peers peers) {
  constexpr double kBetweenMeetings = 10;
  constexpr double kNever = 1e9;
  const double seconds = options.every > 0 ? options.every : peers.count() > 1 ? kBetweenMeetings : kNever;
  return std::chrono::steady_clock::now() +
         std::chrono::duration_cast<std::chrono::nanoseconds>(std::chrono::duration<double>(std::min(seconds, kNever)));
}

}  // namespace ranvier
