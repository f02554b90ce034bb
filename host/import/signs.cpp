#include "import/signs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "base/text.hpp"

namespace ranvier::import {
namespace {

const Keys kSignKeys{"sign", "excitatory", "ei"};
const Keys kLastKeys{"inhibitory", "polarity"};  // which may be a count, and a cell's shape
// FlyWire's and neuPrint's.
const Keys kFlyKeys{"nttype",      "topnt",           "consensusnt",      "consensusntstring",
                    "predictednt", "predictednttype", "predictedntstring"};
const Keys kOtherKeys{"transmitter", "neurotransmitter", "nt"};

const Keys kAlwaysInhibitory{"gaba", "glycine", "histamine", "inhibitory", "false"};
const std::map<std::string, std::string, std::less<>> kFullNames{
    {"gabaergic", "gaba"},    {"gly", "glycine"},         {"glycinergic", "glycine"},
    {"his", "histamine"},     {"hist", "histamine"},      {"histaminergic", "histamine"},
    {"glu", "glutamate"},     {"glut", "glutamate"},      {"glutamatergic", "glutamate"},
    {"ach", "acetylcholine"}, {"da", "dopamine"},         {"cholinergic", "acetylcholine"},
    {"ser", "serotonin"},     {"5ht", "serotonin"},       {"oct", "octopamine"},
    {"i", "inhibitory"},      {"inh", "inhibitory"},      {"inhib", "inhibitory"},
    {"neg", "inhibitory"},    {"negative", "inhibitory"},
};

// "GABA/Glu" names gaba and glutamate.
Keys namesIn(std::string_view text) {
  Keys names{""};
  for (const unsigned char letter : text) {
    if (std::isalnum(letter) != 0 || letter >= 0x80) {
      names.back() += static_cast<char>(std::tolower(letter));
    } else if (!names.back().empty()) {
      names.emplace_back();
    }
  }
  std::erase(names, "");
  for (std::string& name : names) {
    if (const auto full = kFullNames.find(name); full != kFullNames.end()) name = full->second;
  }
  return names;
}

}  // namespace

Signs::Signs(const ImportOptions& options) : options_(options), fly_(options.preset == ImportOptions::Preset::kFly) {
  numberOf("");
}

Column Signs::findColumn(const Table& table) {
  flag_ = Flag::kNone;
  if (options_.transmitter == "none") return std::nullopt;
  Column column;
  if (!options_.transmitter.empty()) column = table.findColumn(options_.transmitter);
  for (const Keys* keys : {&kSignKeys, &kFlyKeys, &kOtherKeys, &kLastKeys}) {
    if (!column && options_.transmitter.empty()) column = findFirst(table, *keys);
  }
  if (!column) return column;
  const std::string& heading = table.headings()[*column];
  fly_ = fly_ || findFirst(table, kFlyKeys).has_value();
  if (const std::string key = columnKey(heading); key == "excitatory" || key == "inhibitory" || key == "ei") {
    flag_ = key == "ei" ? Flag::kUnclear : key == "excitatory" ? Flag::kExcites : Flag::kInhibits;
  }
  noteColumn(heading);
  return column;
}

std::uint32_t Signs::numberOf(std::string_view transmitter) {
  return transmitters_
      .add(flag_ == Flag::kNone || !options_.inhibitory.empty() ? transmitter : meaningOfFlag(transmitter))
      .first;
}

std::string_view Signs::meaningOfFlag(std::string_view cell) const {
  const std::string word = lowered(std::string(cell));
  const std::optional<double> number = parseNumber(cell);
  const bool no = number == 0.0 || word == "no" || word == "false";
  const bool yes = number == 1.0 || word == "yes" || word == "true";
  if (flag_ == Flag::kUnclear && number == 0.0) {
    throw InputError(fmt::format("does 0 or 1 inhibit in column {}? Say so with --inhibitory", columns_.back()));
  }
  if (flag_ == Flag::kInhibits && number && !no && !yes) {
    throw InputError(fmt::format("column {} has {} where 0 or 1 belongs; choose another with --transmitter, or none",
                                 columns_.back(), cell));
  }
  if (flag_ == Flag::kInhibits && (yes || no)) return yes ? "inhibitory" : "excitatory";
  return flag_ == Flag::kExcites && no ? "inhibitory" : cell;
}

bool Signs::inhibits(std::string_view transmitter) const {
  const Keys names = namesIn(transmitter);
  if (!options_.inhibitory.empty()) {
    return std::ranges::any_of(options_.inhibitory, [&](const std::string& given) {
      return given == transmitter || (!parseNumber(given) && hasAny(names, namesIn(given)));
    });
  }
  if (const std::optional<double> number = parseNumber(transmitter)) return *number < 0;
  return transmitter == "-" || hasAny(names, kAlwaysInhibitory) || (fly_ && hasAny(names, {"glutamate"}));
}

double Signs::apply(double weight, std::uint32_t transmitter) {
  while (tallies_.size() <= transmitter) tallies_.push_back({inhibits(transmitters_.names()[tallies_.size()])});
  Tally& tally = tallies_[transmitter];
  ++tally.rows;
  const bool negates = tally.inhibits && weight > 0;
  negative_ += weight < 0 ? 1 : 0;
  negated_ += negates ? 1 : 0;
  return negates ? -weight : weight;
}

std::string Signs::list(bool inhibiting) const {
  constexpr std::size_t kMostShown = 10;
  std::vector<std::pair<std::uint64_t, std::string>> found;
  for (std::size_t i = 0; i < tallies_.size(); ++i) {
    if (tallies_[i].inhibits != inhibiting || tallies_[i].rows == 0) continue;
    found.emplace_back(tallies_[i].rows, i == kNone ? "no entry" : inQuotes(transmitters_.names()[i]));
  }
  std::ranges::sort(found, std::greater());
  std::vector<std::string> shown;
  for (const auto& [rows, name] : std::span(found).first(std::min(found.size(), kMostShown))) {
    shown.push_back(fmt::format("{} ({} rows)", name, rows));
  }
  if (found.size() > kMostShown) shown.push_back(fmt::format("{} more", found.size() - kMostShown));
  return shown.empty() ? "none" : fmt::to_string(fmt::join(shown, ", "));
}

std::string Signs::describe(const std::string& file) const {
  if (columns_.empty()) {
    if (!options_.transmitter.empty() && options_.transmitter != "none") {
      throw InputError(file, 0, "no table has the column of --transmitter, " + inQuotes(options_.transmitter));
    }
    if (!options_.inhibitory.empty()) {
      throw InputError(file, 0, "--inhibitory needs a column; name it with --transmitter");
    }
  }
  if (negative_ > 0 && negated_ > 0) {
    throw InputError(file, 0,
                     fmt::format("the weights have signs, but {} positive ones inhibit according to column {}; pass "
                                 "--transmitter none to go by the weights",
                                 negated_, columns_.back()));
  }
  if (negative_ > 0) return fmt::format("The {} rows with a negative weight inhibit.", negative_);
  if (columns_.empty()) return "The weights have no signs, so every connection excites.";
  return fmt::format("Signs come from column {}. These inhibit: {}. These excite: {}.",
                     fmt::join(columns_.rbegin(), columns_.rend(), " or else "), list(true), list(false));
}

}  // namespace ranvier::import
