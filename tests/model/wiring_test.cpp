#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "network/blueprint.hpp"
#include "support/networks.hpp"

namespace ranvier::test {
namespace {

using kernels::Connection;
using kernels::u32;
using testing::Each;

// Between the populations a (neurons 0 to 39), b (40 to 99) and c (100 to 139).
struct Drawn {
  explicit Drawn(const Projection& projection) {
    const Network network{.dt = 0.1,
                          .populations = {thresholdCells("a", 40), thresholdCells("b", 60), thresholdCells("c", 40)},
                          .projections = {projection}};
    const kernels::Plan plan = makeBlueprint(network).plan;
    scale = plan.populations[1].scale;
    for (kernels::u64 unit = 0; unit < plan.projections[0].pairs.unitCount(); ++unit) {
      plan.view().forEachConnection(plan.projections[0], unit, true, true, [&](const Connection& c, bool /*raised*/) {
        all.push_back(c);
        pairs.emplace(c.pre, c.post);
        ++inDegrees[c.post];
        ++outDegrees[c.pre];
        autapses += c.pre == c.post ? 1 : 0;
      });
    }
  }

  std::vector<Connection> all;
  std::set<std::pair<u32, u32>> pairs;
  std::map<u32, int> inDegrees;
  std::map<u32, int> outDegrees;
  int autapses = 0;
  double scale = 1;
};

auto everyDegreeIs(int degree) { return Each(testing::Pair(testing::_, degree)); }

TEST(Wiring, AllToAllIsTheDefault) {
  EXPECT_EQ(Drawn({.from = "a", .to = "b"}).pairs.size(), 40 * 60);
  EXPECT_EQ(Drawn({.from = "a", .to = "a"}).autapses, 40);
  const Drawn without({.from = "a", .to = {"a", "b"}, .autapses = false});
  EXPECT_EQ(without.pairs.size(), 40 * 99);
  EXPECT_EQ(without.autapses, 0);
}

TEST(Wiring, OneToOneFollowsTheOrderOfTheLists) {
  const Drawn drawn({.from = {"a", "c"}, .to = {"c", "a"}, .rule = OneToOne{}});
  ASSERT_EQ(drawn.all.size(), 80);
  for (const Connection& c : drawn.all) EXPECT_EQ(c.post, c.pre < 40 ? c.pre + 100 : c.pre - 100);
}

TEST(Wiring, DegreesAreExact) {
  const Drawn in({.from = {"a", "c"}, .to = "a", .rule = InDegree{79}});
  EXPECT_THAT(in.inDegrees, everyDegreeIs(79));
  EXPECT_LT(in.pairs.size(), in.all.size());
  EXPECT_GT(in.autapses, 0);
  EXPECT_EQ(in.outDegrees.size(), 80);
  const Drawn out({.from = "b", .to = "a", .rule = OutDegree{7}});
  EXPECT_THAT(out.outDegrees, everyDegreeIs(7));
  EXPECT_EQ(out.all.size(), 60 * 7);
}

TEST(Wiring, AutapsesAndMultapsesCanBeForbidden) {
  for (const Rule& rule : std::vector<Rule>{InDegree{59}, OutDegree{59}, Count{3540}, Probability{1}}) {
    const Drawn drawn({.from = "b", .to = "b", .rule = rule, .autapses = false, .multapses = false});
    EXPECT_EQ(drawn.all.size(), 60 * 59);
    EXPECT_EQ(drawn.pairs.size(), 60 * 59);
    EXPECT_EQ(drawn.autapses, 0);
  }
}

TEST(Wiring, CountIsExactAndItsDegreesVaryAsChanceWouldHave) {
  const Drawn drawn({.from = "a", .to = {"a", "b", "c"}, .rule = Count{14000}});
  EXPECT_EQ(drawn.all.size(), 14000);
  double variance = 0;
  for (const auto& [neuron, degree] : drawn.inDegrees) variance += (degree - 100.0) * (degree - 100.0) / 140;
  EXPECT_NEAR(variance, 100, 40);
}

TEST(Wiring, ProbabilityConnectsEachPairAtMostOnce) {
  const Drawn drawn({.from = {"a", "b"}, .to = {"a", "b"}, .rule = Probability{0.3}});
  EXPECT_NEAR(static_cast<double>(drawn.all.size()), 3000, 4 * 46);
  EXPECT_EQ(drawn.pairs.size(), drawn.all.size());
  EXPECT_EQ(drawn.outDegrees.size(), 100);
  EXPECT_TRUE(Drawn({.from = "a", .to = "b", .rule = Probability{0}}).all.empty());
}

TEST(Wiring, ASpreadGivesEachSourceEveryDelayEquallyOften) {
  std::map<std::pair<u32, u32>, int> counts;
  for (const Connection& c : Drawn({.from = "a", .to = "b", .rule = OutDegree{20}, .delay = Spread{0.2, 0.5}}).all) {
    ++counts[{c.pre, c.delay}];
  }
  EXPECT_EQ(counts.size(), 40 * 4);
  EXPECT_EQ(counts.begin()->first.second, 2);
  EXPECT_THAT(counts, everyDegreeIs(5));
  EXPECT_EQ(Drawn({.from = "a", .to = "c", .rule = OneToOne{}, .delay = Spread{0.1, 4}}).all.back().delay, 40);
}

TEST(Wiring, DrawsOutsideTheirBoundsAreDrawnAgain) {
  const Drawn drawn(
      {.from = "a", .to = "b", .rule = InDegree{500}, .weight = Normal{0, 2, 0}, .delay = Uniform{0.95, 2.05}});
  double mean = 0;
  std::map<u32, int> delays;
  for (const Connection& c : drawn.all) {
    ASSERT_GE(c.weight, 0);
    mean += static_cast<double>(c.weight) / drawn.scale / 30000;
    ++delays[c.delay];
  }
  EXPECT_NEAR(mean, 1.5958, 0.03);  // of the half-normal distribution; clipping would give half as much
  ASSERT_EQ(delays.size(), 11);
  for (u32 delay = 10; delay <= 20; ++delay) EXPECT_NEAR(delays[delay], 30000 / 11.0, 200);
}

}  // namespace
}  // namespace ranvier::test
