#include "import/sonata/config.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "io/json_file.hpp"
#include "ranvier/error.hpp"

namespace ranvier::import::sonata {
namespace {

constexpr JsonLimits kFileLimits{64 << 20, 400'000, 64};
constexpr int kMostSubstitutions = 64;

}  // namespace

Json readJson(const std::filesystem::path& file) {
  Json json = ranvier::readJson(file, kFileLimits);
  if (!json.is_object()) throw InputError(file.string(), 0, "is not a JSON object");
  return json;
}

Config::Config(const std::filesystem::path& file, const Config* parent) : file_(file), root_(readJson(file)) {
  if (parent != nullptr) variables_ = parent->variables_;
  variables_["configdir"] = std::filesystem::absolute(file).parent_path().string();
  if (!root_.contains("manifest")) return;
  const Json& manifest = at(root_, "manifest");
  for (const auto& entry : manifest.items()) {
    variables_[entry.key().substr(entry.key().starts_with('$') ? 1 : 0)] = text(manifest, entry.key());
  }
}

void Config::fail(const std::string& problem) const { throw InputError(file_.string(), 0, problem); }

const Json& Config::at(const Json& object, const std::string& key) const {
  if (!object.contains(key)) fail(fmt::format("the key {} is missing", inQuotes(key)));
  return object.at(key);
}

std::string Config::text(const Json& object, const std::string& key) const {
  if (!at(object, key).is_string()) fail(inQuotes(key) + " must be a text");
  return object.at(key);
}

double Config::number(const Json& object, const std::string& key) const {
  if (!at(object, key).is_number()) fail(inQuotes(key) + " must be a number");
  return object.at(key);
}

std::filesystem::path Config::path(const Json& object, const std::string& key) const {
  constexpr std::string_view kLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  std::string path = text(object, key);
  int substitutions = 0;
  for (std::size_t sign = path.find('$'); sign != std::string::npos; sign = path.find('$', sign)) {
    if (++substitutions > kMostSubstitutions) fail("the variables of the manifest refer to each other without end");
    const std::size_t braces = path[sign + 1] == '{' ? 1 : 0;
    const std::size_t first = sign + 1 + braces;
    const std::string name = path.substr(first, path.find_first_not_of(kLetters, first) - first);
    const auto value = variables_.find(name);
    if (value == variables_.end()) fail(fmt::format("the manifest has no variable {}", inQuotes('$' + name)));
    path.replace(sign, 1 + name.size() + 2 * braces, value->second);
    if (name == "configdir") sign += value->second.size();
  }
  std::filesystem::path whole;
  for (const std::filesystem::path& part : file_.parent_path() / path) {
    if (part != ".") whole /= part;
  }
  return whole;
}

bool isEnabled(const Json& entry) { return !entry.contains("enabled") || entry.at("enabled") != false; }

}  // namespace ranvier::import::sonata
