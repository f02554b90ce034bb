#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "drn/examples.hpp"
#include "ranvier/drn_files.hpp"
#include "support/scratch.hpp"

namespace ranvier::drn::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class DrnFiles : public testing::Test, public ranvier::test::Scratch {
 protected:
  Data table(const std::string& text, std::vector<std::string> ignore = {}) const {
    return readData({write("data.csv", text), "label", std::move(ignore)});
  }

  static std::string refusal(const std::function<void()>& work) {
    try {
      work();
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  }

  std::string tableRefusal(const std::string& text) const {
    return refusal([&] { table(text); });
  }

  std::string succeeds(const std::string& arguments) const {
    const ranvier::test::CommandResult result = ranvier("drn " + arguments);
    EXPECT_EQ(result.status, 0) << result.err;
    return result.out;
  }
};

TEST_F(DrnFiles, ATableAsSpreadsheetsSaveItGivesTheSameData) {
  for (const char* text :
       {"x,y,label\n1.5,2,b\n3,4,a\n", "\xEF\xBB\xBFMy data\r\n\r\nx;Label;y\r\n1,5;\"b\";2\r\n\r\n3;a;4\r\n",
        ",x,y,label\n0,1.5,2,b\n1,3,4,a"}) {
    const Data data = table(text);
    EXPECT_THAT(data.features, ElementsAre("x", "y"));
    EXPECT_THAT(data.values, ElementsAre(1.5, 2, 3, 4));
    EXPECT_THAT(data.classes, ElementsAre("a", "b"));
    EXPECT_THAT(data.labels, ElementsAre(1, 0));
  }
}

TEST_F(DrnFiles, NumbersAsClassesSortByValueAndColumnsCanBeIgnored) {
  const Data data = table("name,x,X,label\nann,1,2,10\nbob,3,4,9\ncy,5,6,-1\n", {"name"});
  EXPECT_THAT(data.features, ElementsAre("x", "X"));
  EXPECT_THAT(data.classes, ElementsAre("-1", "9", "10"));
}

TEST_F(DrnFiles, TruthValuesAreFeaturesAndWholeLabelsHaveOneForm) {
  const Data data = table("x,label\nTrue,1\nFALSE,2.0\n0.5,1.0\ntrue,2\n");
  EXPECT_THAT(data.values, ElementsAre(1, 0, 0.5, 1));
  EXPECT_THAT(data.labels, ElementsAre(0, 1, 0, 1));
}

TEST_F(DrnFiles, RowNumbersAndMissingClassesAreRefusedAndOutliersNamed) {
  const auto rows = [](const std::string& header, const std::string& last) {
    std::string text = header + ",x,label\n";
    for (int row = 0; row < 60; ++row)
      text += std::to_string(row) + ',' + std::to_string(row % 7) + (row < 30 ? ",a\n" : ",b\n");
    return text + last;
  };
  EXPECT_THAT(tableRefusal(rows("Id", "")), HasSubstr("column \"Id\" only numbers the rows"));
  EXPECT_THAT(tableRefusal(rows("age", "3,3,NA\n")), HasSubstr("data.csv:62: does \"NA\""));
  EXPECT_EQ(table("x,label\n1,NA\n2,EU\n").classes.size(), 2);
  write("data.csv", rows("age", "3,-999,b\n"));
  EXPECT_THAT(succeeds("validate data.csv --label label --plain --steps 5"),
              AllOf(HasSubstr("squeeze 1 feature, such as \"x\""), HasSubstr("worst class")));
}

TEST_F(DrnFiles, AFaultInATableIsNamedByRowAndColumn) {
  EXPECT_THAT(tableRefusal("x,y,label\n1,2,a\n3,,b\n"), HasSubstr("data.csv:3: column \"y\" is empty"));
  EXPECT_THAT(tableRefusal("x,y,label\n1,2,a\n3,4\n"), HasSubstr("data.csv:3: column \"label\" is empty"));
  EXPECT_THAT(tableRefusal("x,y,label\n1,2,a\nNaN,4,b\n"), HasSubstr("data.csv:3: \"NaN\" in column \"x\""));
  EXPECT_THAT(tableRefusal("x,y,label\n1,2,a\n3,4,?\n"), HasSubstr("data.csv:3: \"?\" in column \"label\""));
  EXPECT_THAT(tableRefusal("x,y,label\n1,2,a\n3,4,a\n"),
              HasSubstr("data.csv:2: column \"label\" has the single class \"a\""));
  EXPECT_THAT(tableRefusal("x,y,kind\n1,2,a\n"),
              HasSubstr("data.csv:1: there is no column \"label\"; the columns are \"x\", \"y\", \"kind\""));
  EXPECT_THAT(tableRefusal("x,x,label\n1,2,a\n"), HasSubstr("two columns are called \"x\""));
  EXPECT_THAT(tableRefusal("x,y,label\n"), HasSubstr("no rows"));
  EXPECT_THAT(tableRefusal("x,label\n1,caf\xE9\n"), HasSubstr("UTF-8"));
}

TEST_F(DrnFiles, AStraySpellingOfAClassIsRefused) {
  EXPECT_THAT(tableRefusal("x,label\n1,no\n2,Yes\n3,yes\n4,yes\n"),
              HasSubstr(R"(data.csv:3: is "Yes" in column "label" the class "yes"?)"));
  EXPECT_THAT(tableRefusal("x,label\n1,no\n2,no.\n"), HasSubstr("data.csv:3: is \"no.\""));
  EXPECT_THAT(table("x,label\n1,hid\n2,hId\n3,a\n4,a\n5,A\n").classes, ElementsAre("A", "a", "hId", "hid"));
  const Model model{.features = {"x"}, .classes = {"no", "yes"}};
  EXPECT_THAT(refusal([&] { readData({write("new.csv", "x,label\n1,NO\n"), "label"}, model); }),
              HasSubstr("new.csv:2: is \"NO\""));
}

TEST_F(DrnFiles, PredictionFindsItsColumnsInAnyOrderAndNamesAMissingOne) {
  const Model model{.features = {"x", "y"}, .classes = {"a", "b"}};
  EXPECT_THAT(readData({write("new.csv", "Y,note,x\n1,hello,2\n")}, model).values, ElementsAre(2, 1));
  EXPECT_THAT(refusal([&] { readData({write("new.csv", "title\nx,z\n1,2\n")}, model); }),
              HasSubstr("new.csv:2: there is no column \"y\""));
}

TEST_F(DrnFiles, AClassifierIsReadAsItWasWritten) {
  Random random(1);
  Data data = clouds(random, 1, 3, 2);
  data.classes[0] = "\"é\"\n";
  Classifier classifier{{randomModel(random, data), randomModel(random, data)}, 2.5};
  classifier.members[0].delays[0] = static_cast<float>(classifier.members[0].maxDelay);
  for (const Classifier& written : {classifier, Classifier{{classifier.members[0]}, 4, true}}) {
    writeClassifier(written, path("model.json"));
    EXPECT_TRUE(readClassifier(path("model.json")) == written);
  }
  const auto saved = nlohmann::json::parse(read("model.json"));
  EXPECT_EQ(saved["delays"][0][0][0][0], saved["max_delay"]);
}

TEST_F(DrnFiles, AFaultInAModelIsNamed) {
  const auto withChange = [&](const std::string& change) {
    auto model = nlohmann::json::parse(
        R"({"format": "ranvier-drn-1", "features": ["x"], "low": [0], "high": [1], "classes": [0, 1],
        "width": 1, "offset": 1, "spread": 6, "max_delay": 5, "delays": [[[[1], [2]]], [[[3], [4]]]]})");
    model.merge_patch(nlohmann::json::parse(change));
    return refusal([&] { readClassifier(write("model.json", model.dump())); });
  };
  EXPECT_EQ(withChange("{}"), "accepted");
  EXPECT_THAT(withChange(R"({"weights": [1]})"), AllOf(HasSubstr("model.json"), HasSubstr("\"weights\"")));
  EXPECT_THAT(withChange(R"({"spread": null})"), HasSubstr("\"spread\" is missing"));
  EXPECT_THAT(withChange(R"({"format": "ranvier-drn-2"})"), HasSubstr("ranvier-drn-2"));
  EXPECT_THAT(withChange(R"({"max_delay": 3})"), HasSubstr("from 0 to 3, but is 4"));
  EXPECT_THAT(withChange(R"({"delays": [[[[1], [2]]], [[[3], [4, 4]]]]})"), HasSubstr("links for each input"));
  EXPECT_THAT(withChange(R"({"low": ["0"]})"), HasSubstr("\"low\" has string"));
  EXPECT_THAT(refusal([&] { readClassifier(write("model.json", std::string(100000, '['))); }), HasSubstr("nested"));
  EXPECT_THAT(refusal([&] { readClassifier(write("model.json", "x,y\n")); }), HasSubstr("is not valid JSON"));
}

TEST_F(DrnFiles, TheCommandTrainsPredictsAndExplainsWithTextLabelsAndAConstantColumn) {
  write("xor.csv", "a,same,b,xor\n0,5,0,<no>\n0,5,1,\"=yes, sir\"\n1,5,0,\"=yes, sir\"\n1,5,1,<no>\n");
  write("new.csv", "b,same,a\n1,9,0\n1,5,1\n");
  succeeds("train xor.csv --label xor --neurons 1 --steps 200 --out model");
  EXPECT_EQ(readClassifier(path("model/model.json")).members.size(), 8);
  EXPECT_THAT(succeeds("predict model/model.json xor.csv --label xor"), HasSubstr("100.00% (4 of 4)"));
  succeeds("predict model/model.json new.csv --energies --out new");
  EXPECT_THAT(read("new/predictions.csv"),
              testing::MatchesRegex(
                  "prediction,p_<no>,\"p_=yes, sir\"\n\"'=yes, sir\",0\\.0[0-9]{5},[01]\\.[0-9]{6}\n<no>,.*"));
  EXPECT_EQ(std::ranges::count(read("new/energies.csv"), '\n'), 1 + 8 * 2 * 2);
  succeeds("explain model/model.json new.csv --row 2 --out why");
  EXPECT_THAT(read("why/explanation.svg"),
              AllOf(HasSubstr("Row 2 is classed as &quot;&lt;no&gt;"), Not(HasSubstr("<no>"))));

  EXPECT_EQ(ranvier("drn train xor.csv --label xor --out model").status, 2);
  EXPECT_EQ(ranvier("drn explain model/model.json new.csv --row 3").status, 2);
  EXPECT_EQ(ranvier("drn train xor.csv --label xor --dropout 1 --out bad").status, 2);
  EXPECT_FALSE(has("bad"));
  succeeds("train xor.csv --label xor --plain --method evolve --steps 5 --out model --force");
  EXPECT_THAT(read("model/model.json"), StartsWith(R"({"format": "ranvier-drn-1")"));
}

TEST_F(DrnFiles, TheSweepsWriteOneRowForEachPoint) {
  std::string text = "x,label\n";
  for (int x = 0; x < 12; ++x) text += std::to_string(x + x / 6 * 30) + (x < 6 ? ",low\n" : ",high\n");
  write("data.csv", text);
  const std::string common = " data.csv --label label --neurons 1 --steps 100 --folds 2";
  EXPECT_THAT(succeeds("validate --plain" + common), HasSubstr("100.00% (12 of 12)"));
  succeeds("sweep --max-delay 8,0 --links 2,4 --out sweep" + common);
  EXPECT_THAT(read("sweep/sweep.csv"),
              testing::MatchesRegex("links,max_delay,[a-z,]*\n2,0,0.5.*\n2,8,1.0.*\n4,0,0.5.*\n4,8,1.0.*"));
  EXPECT_THAT(read("sweep/sweep.svg"), HasSubstr(">4 links<"));
  succeeds("jitter --max-delay 8 --jitter 0,9 --out jitter" + common);
  EXPECT_THAT(read("jitter/jitter.csv"), testing::MatchesRegex("max_delay,jitter,[a-z,]*\n8,0,1.0.*\n8,9,0.[2-7].*"));
  EXPECT_TRUE(has("jitter/jitter.svg"));
}

TEST_F(DrnFiles, TheBitCommandsWriteDelaysAndCapacity) {
  EXPECT_THAT(succeeds("bits --layers 2,1 0101 --max-delay 4 --out bits"), HasSubstr("the whole pattern"));
  EXPECT_EQ(read("bits/delays.csv"), "layer,pre,post,delay\n1,0,0,2\n1,1,0,4\n");
  EXPECT_THAT(succeeds("bits 1111111 --max-delay 9"), HasSubstr("first 6 of 7"));
  succeeds("capacity --max-delay 2 --out capacity");
  EXPECT_EQ(read("capacity/capacity.csv"),
            "max_delay,patterns,minimum_bits,average_bits,maximum_bits\n1,1,0,0.5000,1\n2,7,2,2.8750,3\n");
  EXPECT_THAT(read("capacity/capacity.svg"), HasSubstr("2-3-1"));
}

}  // namespace
}  // namespace ranvier::drn::test
