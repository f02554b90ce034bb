#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/recognisers.hpp"
#include "support/scratch.hpp"

namespace ranvier::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class RecogniserCommands : public testing::Test, public Scratch {
 protected:
  RecogniserCommands() { writeRecogniser(championOfAbc(), path("abc.json")); }

  nlohmann::json json(const std::string& name) const { return nlohmann::json::parse(read(name)); }

  void expectRefused(const std::string& arguments, const std::string& cause) const {
    const CommandResult result = ranvier(arguments + " --out refused");
    EXPECT_EQ(result.status, 2) << arguments;
    EXPECT_THAT(result.err, HasSubstr(cause));
    EXPECT_FALSE(has("refused"));
  }
};

TEST_F(RecogniserCommands, EvolveKeepsEveryRunAndSaysThatItFailed) {
  const CommandResult result = ranvier("evolve --pattern ABC,CBA --runs 2 --max-steps 1e5 --out out");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out, HasSubstr("failed       runs 2, 3"));
  EXPECT_THAT(result.err, HasSubstr("no run found a perfect recogniser of ABC or CBA"));
  EXPECT_EQ(json("out/summary.json")["runs"], 4);
  EXPECT_EQ(json("out/summary.json")["perfect"], 0);
  EXPECT_EQ(json("out/runs/3.json")["record"]["outcome"], "failed");
  EXPECT_EQ(readRecogniser(path("out/champions/1.json")).pattern, "CBA");
  EXPECT_THAT(read("out/history.csv"), HasSubstr("\n3,0,1,explore,3,21,"));

  EXPECT_EQ(ranvier("evolve --pattern ABC --max-steps 1e5 --out out").status, 2);
  ranvier("evolve --pattern ABC --max-steps 1e5 --out out --force");
  EXPECT_EQ(read("out/best.json"), read("out/runs/0.json"));
  EXPECT_FALSE(has("out/runs/1.json") || has("out/champions/0.json"));
}

TEST_F(RecogniserCommands, EvolveWritesItsBestSoFarOnASignal) {
  const CommandResult result =
      ranvier("evolve --pattern ABCDEFGH --threads 1 --out out", "timeout --foreground --preserve-status 2");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("interrupted"));
  EXPECT_EQ(json("out/best.json")["record"]["outcome"], "interrupted");
}

TEST_F(RecogniserCommands, TransducerWritesEveryFormatWithNamesAsText) {
  Recogniser odd = championOfAbc();
  const std::string name = R"(<b>"&\n)";
  odd.neurons.push_back(name);
  odd.connections.insert(odd.connections.end(), {{"A", name, 60}, {name, name, 60}});
  writeRecogniser(odd, path("odd.json"));
  EXPECT_THAT(ranvier("transducer odd.json --out out").out, HasSubstr("equivalent to ABC"));
  EXPECT_EQ(json("out/summary.json")["states"], 4);
  EXPECT_EQ(json("out/transducer.json")["F"], nlohmann::json::array({"hABC"}));
  EXPECT_THAT(read("out/transducer.dot"), HasSubstr(R"(<b>\"&amp;\\n)"));
  EXPECT_THAT(read("out/transducer.fst.txt"), StartsWith("0\t1\tA\tquiet\n"));
  EXPECT_THAT(read("out/transducer.fst.txt"), HasSubstr("\n2\t3\tC\tspiking\n"));
  for (const char* picture : {"out/transducer.svg", "out/network.svg", "out/raster.svg"}) {
    EXPECT_THAT(read(picture), HasSubstr("&lt;b&gt;"));
  }
}

TEST_F(RecogniserCommands, AnExportedModelRunsToTheSameSpikes) {
  ASSERT_EQ(ranvier("compose 'A(B|C)*D' --out composed").status, 0);
  write("letters.txt",
        "\xEF\xBB\xBF"
        "ab, cb\r\n\r\nd;DAD\r\n");
  EXPECT_THAT(ranvier("recognise composed/best.json letters.txt --noise 0 --out heard").out,
              HasSubstr("ABCBDDAD\nanswers      ....^..^\n"));
  ASSERT_EQ(ranvier("export composed/best.json --letters ABCBDDAD --noise 0 --out model").status, 0);
  ASSERT_EQ(ranvier("run model/model.toml --out run").status, 0);
  EXPECT_GT(std::ranges::count(read("run/spikes.csv"), '\n'), 200);
  EXPECT_EQ(read("run/spikes.csv"), read("heard/spikes.csv"));
}

TEST_F(RecogniserCommands, AFileKeepsAllOfARecogniser) {
  Recogniser recogniser =
      compileExpression("10+1", {.alphabet = "01", .dt = 0.5, .silence = {20, 20.5}, .neuron = {.b = 0.1}});
  writeRecogniser(recogniser, path("r.json"));
  EXPECT_EQ(readRecogniser(path("r.json")), recogniser);
}

TEST_F(RecogniserCommands, RefuseBadLettersAndArguments) {
  write("letters.txt", "ABC\nABX\n");
  expectRefused("recognise abc.json letters.txt", "letters.txt:2: letter 6 is \"X\", which is not in the alphabet ABC");
  expectRefused("export abc.json", "either a file of letters or --letters");
  expectRefused("evolve --pattern ABD --alphabet ABC", "\"D\" at position 3, which is not in the alphabet ABC");
  expectRefused("compose 'A(B'", "is never closed");
  expectRefused("compose --union abc.json", "two networks or more");
  expectRefused("transducer absent.json", "absent.json");
}

TEST_F(RecogniserCommands, RefuseADamagedFileByItsCause) {
  const std::string whole = read("abc.json");
  const std::vector<std::array<std::string, 3>> damages{
      {"\"noise\"", "\"nose\"", "the nearest is \"noise\""},
      {"\"format\": 1", "\"format\": 2", "its format is not 1"},
      {R"("dt": 1)", R"("dt": "1")", R"(dt must be a number, but is "1")"},
      {"\"dt\": 1", "\"dt\": 1e999", "is not valid JSON"},
      {"[16,32]", "[16]", "silence must be two numbers"},
      {"[16,32]", std::string(50, '[') + std::string(50, ']'), "silence must be two numbers"},
      {"[16,32]", std::string(500'000, '['), "nested more than 64 deep"},
      {"[16,32]", fmt::format("[{}]", fmt::join(std::vector<std::string>(500'000, "[]"), ",")),
       "more than 400000 lists and objects"},
      {"\"slope\":2", "\"slope\":0", "slope must be from 0.001"},
      {R"("output": "out")", R"("output": "A")", R"(the output is "A", which is not one of the neurons)"},
      {"[\"n1\"", "[\"n2\"", "the neuron \"n2\" has the name of another"},
      {R"("from":"A")", R"("from":"D")", R"(connection 1: it comes from "D", which is neither)"},
      {"\"delay\":1", "\"delay\":0.2", "connection 1: a delay must be from 1 to 1024 steps"},
      {"\"weight\"", "\"delay\"", "connection 1: the key \"weight\" is missing"},
      {"\n}", "", "is not valid JSON"},
      {whole, "[]", "must be an object in braces, not a list"},
  };
  for (const auto& [before, after, cause] : damages) {
    write("damaged.json", std::string(whole).replace(whole.find(before), before.size(), after));
    expectRefused("transducer damaged.json", cause);
  }
}

}  // namespace
}  // namespace ranvier::test
