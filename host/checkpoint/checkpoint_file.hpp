// A checkpoint on disk: a header, the job's facts, and its records. Each record carries a checksum of the whole file up
// to there, so nothing is parsed unchecked. docs/long-runs.md has the layout.
#pragma once

#include <chrono>
#include <filesystem>
#include <fstream>

#include "checkpoint/facts.hpp"
#include "ranks/peers.hpp"
#include "ranvier/checkpoint.hpp"

namespace ranvier {

enum class JobKind : std::uint8_t { kSimulation, kRun, kEvolution, kTraining };

// Replaces `file` once all that `produce` gives is on the disk, or throws Error and leaves it as it was. All peers call
// it, and the first one's records are written.
void writeCheckpoint(const std::filesystem::path& file, JobKind kind, const Facts& facts, Peers peers,
                     const std::function<void(const RecordSink&)>& produce);

// Throws InputError if the file is damaged, or of another job.
class CheckpointReader {
 public:
  CheckpointReader(std::filesystem::path file, JobKind kind, const Facts& facts);

  // Calls `work` with a source of the next records, and turns Malformed into a message.
  void read(const std::function<void(const RecordSource&)>& work);

  void expectEnd();

  [[noreturn]] void refuse(std::string_view problem) const;

 private:
  Record next();
  void take(void* memory, std::uint64_t bytes);

  std::filesystem::path file_;
  std::ifstream in_;
  std::uint64_t unread_ = 0;
  Digest digest_;
  Bytes record_;
};

// Throws InputError for options that make no sense.
void check(const CheckpointOptions& options);

// Whether checkpoints were asked for, and so one is kept of the finished job too.
inline bool isResumable(const CheckpointOptions& options) { return options.every > 0 || options.resume; }

// Whether there is a checkpoint to go on from. Throws InputError unless all peers see the same.
bool resumes(const CheckpointOptions& options, Peers peers);

// When a job that is timed by the clock should next pause, to write a checkpoint or to meet its peers.
std::chrono::steady_clock::time_point nextPause(const CheckpointOptions& options, Peers peers);

}  // namespace ranvier
