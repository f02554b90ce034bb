#include "io/result_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "checkpoint/checkpoint_file.hpp"

namespace ranvier {

namespace {

namespace fs = std::filesystem;

const std::string kCheckpoint = "checkpoint.bin";

}  // namespace

OutputOptions outputFor(const OutputOptions& output, const SimulationOptions& simulation) {
  return {output.folder, output.force, output.discard || !Peers(simulation.ranks).isFirst()};
}

ResultFolder::ResultFolder(OutputOptions options, std::string label, std::vector<std::string> names,
                           const std::vector<fs::path>& inputs, std::optional<CheckpointOptions> checkpoints)
    : options_(std::move(options)), label_(std::move(label)), names_(std::move(names)) {
  if (checkpoints) {
    checkpoints_ = {checkpoints->every, checkpoints->resume, options_.folder / kCheckpoint};
    check(checkpoints_);
    names_.insert(names_.begin(), kCheckpoint);
  }
  if (checkpoints_.resume && options_.folder.empty()) throw InputError("--resume needs the folder, as --out");
  names_.emplace_back("summary.json");
  if (!discards()) refuseToReplace(inputs);
}

void ResultFolder::refuseToReplace(const std::vector<fs::path>& inputs) {
  const fs::path& folder = options_.folder;
  std::error_code absent;
  if (folder.empty() || !fs::exists(folder, absent)) return;
  if (!fs::is_directory(folder, absent)) throw InputError(folder.string(), 0, "is not a folder");
  for (const std::string& name : names_) {
    const auto isThis = [&](const fs::path& input) { return fs::equivalent(input, folder / name, absent); };
    if (std::ranges::any_of(inputs, isThis)) {
      throw InputError((folder / name).string(), 0,
                       "is an input, and the results would replace it; choose another --out");
    }
  }
  // The results beside a checkpoint are its job's, and that is checked before any is touched.
  if (checkpoints_.resume && fs::exists(checkpoints_.file, absent)) options_.force = true;
  for (const std::string& name : names_) {
    if (options_.force || !fs::exists(folder / name, absent)) continue;
    throw InputError((folder / name).string(), 0,
                     fmt::format("exists already; {}choose another --out, or replace it with --force",
                                 name == kCheckpoint ? "go on from it with --resume, " : ""));
  }
}

ResultFolder::~ResultFolder() {
  std::error_code ignored;
  for (const std::string& name : drafts_) {
    if (!keeps_) fs::remove(draftPath(name), ignored);
  }
  if (createdFolder_) fs::remove(options_.folder, ignored);  // if it is empty
  if (lock_ >= 0) close(lock_);
}

void ResultFolder::create() {
  if (discards() || std::exchange(exists_, true)) return;
  const bool numbered = options_.folder.empty();
  std::error_code error;
  for (int number = 1; !createdFolder_; ++number) {
    if (numbered) options_.folder = fs::path("results") / fmt::format("{}-{}", label_, number);
    createdFolder_ = fs::create_directories(options_.folder, error);
    if (error) throw InputError(options_.folder.string(), 0, "cannot be made: " + error.message());
    if (!numbered) break;
  }
  if (!isResumable(checkpoints_)) return;
  makeDraftsLasting();
  // Its drafts are about to be replaced.
  if (options_.force && !checkpoints_.resume) fs::remove(options_.folder / kCheckpoint);
}

fs::path ResultFolder::draftPath(const std::string& name) const {
  if (discards()) return "/dev/null";
  return options_.folder / (lasting_ ? name + ".partial" : fmt::format("{}.{}.partial", name, getpid()));
}

fs::path ResultFolder::draft(const std::string& name) {
  create();
  if (!discards()) drafts_.push_back(name);
  return draftPath(name);
}

CheckpointOptions ResultFolder::checkpoints() {
  create();
  return {checkpoints_.every, checkpoints_.resume, options_.folder / kCheckpoint};
}

// A file system that has no locks goes without.
void ResultFolder::makeDraftsLasting() {
  if (discards() || lasting_) return;
  lock_ = open(options_.folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock_ >= 0 && flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError(options_.folder.string(), 0, "is in use by another ranvier that is still running");
  }
  std::vector<fs::path> before(drafts_.size());
  std::ranges::transform(drafts_, before.begin(), [&](const std::string& name) { return draftPath(name); });
  lasting_ = true;
  for (std::size_t i = 0; i < drafts_.size(); ++i) fs::rename(before[i], draftPath(drafts_[i]));
}

std::vector<std::unique_ptr<OutputFile>> ResultFolder::reopen(
    std::span<const std::pair<std::string, OutputFile::Mark>> marks) {
  std::vector<std::unique_ptr<OutputFile>> files;
  std::vector<fs::path> paths;
  create();
  for (const auto& [name, mark] : marks) {
    expect(name != kCheckpoint && std::ranges::count(names_, name) == 1);
    auto& file = files.emplace_back();
    fs::path& path = paths.emplace_back(draftPath(name));
    file = discards() ? std::make_unique<OutputFile>(path) : OutputFile::reopen(path, mark);
    if (!file) file = OutputFile::reopen(path = options_.folder / name, mark);
    if (!file) {
      throw InputError(path.string(), 0, "is missing or has changed, so the run cannot go on from its checkpoint");
    }
  }
  keepForResuming();
  if (discards()) return files;
  fs::remove(options_.folder / "summary.json");  // what it describes is no longer whole
  for (std::size_t i = 0; i < marks.size(); ++i) {
    fs::rename(paths[i], draft(marks[i].first));
    files[i]->dropTail();
  }
  return files;
}

fs::path ResultFolder::finish(Device device, std::uint64_t seed, double runSeconds,
                              const nlohmann::ordered_json& details) {
  if (discards()) return options_.folder;
  nlohmann::ordered_json summary{{"format", kFormatVersion},
                                 {"version", version()},
                                 {"device", toString(device)},
                                 {"seed", seed},
                                 {"run_seconds", runSeconds}};
  summary.update(details);
  OutputFile file(draft("summary.json"));
  file.write(summary.dump(2, ' ', false, nlohmann::json::error_handler_t::replace), '\n');
  file.close();

  // From here on the drafts stay, whatever happens.
  const std::vector<std::string> complete = std::exchange(drafts_, {});
  if (keeps_) std::erase(names_, kCheckpoint);
  for (const std::string& name : names_) {
    const fs::path path = options_.folder / name;
    if (!options_.force && fs::exists(path)) {
      throw Error(
          fmt::format("{} appeared meanwhile, so the results stay in {}", path.string(), draftPath("*").string()));
    }
  }
  for (const std::string& name : names_) {
    if (std::ranges::count(complete, name) > 0) {
      fs::rename(draftPath(name), options_.folder / name);
    } else {
      fs::remove(options_.folder / name);  // it would pass for a result of this command
      if (lasting_) fs::remove(draftPath(name));
    }
  }
  return options_.folder;
}

}  // namespace ranvier
