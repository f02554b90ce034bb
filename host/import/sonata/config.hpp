// SONATA's configuration files, with the variables of their manifests.
#pragma once

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace ranvier::import::sonata {

using Json = nlohmann::json;

// Throws InputError unless the file holds one JSON object.
Json readJson(const std::filesystem::path& file);

class Config {
 public:
  // It inherits the variables of the file that names it.
  explicit Config(const std::filesystem::path& file, const Config* parent = nullptr);

  const Json& root() const { return root_; }

  // These fail with the key's name if it is missing or of another type.
  const Json& at(const Json& object, const std::string& key) const;
  std::string text(const Json& object, const std::string& key) const;
  double number(const Json& object, const std::string& key) const;
  std::filesystem::path path(const Json& object, const std::string& key) const;

  const std::filesystem::path& file() const { return file_; }
  [[noreturn]] void fail(const std::string& problem) const;

 private:
  std::filesystem::path file_;
  Json root_;
  std::map<std::string, std::string> variables_;
};

// Whether an entry is not switched off.
bool isEnabled(const Json& entry);

}  // namespace ranvier::import::sonata
