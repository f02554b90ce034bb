#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cuda/gpu.hpp"
#include "support/scratch.hpp"

namespace ranvier::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* kModel = R"(duration = 4
[populations.p]
size = 2
model = "threshold"
[[projections]]
from = "p"
to = "p"
one_to_one = true
delay = 2
[[stimuli]]
to = "p"
neurons = [1]
times = [0]
)";
constexpr const char* kSpikes = "time,population,neuron\n0,p,1\n2,p,1\n";

class Command : public testing::Test, public Scratch {
 protected:
  Command() { write("m.toml", kModel); }

  nlohmann::json summary() const { return nlohmann::json::parse(read("out/summary.json")); }
};

TEST_F(Command, AnswersVersionAndHelp) {
  EXPECT_THAT(ranvier("--version").out, StartsWith("ranvier 0."));
  const CommandResult help = ranvier("run --help");
  EXPECT_EQ(help.status, 0);
  EXPECT_THAT(help.out, HasSubstr("--memory-limit"));
}

TEST_F(Command, RunWritesItsFiles) {
  const CommandResult result = ranvier("run m.toml --out out --seed 010");
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.err, "");
  EXPECT_THAT(result.out, HasSubstr("device       cpu"));
  EXPECT_EQ(read("out/spikes.csv"), kSpikes);
  EXPECT_EQ(read("out/connections.csv"), "from,pre,to,post,delay,weight\n");
  const nlohmann::json expected{{"device", "cpu"},       {"seed", 10},
                                {"neurons", 2},          {"connections", 2},
                                {"spikes", 2},           {"synaptic_events", 1},
                                {"rates", {{"p", 250}}}, {"dynamic_connections", 0},
                                {"resumed_from_ms", 0},  {"connections_by_rank", {2}}};
  for (const auto& item : expected.items()) EXPECT_EQ(summary()[item.key()], item.value()) << item.key();
  for (const char* key : {"run_seconds", "build_seconds", "realtime_factor", "peak_bytes"}) {
    EXPECT_GT(summary()[key], 0);
  }
}

TEST_F(Command, OptionsOverrideTheFileAndUnrecordedSpikesStillCount) {
  write("m.toml", std::string(kModel) + "[record]\nspikes = false\n");
  ranvier("run m.toml --out out --duration 10");
  EXPECT_EQ(read("out/spikes.csv"), "time,population,neuron\n");
  EXPECT_EQ(summary()["spikes"], 5);
}

TEST_F(Command, EarlierResultsAreSafe) {
  ranvier("run m.toml");
  ranvier("run m.toml --duration 1");
  EXPECT_EQ(read("results/m-1/spikes.csv"), kSpikes);
  EXPECT_TRUE(has("results/m-2/spikes.csv"));

  EXPECT_EQ(ranvier("run m.toml --out results/m-1 --duration 1").status, 2);
  EXPECT_EQ(ranvier("run m.toml --out results/m-1 --duration 0.1 --force").status, 2);
  const CommandResult fullDisk =
      ranvier("run m.toml --out results/m-1 --duration 1e5 --force", "trap '' XFSZ; ulimit -f 8;");
  EXPECT_EQ(fullDisk.status, 1);
  EXPECT_THAT(fullDisk.err, HasSubstr("cannot write"));
  EXPECT_EQ(read("results/m-1/spikes.csv"), kSpikes);
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(path("results/m-1"))), 5);

  EXPECT_EQ(ranvier("run m.toml --out results/m-2 --force").status, 0);
  EXPECT_EQ(read("results/m-2/spikes.csv"), kSpikes);
}

TEST_F(Command, AnInputIsNeverReplaced) {
  write("spikes.csv", "time,neuron\n1,0\n");
  write("m.toml", std::string(kModel) + "[[stimuli]]\nto = \"p\"\nfile = \"spikes.csv\"\n");
  EXPECT_THAT(ranvier("run m.toml --out . --force").err, HasSubstr("is an input"));
  EXPECT_EQ(read("spikes.csv"), "time,neuron\n1,0\n");
  write("states.csv", "time,rate\n1,0\n");
  write("m.toml", std::string(kModel) + "[[stimuli]]\nto = \"p\"\nrate = { file = \"states.csv\" }\n");
  EXPECT_THAT(ranvier("run m.toml --out . --force").err, HasSubstr("states.csv: is an input"));
}

TEST_F(Command, BadInputGivesOneLineStatusTwoAndNoResults) {
  write("bad.toml", std::string(kModel) + "wieght = 1\n");
  write("endless.toml", std::string(kModel).substr(13));
  write("edges.csv", "pre,post,weight\na,b,heavy\n");
  std::vector<std::pair<std::string, std::string>> cases{
      {"run bad.toml", R"(bad.toml:14: unknown key "wieght"; the nearest is "weight")"},
      {"run endless.toml", "endless.toml: there is no duration"},
      {"run absent.toml", "absent.toml: cannot be read"},
      {"run m.toml --threads 0", "--threads: must be a whole number from 1"},
      {"run m.toml --seed -1", "--seed: must be a whole number"},
      {"run m.toml --duration nan", "--duration: must be a number above zero"},
      {"run m.toml --device tpu", "--device: must be one of auto, gpu, cpu, reference"},
      {"run m.toml --colour", "--colour"},
      {"run", "model is required"},
      {"bench cuab", R"(the nearest is "cuba")"},
      {"bench brunel --size 100", "too few neurons"},
      {"walk m.toml", "walk"},
      {"import edges.csv", "edges.csv:2: \"heavy\""},
  };
  if (!kernels::gpu::probe().usable) cases.emplace_back("run m.toml --device gpu", "there is no GPU");
  for (const auto& [arguments, message] : cases) {
    const CommandResult result = ranvier(arguments + " --out out");
    EXPECT_EQ(result.status, 2) << arguments;
    EXPECT_THAT(result.err, HasSubstr(message));
    EXPECT_EQ(std::ranges::count(result.err, '\n'), 1) << result.err;
    EXPECT_EQ(result.out, "");
    EXPECT_FALSE(has("out"));
  }
}

TEST_F(Command, ARunawayKeepsItsSpikesAndFails) {
  write("m.toml", R"(duration = 5000
populations.p = { size = 2000, model = "threshold", refractory = 2 }
pathways = [{ from = "p", to = "p", horizon = 8 }]
stimuli = [{ to = "p", rate = 10 }])");
  const CommandResult result = ranvier("run m.toml --out out --memory-limit 0.01 --threads 2");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("the pathway from \"p\" to \"p\""));
  EXPECT_THAT(summary()["stopped"].get<std::string>(), HasSubstr("more memory"));
  EXPECT_GT(summary()["spikes"], 100);
  EXPECT_EQ(summary()["spikes"], std::ranges::count(read("out/spikes.csv"), '\n') - 1);
}

TEST_F(Command, AnInterruptedRunKeepsItsFiles) {
  write("m.toml", R"(duration = 1e9
populations.p = { size = 500, model = "threshold", refractory = 100 }
projections = [{ from = "p", to = "p", delay = 101 }]
stimuli = [{ to = "p", times = [0] }])");
  // The draft appears once the run has begun.
  const CommandResult result = ranvier(
      "run m.toml --out out", R"(sh -c '"$@" & until ls out/*.partial; do sleep 0.01; done; kill $!; wait $!' sh)");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(summary()["stopped"].get<std::string>(), StartsWith("interrupted at"));
  EXPECT_EQ(summary()["spikes"], std::ranges::count(read("out/spikes.csv"), '\n') - 1);
  EXPECT_TRUE(has("out/connections.csv"));
  EXPECT_TRUE(has("out/checkpoint.bin"));
}

TEST_F(Command, BenchTimesWorkloadsAndFilesAtAnySize) {
  const CommandResult result = ranvier("bench cuba m.toml --size 500 --duration 50 --out out");
  EXPECT_THAT(result.out, testing::ContainsRegex("cuba +500 +[34][0-9],[0-9]{3} .*\nm +500 +500 "));
  EXPECT_GT(summary()["workloads"][0]["events_per_second"], 0);
  EXPECT_EQ(summary()["workloads"][1]["spikes"], 25);
}

TEST_F(Command, AnImportRunsAsItIs) {
  write("edges.csv", "pre,post\nleft,right\nright,left\n");
  EXPECT_THAT(ranvier("import edges.csv --out out").out, StartsWith("2 neurons, 2 rows, 2 pairs, a weight sum of 2"));
  EXPECT_EQ(summary()["most_targets"], "left");
  EXPECT_EQ(ranvier("run out/model.toml --out run").status, 0);
  EXPECT_THAT(read("run/spikes.csv"), HasSubstr(",neurons,right\n"));
}

}  // namespace
}  // namespace ranvier::test
