#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "ranvier/files.hpp"
#include "support/scratch.hpp"

namespace ranvier::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::ThrowsMessage;

ImportReport import(const Scratch& scratch, const std::string& text, ImportOptions options = {}) {
  options.output = {scratch.path("out"), true};
  return importEdgeList(scratch.write("e.csv", text), options);
}

TEST(Import, CountsRowsPairsAndWeightsAndSaysWhatItAssumed) {
  const Scratch scratch;
  const ImportReport report = import(
      scratch, "Source,Target,Weight,Type\nA , B ,2,chemical\nA,B,3,electrical\nB,A,1,chemical\nB,=C,0.5,chemical");
  EXPECT_EQ(report.neurons, 3);
  EXPECT_EQ(report.rows, 4);
  EXPECT_EQ(report.pairs, 3);
  EXPECT_EQ(report.weightSum, 6.5);
  EXPECT_EQ(report.mostTargets, "B");
  EXPECT_THAT(report.assumptions, Contains(HasSubstr("every connection excites")));
  EXPECT_THAT(report.assumptions, Contains(HasSubstr("The 1 gap-junction rows are connections as listed")));
  EXPECT_EQ(readModel(scratch.path("out/model.toml")).populations[0].names, (std::vector<std::string>{"A", "B", "=C"}));
}

TEST(Import, FindsTheColumnsWithAndWithoutAHeader) {
  const Scratch scratch;
  for (const auto& [text, options] : std::vector<std::pair<std::string, ImportOptions>>{
           {"29,30,9.0\n30,31,1.5\n", {}},
           {"# pre -> post\npre post weight\n29 30 9\n30 31 1.5\n", {}},
           {"# Exported from CATMAID, converted to CSV\n29,30,9\n30,31,1.5\n", {}},
           {"29;30;9,0\n30;31;1,5\n", {}},
           {"Edges of a larva\n\n29 30 9\n30 31 1.5\n", {}},
           {"post\ttype\tpre\tsynapses\n30\tchemical\t29\t9\n31\tchemical\t30\t1.5\n", {}},
           {"b,a,n\n30,29,9\n31,30,1.5\n", {"a", "b", "n"}},
           {"9,x,30,29\n1.5,x,31,30\n", {"4", "3", "1"}},
       }) {
    import(scratch, text, options);
    EXPECT_EQ(scratch.read("out/edges.csv"), "pre,post,weight\n29,30,9\n30,31,1.5\n") << text;
  }
}

TEST(Import, KeepsSignsAndDelays) {
  const Scratch scratch;
  const ImportReport report = import(scratch, "pre,post,weight,delay\na,b,-2,0\nb,a,1,2.5\n");
  EXPECT_THAT(report.assumptions, Contains(HasSubstr("1 delays rounded to zero")));
  EXPECT_EQ(scratch.read("out/edges.csv"), "pre,post,weight,delay\na,b,-2,0.1\nb,a,1,2.5\n");
}

TEST(Import, AsksInsteadOfGuessing) {
  const Scratch scratch;
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"a,b,n\n1,2,3\n", "e.csv:1: cannot tell which columns"},
           {"0,1,0,1\n1,0,0,1\n", "e.csv:1: cannot tell which columns"},
           {"sender,receiver\nx,y\ny,x\n", "e.csv:1: is this row a header or a connection?"},
           {"a b\nb c 4\nc a 3\n", "e.csv:1: this row has 2 cells, but most have 3"},
           {"0,1,2\na,b,3\n", "e.csv:1: is this row a header or a connection?"},
           {"pre,post\na,b\n#b,c\n", "e.csv:3: is this a comment or a name?"},
           {"pre,post\na,b\npre,post\n", "e.csv:3: this row repeats the header"},
           {"%%MatrixMarket matrix\n5 5 1\n1 2 3\n", "e.csv:1: this is a Matrix Market file"},
           {"pre,post,L\xE4nge\n1,2,x\n", "the header is not UTF-8"},
           {"pre,post,weight\n1,2,3\n2,1,1e-17\n", "e.csv:3: this weight is too small"},
           {"pre,post,n\n1,2,3\n", "is column \"n\" the weight?"},
           {"pre,post,weight,count\n1,2,3,4\n", "choose one with --weight"},
           {"pre,post,weight\n", "e.csv:1: there are no connections"},
           {"1,2\n1,2,3\n2,3,4\n", "e.csv:1: this row has 2 cells, but most have 3"},
           {"pre,post\n1,2\n1,caf\xE9\n", "e.csv:3: this row is not UTF-8"},
           {"pre,post,delay\n1,2,-1\n", "e.csv:2: delay must not be negative"},
       }) {
    EXPECT_THAT(([&, &text = text] { import(scratch, text); }), ThrowsMessage<InputError>(HasSubstr(message)));
    EXPECT_FALSE(scratch.has("out"));
  }
}

TEST(Import, ActivityNeitherDiesNorSaturatesWhateverTheUnits) {
  for (const double unit : {1e-9, 1.0, 1e4}) {
    // Some cells are hubs, and some weights are heavy.
    std::mt19937 random(2);
    std::string text = "pre,post,weight\n";
    for (int row = 0; row < 4000; ++row) {
      const auto pre = random() % 200;
      const auto reach = 1 + random() % 200;
      const auto post = random() % reach;
      text += fmt::format("{},{},{}\n", pre, post, unit * (random() % 20 == 0 ? 40 : 1));
    }
    const Scratch scratch;
    import(scratch, text);
    Network network = readModel(scratch.path("out/model.toml"));
    network.seed = 99;
    const auto rateOf = [](const Network& variant) {
      Simulation simulation(variant);
      simulation.run(3000);
      return simulation.statistics().rates[0];
    };
    const double rate = rateOf(network);
    network.projections.clear();
    EXPECT_GT(rate, 1.1 * rateOf(network));
    EXPECT_GT(rate, 1);
    EXPECT_LT(rate, 20);
  }
}

}  // namespace
}  // namespace ranvier::test
