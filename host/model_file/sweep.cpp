// A model file with some of its values replaced.
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "model_file/model_file.hpp"
#include "model_file/toml_section.hpp"
#include "network/directory.hpp"

namespace ranvier {
namespace {

using Path = std::vector<std::string>;

constexpr std::size_t kMostSettings = 100'000;

// "stimuli[0].rate" is "stimuli.0.rate".
Path split(std::string_view key) {
  Path path;
  for (std::size_t first = 0; first < key.size();) {
    const std::size_t end = std::min(key.find_first_of(".[]", first), key.size());
    if (end > first) path.emplace_back(key.substr(first, end - first));
    first = end + 1;
  }
  return path;
}

std::vector<Path> pathsEndingIn(const toml::table& root, const std::string& last) {
  std::vector<Path> paths;
  if (const toml::table* populations = root["populations"].as_table()) {
    for (const auto& [name, population] : *populations) {
      if (population.is_table() && population.as_table()->contains(last)) {
        paths.push_back({"populations", std::string(name.str()), last});
      }
    }
  }
  for (const std::string list : {"projections", "pathways", "stimuli"}) {
    for (std::size_t i = 0; root[list][i]; ++i) {
      if (root[list][i][last]) paths.push_back({list, std::to_string(i), last});
    }
  }
  if (root["experiment"][last]) paths.push_back({"experiment", last});
  return paths;
}

bool listsCells(const Path& path) {
  return path.size() == 2 && path[0] == "experiment" &&
         (path[1] == "stimulate" || path[1] == "silence" || path[1] == "remove");
}

[[noreturn]] void refuse(std::string_view key, std::string_view problem) {
  throw InputError(fmt::format("cannot set {}: {}", inQuotes(key), problem));
}

Path complete(const toml::table& root, const std::string& key) {
  constexpr std::size_t kMostParts = 8;
  Path path = split(key);
  if (path.empty() || path.size() > kMostParts) refuse(key, "a key is such as stimuli.0.rate");
  if (listsCells({"experiment", key})) return {"experiment", key};
  if (path.size() > 1 && !root.contains(path[0]) && root["populations"][path[0]]) {
    path.insert(path.begin(), "populations");
  }
  if (path.size() > 1 || key == "dt" || key == "duration" || key == "seed") return path;

  const std::vector<Path> paths = pathsEndingIn(root, path[0]);
  if (paths.size() == 1) return paths[0];
  if (paths.empty()) {
    refuse(key, "the model file has no such key; give its whole path, such as populations.NAME.i_offset");
  }
  refuse(key, fmt::format("it could be {} or {}", fmt::join(paths[0], "."), fmt::join(paths[1], ".")));
}

// A number or a truth value if it can be one, and otherwise a text.
void assign(std::string_view text, const auto& store) {
  try {
    const bool plain = text.find_first_of("[{#\n") == std::string_view::npos;
    const toml::table parsed = plain ? toml::parse(fmt::format("v = {}", text)) : toml::table();
    if (const auto whole = parsed["v"].value_exact<std::int64_t>()) return store(*whole);
    if (const auto number = parsed["v"].value_exact<double>()) return store(*number);
    if (const auto flag = parsed["v"].value_exact<bool>()) return store(*flag);
  } catch (const toml::parse_error&) {  // NOLINT(bugprone-empty-catch): it is a text, then
  }
  store(std::string(text));
}

// A name is a text whatever it looks like.
void setCells(toml::table& experiment, const std::string& key, std::string_view value) {
  if (value.empty()) {
    experiment.erase(key);
  } else if (value.starts_with('@')) {
    experiment.insert_or_assign(key, toml::table{{"file", std::filesystem::absolute(value.substr(1)).string()}});
  } else {
    experiment.insert_or_assign(key, std::string(value));
  }
}

void set(toml::table& root, const Path& path, std::string_view value) {
  const std::string key = fmt::to_string(fmt::join(path, "."));
  for (const std::string_view optional : {"experiment", "record"}) {
    if (path[0] == optional) root.insert(optional, toml::table());
  }
  if (listsCells(path) && root["experiment"].is_table()) {
    return setCells(*root["experiment"].as_table(), path[1], value);
  }
  toml::node* node = &root;
  for (std::size_t i = 0; i < path.size(); ++i) {
    const bool last = i + 1 == path.size();
    const std::string before =
        i == 0 ? "the model"
               : fmt::to_string(fmt::join(path.begin(), path.begin() + static_cast<std::ptrdiff_t>(i), "."));
    if (toml::array* list = node->as_array()) {
      const std::uint64_t index = parseIndex(path[i]).value_or(list->size());
      if (index >= list->size()) {
        refuse(key, fmt::format("{} has {} entries, which count from 0", before, list->size()));
      }
      if (last) {
        assign(value, [&](auto given) { list->replace(list->cbegin() + static_cast<std::ptrdiff_t>(index), given); });
      }
      node = list->get(index);
    } else if (toml::table* table = node->as_table(); table != nullptr && (last || table->contains(path[i]))) {
      if (last) assign(value, [&](auto given) { table->insert_or_assign(path[i], given); });
      node = table->get(path[i]);
    } else {
      refuse(key, fmt::format("{} has no {}", before, inQuotes(path[i])));
    }
  }
}

}  // namespace

Sweep readSweep(const std::filesystem::path& file, const std::vector<SweptKey>& keys) {
  const std::string text = readModelText(file);
  const toml::table root = parseToml(text, file);
  Sweep sweep;
  std::vector<Path> paths;
  for (const auto& [key, values] : keys) {
    const std::string whole = fmt::to_string(fmt::join(paths.emplace_back(complete(root, key)), "."));
    if (std::ranges::count(sweep.keys, whole) > 0) refuse(key, "it is set twice");
    if (values.empty() || (std::ranges::count(values, "") > 0 && !listsCells(paths.back()))) {
      refuse(key, "a value is missing");
    }
    if (sweep.settings.size() * values.size() > kMostSettings) {
      refuse(key, fmt::format("a sweep has at most {} settings", kMostSettings));
    }
    sweep.keys.push_back(whole);
    for (const std::vector<std::string>& setting : std::exchange(sweep.settings, {})) {
      for (const std::string& value : values) sweep.settings.emplace_back(setting).push_back(value);
    }
  }
  sweep.network = [=, settings = sweep.settings, rows = std::make_shared<RowsCache>()](std::size_t setting) {
    toml::table changed = parseToml(text, file);  // a copy would lose the lines
    for (std::size_t i = 0; i < paths.size(); ++i) set(changed, paths[i], settings.at(setting)[i]);
    return networkOf(changed, file, *rows);
  };
  return sweep;
}

}  // namespace ranvier
