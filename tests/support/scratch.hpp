// A temporary folder in which a test writes files and runs the `ranvier` command.
#pragma once

#include <filesystem>
#include <string>

namespace ranvier::test {

struct CommandResult {
  int status;
  std::string out;
  std::string err;
};

class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::filesystem::path path(const std::string& name) const { return folder_ / name; }
  bool has(const std::string& name) const { return std::filesystem::exists(path(name)); }
  std::filesystem::path write(const std::string& name, const std::string& text) const;
  std::string read(const std::string& name) const;

  // `before` is shell text that stands in front of the command.
  CommandResult ranvier(const std::string& arguments, const std::string& before = "") const;

 private:
  std::filesystem::path folder_;
};

}  // namespace ranvier::test
