#include "network/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "base/text.hpp"

namespace ranvier {
namespace {

using kernels::u32;

struct Found {
  u32 population;
  u32 neuron;
  bool byQuery;
};

struct Condition {
  std::string column;
  std::string value;
};

// Empty unless the whole term is conditions joined by &. Another & belongs to a value.
std::vector<Condition> parseQuery(std::string_view term) {
  std::vector<Condition> conditions;
  for (std::size_t first = 0; first <= term.size();) {
    const std::string_view part = term.substr(first, term.find('&', first) - first);
    const std::size_t equals = part.find('=');
    if (equals != std::string_view::npos && equals > 0) {
      conditions.push_back({std::string(part.substr(0, equals)), std::string(part.substr(equals + 1))});
    } else if (conditions.empty()) {
      break;
    } else {
      conditions.back().value += fmt::format("&{}", part);
    }
    first += part.size() + 1;
  }
  return conditions;
}

class Chooser {
 public:
  Chooser(const Network& network, const Directory& directory, kernels::Range populations, const Place& place)
      : network_(network), directory_(directory), populations_(populations), place_(place) {}

  std::vector<Found> choose(std::span<const Neuron> terms) {
    std::vector<std::string> unknown;
    for (const Neuron& term : terms) {
      const std::string text = std::visit([](const auto& id) { return fmt::to_string(id); }, term.id);
      if (!addNamed(text) && !addMatching(text)) unknown.push_back(text);
    }
    if (!unknown.empty()) failUnknown(unknown);
    return std::move(found_);
  }

 private:
  bool addNamed(const std::string& text) {
    const std::size_t before = found_.size();
    for (const bool namesOnly : {true, false}) {
      for (u32 population = populations_.begin; population < populations_.end; ++population) {
        const auto neuron = namesOnly ? directory_.findName(population, text) : directory_.find(population, text);
        if (neuron) found_.push_back({population, *neuron, false});
      }
      if (found_.size() > before) break;
    }
    if (found_.size() > before + 1) {
      const std::string& first = directory_.nameOf(found_[before].population);
      place_.fail(fmt::format("{} could be in population {} or {}; say which, as in {}", inQuotes(text),
                              inQuotes(first), inQuotes(directory_.nameOf(found_[before + 1].population)),
                              inQuotes(fmt::format("population={}&name={}", first, text))));
    }
    return found_.size() > before;
  }

  const Annotation* annotationOf(u32 population, const std::string& column) const {
    const std::vector<Annotation>& all = network_.populations[population].annotations;
    const auto found = std::ranges::find(all, column, &Annotation::name);
    return found == all.end() ? nullptr : &*found;
  }

  void keepMatching(u32 population, const Condition& condition, std::vector<u32>& neurons) const {
    if (const Annotation* annotation = annotationOf(population, condition.column)) {
      std::erase_if(neurons, [&](u32 neuron) { return annotation->values[neuron] != condition.value; });
    } else if (condition.column == "name") {
      const std::optional<u32> named = directory_.find(population, condition.value);
      std::erase_if(neurons, [&](u32 neuron) { return neuron != named; });
    } else if (condition.column != "population" || condition.value != directory_.nameOf(population)) {
      neurons.clear();
    }
  }

  bool addMatching(const std::string& text) {
    const std::vector<Condition> conditions = parseQuery(text);
    if (conditions.empty()) return false;
    const std::size_t before = found_.size();
    for (u32 population = populations_.begin; population < populations_.end; ++population) {
      std::vector<u32> neurons(directory_.neuronsOf(population).size());
      std::iota(neurons.begin(), neurons.end(), 0);
      for (const Condition& condition : conditions) keepMatching(population, condition, neurons);
      for (const u32 neuron : neurons) found_.push_back({population, neuron, true});
    }
    if (found_.size() == before) place_.fail(fmt::format("no cell has {}{}", inQuotes(text), hintFor(conditions)));
    return true;
  }

  std::string hintFor(std::span<const Condition> conditions) const {
    for (const Condition& condition : conditions) {
      std::vector<std::string> columns{"name", "population"};
      std::set<std::string> values;
      for (u32 population = populations_.begin; population < populations_.end; ++population) {
        if (condition.column == "population") values.insert(directory_.nameOf(population));
        for (const Annotation& annotation : network_.populations[population].annotations) {
          columns.push_back(annotation.name);
          if (annotation.name == condition.column) values.insert(annotation.values.begin(), annotation.values.end());
        }
      }
      if (std::ranges::count(columns, condition.column) == 0) {
        return ": " + unknownName("column", condition.column, columns);
      }
      if (!values.empty() && !values.contains(condition.value)) {
        return ": " + unknownName("value", condition.value, std::vector(values.begin(), values.end()));
      }
    }
    return "";
  }

  [[noreturn]] void failUnknown(const std::vector<std::string>& unknown) const {
    constexpr std::size_t kMostShown = 50;
    const std::string why = populations_.size() == 1 ? directory_.whyUnknown(populations_.begin, unknown[0])
                                                     : "no population has a neuron " + inQuotes(unknown[0]);
    std::vector<std::string> others;
    for (std::size_t i = 1; i < std::min(unknown.size(), kMostShown); ++i) others.push_back(inQuotes(unknown[i]));
    if (unknown.size() > kMostShown) others.push_back(fmt::format("and {} more", unknown.size() - kMostShown));
    place_.fail(others.empty() ? why : fmt::format("{}. Also unknown: {}", why, fmt::join(others, ", ")));
  }

  const Network& network_;
  const Directory& directory_;
  kernels::Range populations_;
  const Place& place_;
  std::vector<Found> found_;
};

}  // namespace

std::vector<u32> chooseNeurons(const Network& network, const Directory& directory, u32 population,
                               std::span<const Neuron> terms, const Place& place) {
  std::vector<u32> neurons(terms.empty() ? directory.neuronsOf(population).size() : 0);
  std::iota(neurons.begin(), neurons.end(), 0);
  std::set<u32> chosen;
  std::set<u32> named;
  for (const Found found : Chooser(network, directory, {population, population + 1}, place).choose(terms)) {
    if (!found.byQuery && !named.insert(found.neuron).second) {
      place.fail(fmt::format("neuron {} is listed twice", inQuotes(directory.nameOf(population, found.neuron))));
    }
    if (chosen.insert(found.neuron).second) neurons.push_back(found.neuron);
  }
  return neurons;
}

std::vector<std::vector<u32>> chooseCells(const Network& network, const Directory& directory,
                                          std::span<const Neuron> terms, const Place& place) {
  std::vector<std::vector<u32>> cells(network.populations.size());
  for (const Found found : Chooser(network, directory, {0, static_cast<u32>(cells.size())}, place).choose(terms)) {
    cells[found.population].push_back(found.neuron);
  }
  for (std::vector<u32>& neurons : cells) {
    std::ranges::sort(neurons);
    neurons.erase(std::ranges::unique(neurons).begin(), neurons.end());
  }
  return cells;
}

}  // namespace ranvier
