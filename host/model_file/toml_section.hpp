// One table of a TOML file, read with its types and keys checked, and with the line in every complaint.
#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ranvier/error.hpp"
#include "ranvier/network.hpp"

namespace ranvier {

toml::table parseToml(std::string_view text, const std::filesystem::path& file);

class Section {
 public:
  // Each path that is asked for is added to `paths`.
  Section(const toml::table& table, const std::filesystem::path& file, std::vector<std::string>& paths)
      : table_(table), file_(file), paths_(paths) {}

  void allowOnly(const std::vector<std::string>& known) const;
  Origin origin() const;

  // In the order of the file.
  std::vector<std::string> keys() const;
  bool has(std::string_view key) const { return table_.contains(key); }
  bool holdsText(std::string_view key) const { return table_[key].is_string(); }
  bool holdsTable(std::string_view key) const { return table_[key].is_table(); }

  // These fail if the key is missing or has another type.
  double number(std::string_view key) const;
  std::uint64_t whole(std::string_view key, std::uint64_t most) const;
  bool flag(std::string_view key) const;
  std::string text(std::string_view key) const;
  std::filesystem::path path(std::string_view key) const;  // of a file that exists, relative to this one
  std::vector<double> numbers(std::string_view key) const;
  std::vector<std::string> texts(std::string_view key) const;  // one, or a list; whole numbers count as texts
  Value value(std::string_view key) const;
  Section section(std::string_view key) const;

  // The tables of [[key]]; none if it is missing.
  std::vector<Section> sections(std::string_view key) const;

  // Assigns only if the key is there.
  template <class Target, class Reader>
  void read(std::string_view key, Target& target, Reader reader) const {
    if (has(key)) target = (this->*reader)(key);
  }

  // The one of `choices` that is present, if any. A choice set to false is absent.
  std::optional<std::string> oneOf(const std::vector<std::string>& choices) const;

  [[noreturn]] void fail(std::string_view key, const std::string& problem) const;

 private:
  const toml::node& at(std::string_view key) const;
  [[noreturn]] void failType(std::string_view key, std::string_view wanted) const;

  const toml::table& table_;
  const std::filesystem::path& file_;
  std::vector<std::string>& paths_;
};

}  // namespace ranvier
