// Reads features and labels from a table.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "base/text.hpp"
#include "drn/checks.hpp"
#include "io/table.hpp"
#include "model/portable.hpp"
#include "ranvier/drn_files.hpp"
#include "ranvier/error.hpp"

namespace ranvier::drn {
namespace {

using kernels::u32;
using kernels::u64;

// Takes the first row that has the most of these names.
void findHeader(Table& table, std::span<const std::string> names, u64 leastColumns) {
  std::set<std::string> wanted;
  for (const std::string& name : names) wanted.insert(columnKey(name));
  const auto rank = [&](std::span<const std::string> keys) {
    if (keys.size() < leastColumns) return std::pair<u64, u64>();
    const auto isName = [](const std::string& key) {
      return !key.empty() && std::isdigit(static_cast<unsigned char>(key[0])) == 0;
    };
    const u64 found = std::ranges::count_if(std::set(keys.begin(), keys.end()),
                                            [&](const auto& key) { return wanted.contains(key); });
    // Without any of them, the row that looks most like a header lets the error list the columns.
    return std::pair<u64, u64>(found, found > 0 ? 0 : std::ranges::count_if(keys, isName));
  };
  std::pair<u64, u64> best;
  const auto isComplete = [&](std::span<const std::string> keys) {
    best = std::max(best, rank(keys));
    return rank(keys).first == wanted.size();
  };
  if (table.findHeader(isComplete)) return;
  const auto isBest = [&](std::span<const std::string> keys) { return rank(keys) == best; };
  if ((best.first > 0 || best.second > 1) && table.findHeader(isBest)) return;
  throw InputError(table.file(), 1,
                   fmt::format("there is no header row with a column {} and others", inQuotes(names[0])));
}

// Finds columns by their exact names first, since x and X may well be two features.
class Columns {
 public:
  explicit Columns(const Table& table) : table_(table) {
    for (u64 column = 0; column < table.columnCount(); ++column) {
      byName_.emplace(table.headings()[column], column);
      byKey_.emplace(columnKey(table.headings()[column]), column);
    }
  }

  // No two names get the same column.
  std::vector<u64> find(std::span<const std::string> names) const {
    std::vector<u64> columns;
    std::map<u64, const std::string*> owners;
    for (const std::string& name : names) {
      const std::string*& owner = owners[columns.emplace_back(find(name))];
      if (owner != nullptr) {
        table_.fail(fmt::format("column {} cannot stand for both {} and {}",
                                inQuotes(table_.headings()[columns.back()]), inQuotes(*owner), inQuotes(name)));
      }
      owner = &name;
    }
    return columns;
  }

 private:
  u64 find(const std::string& name) const {
    if (byName_.count(name) == 1) return byName_.find(name)->second;
    const std::string key = columnKey(name);
    return byKey_.count(key) == 1 ? byKey_.find(key)->second : table_.column(name);  // which fails
  }

  const Table& table_;
  std::multimap<std::string, u64> byName_;
  std::multimap<std::string, u64> byKey_;
};

// Names go into model.json.
std::string utf8Name(const Table& table, std::string_view name) {
  if (!isUtf8(name)) table.fail(fmt::format("{} is not UTF-8 text; save the file as UTF-8", inQuotes(name)));
  return std::string(name);
}

struct Sighting {
  u64 firstLine = 0;  // stays 0 for a class of the model
  u64 rows = 0;
};

std::string withoutCaseOrFullStop(std::string name) {
  if (name.size() == 1) return name;  // letters may well be classes in both cases
  if (name.ends_with('.')) name.pop_back();
  return lowered(std::move(name));
}

// "Yes" beside "yes" would silently be a class of its own. It is taken as one only if both are about as common.
void refuseOtherSpellings(const Table& table, u64 column, std::span<const std::string> classes,
                          std::span<const Sighting> seen) {
  std::map<std::string, u64> first;
  for (u64 c = 0; c < classes.size(); ++c) {
    const u64 other = first.try_emplace(withoutCaseOrFullStop(classes[c]), c).first->second;
    if (other == c || seen[c].firstLine == 0) continue;
    const bool trained = seen[other].firstLine == 0;
    const auto [rare, usual] = trained || seen[c].rows <= seen[other].rows ? std::pair(c, other) : std::pair(other, c);
    if (!trained && classes[c].size() == classes[other].size() && 3 * seen[rare].rows > 2 * seen[usual].rows) continue;
    throw InputError(
        table.file(), seen[rare].firstLine,
        fmt::format("is {} in column {} the class {}? Spell them alike, or more differently", inQuotes(classes[rare]),
                    inQuotes(table.headings()[column]), inQuotes(classes[usual])));
  }
}

// pandas writes whole numbers as 1.0 in a column with a gap.
std::string otherFormOfNumber(std::string_view name) {
  if (!parseNumber(name)) return "";
  return name.ends_with(".0") ? std::string(name.substr(0, name.size() - 2)) : std::string(name) + ".0";
}

// It may stand for North America, but then it is no rarer than the others.
void refuseRareNa(const Table& table, u64 column, std::span<const std::string> classes,
                  std::span<const Sighting> seen) {
  const auto na = static_cast<u64>(std::ranges::find(classes, "NA") - classes.begin());
  if (na == classes.size() || seen[na].firstLine == 0) return;
  if (std::ranges::count_if(seen, [&](Sighting other) { return other.rows <= 3 * seen[na].rows; }) > 1) return;
  throw InputError(table.file(), seen[na].firstLine,
                   fmt::format("does \"NA\" in column {} stand for a missing class? Remove its rows, or rename it",
                               inQuotes(table.headings()[column])));
}

// pandas writes True and False for the columns that it makes of categories.
std::optional<double> truthOf(std::string_view cell) {
  if (cell.size() < 4 || cell[0] <= '9') return std::nullopt;
  const std::string word = lowered(std::string(cell));
  return word == "true" || word == "false" ? std::optional(word == "true" ? 1.0 : 0.0) : std::nullopt;
}

double featureAt(Table& table, u64 column) {
  const std::optional<double> truth = truthOf(table.cell(column));
  return truth ? *truth : table.number(column);
}

// A table that is sorted by class would be learnt from it.
void refuseRowNumbers(const Table& table, u64 header, const Data& data) {
  constexpr u64 kEnoughRows = 30;
  const u64 width = data.features.size();
  for (u64 feature = 0; data.rows() >= kEnoughRows && feature < width; ++feature) {
    const std::string key = columnKey(data.features[feature]);
    if (!key.ends_with("id") && key != "index" && key != "unnamed0" && key != "row" && key != "no") continue;
    u64 row = 1;
    while (row < data.rows() && data.values[row * width + feature] == data.values[feature] + static_cast<double>(row)) {
      ++row;
    }
    if (row < data.rows()) continue;
    throw InputError(
        table.file(), header,
        fmt::format("column {} only numbers the rows; name it in --ignore", inQuotes(data.features[feature])));
  }
}

void readRows(Table& table, std::span<const u64> features, std::optional<u64> label, Data& data) {
  std::map<std::string, u32, std::less<>> known;
  for (const std::string& name : data.classes) known.emplace(name, known.size());
  std::vector<Sighting> seen(known.size());
  while (table.next()) {
    for (const u64 column : features) {
      if (std::fabs(data.values.emplace_back(featureAt(table, column))) <= kLargestValue) continue;
      table.fail(fmt::format("{} in column {} is beyond ±{}", table.cell(column), inQuotes(table.headings()[column]),
                             kLargestValue));
    }
    if (!label) continue;
    const std::string_view name = table.text(*label);
    auto found = known.find(name);
    if (found == known.end()) found = known.find(otherFormOfNumber(name));
    if (found == known.end()) {
      const std::string column = inQuotes(table.headings()[*label]);
      if (name == "?" || name == "nan" || name == "NaN" || name == "#N/A" || name == "<NA>") {
        table.fail(fmt::format("{} in column {} stands for a missing class", inQuotes(name), column));
      }
      if (known.size() == kMostClasses) {
        table.fail(fmt::format("by this row column {} has more than the limit of {} classes", column, kMostClasses));
      }
      found = known.emplace(data.classes.emplace_back(utf8Name(table, name)), known.size()).first;
      seen.push_back({table.line()});
    }
    ++seen[found->second].rows;
    data.labels.push_back(found->second);
  }
  if (data.values.empty()) table.fail("there are no rows under the header");
  if (!label) return;
  refuseOtherSpellings(table, *label, data.classes, seen);
  refuseRareNa(table, *label, data.classes, seen);
}

// A column of names or notes is the likeliest fault, and has a remedy of its own.
void refuseTextColumns(Table& table, std::span<const u64> features) {
  if (!table.next()) return;
  for (const u64 column : features) {
    if (table.cell(column).empty() || table.holdsNumber(column) || truthOf(table.cell(column))) continue;
    table.fail(fmt::format("{} in column {} is not a finite number; if that column is no feature, name it in --ignore",
                           inQuotes(table.cell(column)), inQuotes(table.headings()[column])));
  }
  table.rewind();
}

void sortClasses(Data& data) {
  const bool allNumbers =
      std::ranges::all_of(data.classes, [](const auto& name) { return parseNumber(name).has_value(); });
  std::vector<std::pair<double, std::string>> sorted;
  sorted.reserve(data.classes.size());
  for (const std::string& name : data.classes) {
    sorted.emplace_back(allNumbers ? parseNumber(name).value_or(0) : 0, name);
  }
  std::vector<u32> order(sorted.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](u32 index) { return sorted[index]; });
  std::vector<u32> place(order.size());
  for (u32 i = 0; i < order.size(); ++i) {
    place[order[i]] = i;
    data.classes[i] = sorted[order[i]].second;
  }
  for (u32& label : data.labels) label = place[label];
}

}  // namespace

Data readData(const DataFile& file) {
  if (file.label.empty()) throw InputError("training needs the name of the column with the classes");
  Table table(file.path);
  std::vector<std::string> named{file.label};
  named.insert(named.end(), file.ignore.begin(), file.ignore.end());
  findHeader(table, named, 2);
  const Columns columns(table);
  const std::vector<u64> others = columns.find(named);
  const std::set<u64> skipped(others.begin(), others.end());

  Data data;
  for (u64 column = 0; column < table.columnCount(); ++column) {
    const std::string& heading = table.headings()[column];
    // pandas and R write the numbers of the rows first, without a heading.
    if (skipped.contains(column) || (column == 0 && heading.empty())) continue;
    if (heading.empty()) table.fail(fmt::format("column {} has no name in the header row", column + 1));
    data.features.push_back(utf8Name(table, heading));
  }
  if (data.features.empty()) table.fail("the header row has no column that could be a feature");
  const u64 header = table.line();
  const std::vector<u64> features = columns.find(data.features);
  refuseTextColumns(table, features);
  readRows(table, features, others[0], data);
  if (data.classes.size() < 2) {
    throw InputError(table.file(), header + 1,
                     fmt::format("column {} has the single class {} in this row and all others, but training needs two",
                                 inQuotes(table.headings()[others[0]]), inQuotes(data.classes[0])));
  }
  refuseRowNumbers(table, header, data);
  sortClasses(data);
  return data;
}

Data readData(const DataFile& file, const Model& model) {
  Table table(file.path);
  std::vector<std::string> named = model.features;
  if (!file.label.empty()) named.push_back(file.label);
  findHeader(table, named, 1);
  const std::vector<u64> columns = Columns(table).find(named);
  Data data{.features = model.features, .classes = model.classes};
  readRows(table, std::span(columns).first(model.features.size()),
           file.label.empty() ? std::nullopt : std::optional(columns.back()), data);
  return data;
}

}  // namespace ranvier::drn
