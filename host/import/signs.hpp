// Gives connections their signs, from transmitters or from the weights themselves, and counts what it did.
#pragma once

#include "import/headings.hpp"
#include "network/directory.hpp"
#include "ranvier/import.hpp"

namespace ranvier::import {

class Signs {
 public:
  static constexpr std::uint32_t kNone = 0;  // the number of the empty transmitter

  explicit Signs(const ImportOptions& options);

  // The table's column of transmitters or signs, if it has one. All tables must be seen before any weight.
  Column findColumn(const Table& table);
  void noteColumn(std::string_view heading) { columns_.push_back(inQuotes(heading)); }
  void assumeFly() { fly_ = true; }

  std::uint32_t numberOf(std::string_view transmitter);
  double apply(double weight, std::uint32_t transmitter);

  // Throws InputError if the weights and the transmitters disagree, or an option had nothing to act on.
  std::string describe(const std::string& file) const;

 private:
  // What 1 or true says in a column of flags.
  enum class Flag : std::uint8_t { kNone, kExcites, kInhibits, kUnclear };

  struct Tally {
    bool inhibits = false;
    std::uint64_t rows = 0;
  };

  std::string_view meaningOfFlag(std::string_view cell) const;
  bool inhibits(std::string_view transmitter) const;
  std::string list(bool inhibiting) const;

  const ImportOptions& options_;
  bool fly_;
  Flag flag_ = Flag::kNone;  // of the table that is being read
  std::vector<std::string> columns_;
  NameIndex transmitters_;
  std::vector<Tally> tallies_;
  std::uint64_t negative_ = 0;
  std::uint64_t negated_ = 0;
};

}  // namespace ranvier::import
