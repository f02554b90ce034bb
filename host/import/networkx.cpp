// NetworkX's own edge lists: two names, and then a Python dictionary.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.hpp"
#include "import/readers.hpp"

namespace ranvier::import {
namespace {

constexpr auto kSign = "sign";

using Attributes = std::map<std::string_view, std::string_view>;

// 'a' becomes a, and np.float64(2.5) becomes 2.5.
std::string_view bare(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with("np.") && text.ends_with(')')) {
    text.remove_suffix(1);
    text.remove_prefix(text.find('(') + 1);
  }
  const bool quoted = text.size() > 1 && (text[0] == '\'' || text[0] == '"') && text.back() == text[0];
  return quoted ? text.substr(1, text.size() - 2) : text;
}

// From what follows the opening brace.
Attributes attributesIn(std::string_view text) {
  Attributes attributes;
  std::size_t first = 0;
  std::size_t colon = 0;
  int depth = 0;
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (quote != 0) {
      if (letter == '\\') ++i;
      if (letter == quote) quote = 0;
    } else if (letter == '\'' || letter == '"') {
      quote = letter;
    } else if (depth == 0 && letter == ':') {
      colon = i;
    } else if (depth == 0 && (letter == ',' || letter == '}')) {
      if (colon > first) {
        attributes[bare(text.substr(first, colon - first))] = bare(text.substr(colon + 1, i - colon - 1));
      }
      first = i + 1;
    } else if (letter == '(' || letter == '[' || letter == '{') {
      ++depth;
    } else if (letter == ')' || letter == ']' || letter == '}') {
      --depth;
    }
  }
  return attributes;
}

class Reader {
 public:
  Reader(InputStream stream, Graph& graph) : rows_(std::move(stream)), graph_(graph), options_(graph.options()) {
    rows_.setSeparator('\n');
  }

  void read() {
    while (rows_.next()) {
      const std::string_view row = trimmed(rows_.text());
      if (row.empty() || row.starts_with('#')) continue;
      const std::size_t brace = row.find('{');
      if (brace == std::string_view::npos || brace == 0 || !row.ends_with('}')) {
        fail("this row does not end in a dictionary as the first does; is the file cut short?");
      }
      if (!isUtf8(row)) fail("this row is not UTF-8 text; save the file as UTF-8");
      attributes_ = attributesIn(row.substr(brace + 1));
      if (count_++ == 0) begin();
      connect(row.substr(0, brace - 1), row[brace - 1]);
    }
    if (!options_.weight.empty() && options_.weight != "none" && unweighted_ == count_) {
      fail("no row has the attribute " + inQuotes(weight_));
    }
    graph_.say(unweighted_ == count_
                   ? std::string("Each row connects its first cell to its second, with a weight of 1.")
                   : fmt::format("Each row connects its first cell to its second, with the weight in "
                                 "attribute {}; the {} without one weigh 1.",
                                 inQuotes(weight_), unweighted_));
    graph_.say("The file does not say whether its graph is directed, and no row is mirrored.");
  }

 private:
  void begin() {
    weight_ = options_.weight.empty() ? "weight" : options_.weight;
    const bool lengths = !options_.lengthColumn.empty() || options_.speed;
    timing_ = lengths ? options_.lengthColumn : options_.delayColumn;
    if (timing_.empty() && (lengths || attributes_.contains("delay"))) timing_ = lengths ? "length" : "delay";
    if (options_.delay) timing_.clear();
    for (const auto& [name, value] : attributes_) {
      if (!options_.weight.empty() || attributes_.contains(weight_) || name == timing_ || name == kSign ||
          !parseNumber(value)) {
        continue;
      }
      fail(fmt::format("is attribute {} the weight? Say so with --weight, or pass --weight none", inQuotes(name)));
    }
    if (!timing_.empty()) {
      graph_.say(fmt::format("Attribute {} gives {}.", inQuotes(timing_), lengths ? "lengths in mm" : "delays in ms"));
    }
    using Timing = Graph::Timing;
    graph_.begin("NetworkX edge list", timing_.empty() ? Timing::kNone : lengths ? Timing::kLengths : Timing::kDelays);
  }

  void connect(std::string_view names, char separator) {
    names = trimmed(names);
    const std::size_t split = names.find(separator);
    const std::string_view pre = trimmed(names.substr(0, split));
    const std::string_view post = split == std::string_view::npos ? "" : trimmed(names.substr(split + 1));
    if (pre.empty() || post.empty() || post.find(separator) != std::string_view::npos) {
      fail(
          "there must be two names before the dictionary; if names have spaces, write the file with another delimiter");
    }
    const bool weighted = weight_ != "none" && attributes_.contains(weight_);
    unweighted_ += weighted ? 0 : 1;
    const Edge edge{cellOf(pre), cellOf(post), weighted ? number(weight_) : 1, timing_.empty() ? 0 : number(timing_),
                    rows_.line()};
    graph_.count(edge.weight);
    const bool hasSign = options_.transmitter.empty() && attributes_.contains(kSign);
    if (hasSign && !std::exchange(signed_, true)) graph_.signs().noteColumn(kSign);
    graph_.connect(edge, hasSign ? graph_.signs().numberOf(attributes_[kSign]) : Signs::kNone);
  }

  // As in any table, 29.0 means 29.
  std::uint32_t cellOf(std::string_view name) {
    const bool whole = name.ends_with(".0") && parseIndex(name.substr(0, name.size() - 2));
    if (whole && name.size() <= 17) return graph_.cell(name.substr(0, name.size() - 2));
    if (name.find('.') != std::string_view::npos && std::fabs(parseNumber(name).value_or(0)) >= 1e15) {
      fail(fmt::format("the id {} was rounded when the file was saved; save ids as integers", inQuotes(name)));
    }
    return graph_.cell(name);
  }

  double number(const std::string& name) {
    const std::optional<double> value = parseNumber(attributes_[name]);
    if (!value) fail(fmt::format("attribute {} is missing, or not a finite number", inQuotes(name)));
    return *value;
  }

  [[noreturn]] void fail(const std::string& problem) const { throw InputError(rows_.file(), rows_.line(), problem); }

  RowReader rows_;
  Graph& graph_;
  const ImportOptions& options_;
  Attributes attributes_;
  std::string weight_;
  std::string timing_;
  bool signed_ = false;
  std::uint64_t count_ = 0;
  std::uint64_t unweighted_ = 0;
};

}  // namespace

bool isNetworkX(std::string_view top) {
  while (!top.empty()) {
    const std::size_t end = std::min(top.find_first_of("\r\n"), top.size() - 1);
    const std::string_view row = trimmed(top.substr(0, top.find_first_of("\r\n")));
    if (!row.empty() && !row.starts_with('#')) {
      const std::size_t brace = row.find('{');
      return row.ends_with('}') && brace != std::string_view::npos && brace > 3;
    }
    top.remove_prefix(end + 1);
  }
  return false;
}

void readNetworkX(InputStream stream, Graph& graph) { Reader(std::move(stream), graph).read(); }

}  // namespace ranvier::import
