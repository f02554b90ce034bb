#include "io/result_folder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "io/csv.hpp"

namespace ranvier {

namespace fs = std::filesystem;

ResultFolder::ResultFolder(OutputOptions options, std::string label, std::vector<std::string> names,
                           const std::vector<fs::path>& inputs)
    : options_(std::move(options)), label_(std::move(label)), names_(std::move(names)) {
  names_.emplace_back("summary.json");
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
  for (const std::string& name : names_) {
    if (!options_.force && fs::exists(folder / name, absent)) {
      throw InputError((folder / name).string(), 0, "exists already; choose another --out, or replace it with --force");
    }
  }
}

ResultFolder::~ResultFolder() {
  if (drafts_.empty()) return;
  std::error_code ignored;
  for (const std::string& name : drafts_) fs::remove(draftPath(name), ignored);
  if (createdFolder_) fs::remove(options_.folder, ignored);
}

void ResultFolder::create() {
  const bool numbered = options_.folder.empty();
  std::error_code error;
  for (int number = 1; !createdFolder_; ++number) {
    if (numbered) options_.folder = fs::path("results") / fmt::format("{}-{}", label_, number);
    createdFolder_ = fs::create_directories(options_.folder, error);
    if (error) throw InputError(options_.folder.string(), 0, "cannot be made: " + error.message());
    if (!numbered) return;
  }
}

fs::path ResultFolder::draftPath(const std::string& name) const {
  return options_.folder / fmt::format("{}.{}.partial", name, getpid());
}

fs::path ResultFolder::draft(const std::string& name) {
  if (drafts_.empty()) create();
  drafts_.push_back(name);
  return draftPath(name);
}

fs::path ResultFolder::finish(Device device, std::uint64_t seed, double runSeconds,
                              const nlohmann::ordered_json& details) {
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
    }
  }
  return options_.folder;
}

}  // namespace ranvier
