#include <fmt/format.h>

#include <algorithm>

#include "network/large_arrays.hpp"
#include "network/lowering.hpp"
#include "network/packed_rows.hpp"

namespace ranvier {
namespace {

using Kind = PairRule::Kind;

Group lowerGroup(Lowering& lowering, const Populations& names, std::vector<u32>& members, const Place& place) {
  if (names.names.empty()) place.fail("the list of populations is empty");
  Group group{static_cast<u32>(lowering.plan.groupParts.size()), static_cast<u32>(names.names.size())};
  for (const std::string& name : names.names) {
    const u32 population = lowering.blueprint.directory.population(name, place);
    if (std::ranges::find(members, population) != members.end()) place.fail(inQuotes(name) + " is listed twice");
    members.push_back(population);
    const Range neurons = lowering.plan.populations[population].neurons;
    lowering.plan.groupParts.push_back({neurons, group.size});
    group.size += neurons.size();
  }
  return group;
}

// Has one call operator for each kind of rule.
class RuleLowering {
 public:
  RuleLowering(Blueprint& blueprint, LoweredPairs& pairs, const Place& place)
      : blueprint_(blueprint), plan_(blueprint.plan), pairs_(pairs), rule_(pairs.rule), place_(place) {
    for (const u32 target : pairs.targets) {
      possible_ += static_cast<double>(plan_.populations[target].neurons.size()) * candidatesOf(target);
      barsSome_ = barsSome_ || candidatesOf(target) < rule_.from.size;
    }
  }

  void operator()(AllToAll /*rule*/) { set(Kind::kAllToAll, possible_, rule_.from.size); }

  void operator()(OneToOne /*rule*/) {
    const Place place = place_.at("one_to_one");
    if (rule_.from.size != rule_.to.size) {
      place.fail(fmt::format("one_to_one needs equal sizes, but they are {} and {}", rule_.from.size, rule_.to.size));
    }
    if (!rule_.autapses && pairs_.sources == pairs_.targets) {
      place.fail("one_to_one would only join each neuron to itself, which is not allowed here");
    }
    set(Kind::kOneToOne, rule_.to.size, 1);
  }

  void operator()(Probability probability) {
    const double p = place_.at("probability").share(probability.value);
    if (p == 0) {
      set(Kind::kInDegree, 0, 0);
    } else {
      rule_.gapScale = p == 1 ? 0 : 1 / math::log1p(-p);
      set(p == 1 ? Kind::kAllToAll : Kind::kProbability, p * possible_, rule_.from.size);
    }
  }

  void operator()(InDegree degree) {
    requireChoices("in_degree", degree.value, rule_.from.size - (barsSome_ ? 1 : 0));
    rule_.degree = degree.value;
    set(Kind::kInDegree, static_cast<double>(degree.value) * rule_.to.size, degree.value);
  }

  void operator()(OutDegree degree) {
    requireChoices("out_degree", degree.value, rule_.to.size - (barsSome_ ? 1 : 0));
    rule_.degree = degree.value;
    const double count = static_cast<double>(degree.value) * rule_.from.size;
    set(Kind::kOutDegree, count, rule_.multapses ? count : rule_.from.size);
  }

  // Deals the connections out to the targets, each of which then draws its own sources.
  void operator()(Count count) {
    auto left = static_cast<double>(count.value);
    requireChoices("count", left, possible_);
    place_.at("count").require(left < 0x1p31 * rule_.to.size, "must be below 2^31 for each target", left);
    rule_.firstRow = plan_.degrees.size();
    double possible = possible_;
    u32 most = 0;
    for (const u32 target : pairs_.targets) {
      const double candidates = candidatesOf(target);
      for (u32 i = 0; i < plan_.populations[target].neurons.size(); ++i) {
        RandomStream stream(rule_.key, static_cast<u32>(plan_.degrees.size() - rule_.firstRow), 1);
        const auto draw = rule_.multapses ? drawBinomial : drawHypergeometric;
        const auto degree = static_cast<u32>(draw(stream, left, candidates, possible));
        plan_.degrees.push_back(degree);
        most = std::max(most, degree);
        left -= degree;
        possible -= candidates;
      }
    }
    set(Kind::kInDegrees, static_cast<double>(count.value), most);
  }

  void operator()(const ConnectionTable& table) {
    checkTable(table, rule_.from.size, rule_.to.size, place_);
    rule_.firstRow = plan_.listed.size();
    rule_.rowCount = table.pre.size();
    reserveLarge(plan_.listed, rule_.firstRow + rule_.rowCount);
    plan_.listed.resize(rule_.firstRow + rule_.rowCount);
    for (std::size_t row = 0; row < table.pre.size(); ++row) {
      plan_.listed[rule_.firstRow + row] = {rule_.from.neuronAt(plan_.groupParts.data(), table.pre[row]),
                                            rule_.to.neuronAt(plan_.groupParts.data(), table.post[row])};
    }
    std::vector<u32> inDegrees(rule_.to.size);
    for (const u32 post : table.post) ++inDegrees[post];
    set(Kind::kListed, static_cast<double>(rule_.rowCount), std::ranges::max(inDegrees));
  }

  // Its kinds go to the end of Plan::listed.
  void operator()(const std::shared_ptr<const ConnectionRows>& rows) {
    if (!rows || rule_.from.partCount != 1 || rule_.to.partCount != 1 || !rule_.autapses || !rule_.multapses) {
      place_.fail("packed rows serve a projection from one population to one, with autapses and multapses allowed");
    }
    checkRows(*rows, rule_.from.size, rule_.to.size, place_);
    rule_.packed = static_cast<u32>(plan_.rows.size());
    plan_.rows.push_back({rows->starts.data(), rows->post.data(), rows->kind.data()});
    blueprint_.rows.push_back(rows);
    rule_.firstRow = plan_.listed.size();
    rule_.rowCount = rows->weight.size();
    plan_.listed.resize(rule_.firstRow + rule_.rowCount,
                        {plan_.partsOf(rule_.from)[0].neurons.begin, plan_.partsOf(rule_.to)[0].neurons.begin});
    set(Kind::kPacked, static_cast<double>(rows->post.size()), 0);
  }

 private:
  u32 candidatesOf(u32 target) const {
    const bool barred = !rule_.autapses && std::ranges::find(pairs_.sources, target) != pairs_.sources.end();
    return rule_.from.size - (barred ? 1 : 0);
  }

  void requireChoices(std::string_view key, double wanted, double choices) const {
    if (wanted <= choices || (rule_.multapses && choices > 0)) return;
    place_.at(key).fail(fmt::format("{} is {}, but there are only {} distinct choices", key, wanted, choices));
  }

  void set(Kind kind, double expectedCount, double mostIntoOne) {
    rule_.kind = kind;
    pairs_.expectedCount = expectedCount;
    pairs_.mostIntoOne = mostIntoOne;
  }

  Blueprint& blueprint_;
  Plan& plan_;
  LoweredPairs& pairs_;
  PairRule& rule_;
  const Place& place_;
  double possible_ = 0;
  bool barsSome_ = false;
};

}  // namespace

void checkTable(const ConnectionTable& table, u32 sources, u32 targets, const Place& place) {
  const std::size_t rows = table.pre.size();
  const auto fits = [&](const std::vector<double>& column) { return column.empty() || column.size() == rows; };
  if (table.post.size() != rows || !fits(table.weight) || !fits(table.delay)) {
    place.fail("the columns of the table differ in length");
  }
  for (std::size_t row = 0; row < rows; ++row) {
    if (table.pre[row] < sources && table.post[row] < targets) continue;
    place.row(table.origin, "file", row)
        .fail(fmt::format("the pair ({}, {}) lies outside the {} sources and {} targets", table.pre[row],
                          table.post[row], sources, targets));
  }
}

LoweredPairs lowerPairs(Lowering& lowering, const PairRequest& request, const Place& place) {
  LoweredPairs pairs;
  pairs.rule.autapses = request.autapses;
  pairs.rule.multapses = request.multapses;
  pairs.rule.key = request.key;
  pairs.rule.from = lowerGroup(lowering, request.from, pairs.sources, place.at("from"));
  pairs.rule.to = lowerGroup(lowering, request.to, pairs.targets, place.at("to"));
  std::visit(RuleLowering(lowering.blueprint, pairs, place), request.rule);
  return pairs;
}

}  // namespace ranvier
