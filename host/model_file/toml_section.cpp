#include "model_file/toml_section.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "model_file/model_tables.hpp"
#include "ranvier/error.hpp"

namespace ranvier {
namespace {

constexpr int kMostKeyParts = 64;

// toml++ limits the nesting of values but not of dotted keys, and deep ones would overflow its stack.
void refuseDeepKeys(std::string_view text, const std::filesystem::path& file) {
  std::uint64_t line = 1;
  int dots = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"' || c == '\'' || c == '#') {
      const std::array<char, 2> ends{c == '#' ? '\n' : c, '\n'};
      while (i + 1 < text.size() && text[i + 1] != ends[0] && text[i + 1] != ends[1]) {
        i += c == '"' && text[i + 1] == '\\' ? 2 : 1;
      }
      if (i + 1 < text.size() && text[i + 1] != '\n') ++i;
    }
    if (c == '\n') ++line;
    if (c == '\n' || c == ',' || c == '=') dots = 0;
    if (c == '.' && ++dots >= kMostKeyParts) {
      throw InputError(file.string(), line, fmt::format("a key has at most {} parts", kMostKeyParts));
    }
  }
}

std::optional<double> numberOf(const toml::node& node) {
  if (const auto* whole = node.as_integer()) return static_cast<double>(whole->get());
  return node.value_exact<double>();
}

}  // namespace

toml::table parseToml(std::string_view text, const std::filesystem::path& file) {
  refuseDeepKeys(text, file);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError(file.string(), error.source().begin.line, fmt::format("not valid TOML: {}", error.description()));
  }
}

void Section::fail(std::string_view key, const std::string& problem) const {
  const auto entry = table_.find(key);
  throw InputError(file_.string(), (entry == table_.end() ? table_.source() : entry->first.source()).begin.line,
                   problem);
}

void Section::failType(std::string_view key, std::string_view wanted) const {
  fail(key, fmt::format("{} must be {}", key, wanted));
}

const toml::node& Section::at(std::string_view key) const {
  const toml::node* node = table_.get(key);
  if (node == nullptr) fail(key, fmt::format("the key {} is missing", inQuotes(key)));
  return *node;
}

void Section::allowOnly(const std::vector<std::string>& known) const {
  for (const std::string& key : keys()) {
    if (std::ranges::count(known, key) == 0) fail(key, unknownName("key", key, known));
  }
}

Origin Section::origin() const {
  Origin origin{file_.string(), table_.source().begin.line};
  for (const auto& [key, node] : table_) origin.keyLines.emplace(key.str(), key.source().begin.line);
  return origin;
}

std::vector<std::string> Section::keys() const {
  std::vector<const toml::key*> keys;
  for (const auto& [key, node] : table_) keys.push_back(&key);
  std::ranges::sort(keys, [](const toml::key* a, const toml::key* b) { return a->source().begin < b->source().begin; });
  std::vector<std::string> names(keys.size());
  std::ranges::transform(keys, names.begin(), &toml::key::str);
  return names;
}

std::optional<std::string> Section::oneOf(const std::vector<std::string>& choices) const {
  std::optional<std::string> chosen;
  for (const std::string& key : keys()) {
    if (std::ranges::count(choices, key) == 0 || table_[key].value_exact<bool>() == false) continue;
    if (chosen) fail(key, fmt::format("{} and {} exclude each other", *chosen, key));
    chosen = key;
  }
  return chosen;
}

double Section::number(std::string_view key) const {
  const std::optional<double> value = numberOf(at(key));
  if (!value) failType(key, holdsText(key) ? "a number, without quotes or a unit" : "a number");
  return *value;
}

std::uint64_t Section::whole(std::string_view key, std::uint64_t most) const {
  const std::optional<std::int64_t> value = at(key).is_number() ? at(key).value<std::int64_t>() : std::nullopt;
  if (!value || *value < 0 || std::cmp_greater(*value, most)) {
    failType(key, fmt::format("a whole number from 0 to {}", most));
  }
  return static_cast<std::uint64_t>(*value);
}

bool Section::flag(std::string_view key) const {
  if (!at(key).is_boolean()) failType(key, "true or false");
  return at(key).as_boolean()->get();
}

std::string Section::text(std::string_view key) const {
  if (!at(key).is_string()) failType(key, "a text in quotes");
  return at(key).as_string()->get();
}

std::filesystem::path Section::path(std::string_view key) const {
  std::filesystem::path path = file_.parent_path() / text(key);
  std::error_code error;
  if (!std::filesystem::exists(path, error) || std::filesystem::is_directory(path, error)) {
    fail(key, fmt::format("there is no file \"{}\"", path.string()));
  }
  paths_.push_back(path.string());
  return path;
}

std::vector<double> Section::numbers(std::string_view key) const {
  if (!at(key).is_array()) failType(key, "a list of numbers");
  std::vector<double> values;
  for (const toml::node& node : *at(key).as_array()) {
    const std::optional<double> value = numberOf(node);
    if (!value) failType(key, "a list of numbers");
    values.push_back(*value);
  }
  return values;
}

std::vector<std::string> Section::texts(std::string_view key) const {
  std::vector<std::string> values;
  const auto add = [&](const toml::node& node) {
    if (!node.is_string() && !node.is_integer()) failType(key, "a name or whole number, or a list of them");
    values.push_back(node.is_string() ? node.as_string()->get() : std::to_string(node.as_integer()->get()));
  };
  if (const toml::array* list = at(key).as_array()) {
    for (const toml::node& node : *list) add(node);
  } else {
    add(at(key));
  }
  if (values.empty()) fail(key, fmt::format("{} is an empty list", key));
  return values;
}

Value Section::value(std::string_view key) const {
  if (at(key).is_array()) return numbers(key);
  if (!at(key).is_table()) return number(key);
  const Section form = section(key);
  form.allowOnly({"uniform", "normal", "min", "max", "spread", "times", "values", "file"});
  const std::optional<std::string> kind = form.oneOf({"uniform", "normal", "spread", "times", "file"});
  if (!kind) failType(key, "a number, { uniform = [low, high] } or { normal = [mean, sd] }");
  if (*kind == "uniform" || *kind == "normal") {
    form.allowOnly({*kind, "min", "max"});
  } else {
    form.allowOnly({*kind, *kind == "times" ? "values" : *kind});
  }
  if (*kind == "times") return Series{form.numbers("times"), form.numbers("values")};
  if (*kind == "file") return readSeries(form.path("file"), key);
  const std::vector<double> pair = form.numbers(*kind);
  if (pair.size() != 2) form.failType(*kind, *kind == "normal" ? "[mean, sd]" : "[low, high]");
  if (*kind == "spread") return Spread{pair[0], pair[1]};
  const double min = form.has("min") ? form.number("min") : -kInfinity;
  const double max = form.has("max") ? form.number("max") : kInfinity;
  if (!(min <= max)) fail(key, "min must not be above max");
  if (*kind == "uniform") return Uniform{std::max(pair[0], min), std::min(pair[1], max)};
  return Normal{pair[0], pair[1], min, max};
}

Section Section::section(std::string_view key) const {
  if (!at(key).is_table()) failType(key, "a table of keys");
  return {*at(key).as_table(), file_, paths_};
}

std::vector<Section> Section::sections(std::string_view key) const {
  std::vector<Section> found;
  if (!has(key)) return found;
  const toml::array* list = at(key).as_array();
  if (list == nullptr || !(list->empty() || list->is_array_of_tables())) {
    failType(key, fmt::format("written [[{}]]", key));
  }
  for (const toml::node& node : *list) found.emplace_back(*node.as_table(), file_, paths_);
  return found;
}

}  // namespace ranvier
