// A temporary folder in which a test writes files and runs the `ranvier` command.
#pragma once

#include <filesystem>
#include <map>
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

  // All files in a folder but those that may differ between equal runs, by name.
  std::map<std::string, std::string> results(const std::string& folder) const;

  // Copies tests/formats here.
  void copyStoredFiles() const;

  // `before` is shell text that stands in front of the command.
  CommandResult ranvier(const std::string& arguments, const std::string& before = "") const;

 private:
  std::filesystem::path folder_;
};

}  // namespace ranvier::test
