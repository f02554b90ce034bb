#include "support/scratch.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace ranvier::test {

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "ranvier-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  folder_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::filesystem::path Scratch::write(const std::string& name, const std::string& text) const {
  std::ofstream(path(name), std::ios::binary) << text;
  return path(name);
}

std::string Scratch::read(const std::string& name) const {
  std::ostringstream text;
  text << std::ifstream(path(name), std::ios::binary).rdbuf();
  return text.str();
}

std::map<std::string, std::string> Scratch::results(const std::string& folder) const {
  std::map<std::string, std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path(folder))) {
    const std::string name = entry.path().lexically_relative(path(folder));
    if (entry.is_regular_file() && name != "summary.json" && name != "checkpoint.bin") files[name] = read(entry.path());
  }
  return files;
}

void Scratch::copyStoredFiles() const {
  std::filesystem::copy(RANVIER_STORED_FILES, folder_, std::filesystem::copy_options::recursive);
}

CommandResult Scratch::ranvier(const std::string& arguments, const std::string& before) const {
  const std::string line =
      fmt::format("cd '{}' && {} '{}' {} >.out 2>.err", folder_.string(), before, RANVIER_COMMAND, arguments);
  const int status = std::system(line.c_str());  // NOLINT(bugprone-command-processor): users have a shell too
  return {WEXITSTATUS(status), read(".out"), read(".err")};
}

}  // namespace ranvier::test
