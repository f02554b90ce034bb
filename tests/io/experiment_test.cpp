// Experiments, trials and sweeps, through the command.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "io/sonata_spikes.hpp"
#include "ranvier/files.hpp"
#include "support/scratch.hpp"

namespace ranvier::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// A chain whose first two ids are one double.
constexpr const char* kNames = R"(name,type,side
720575940602398473,sensor,left
720575940602398474,sensor,right
<b>,relay,left
'=1+1,<i>motor</i>,left
)";
constexpr const char* kEdges = "pre,post\n720575940602398473,<b>\n<b>,'=1+1\n";
constexpr const char* kModel = R"(duration = 500
[populations.cells]
model = "threshold"
names = "names.csv"
[[projections]]
from = "cells"
to = "cells"
file = "edges.csv"
weight = 1
delay = 1
[experiment]
stop = 490
)";

class Experiments : public testing::Test, public Scratch {
 protected:
  Experiments() {
    write("names.csv", kNames);
    write("edges.csv", kEdges);
    write("m.toml", kModel);
  }

  std::string run(const std::string& options, const std::string& file = "spikes.csv") const {
    const CommandResult result = ranvier("run m.toml --out out --force " + options);
    EXPECT_EQ(result.status, 0) << result.err;
    return read("out/" + file);
  }

  std::string refusal(const std::string& options) const {
    const CommandResult result = ranvier("run m.toml --out refused " + options);
    EXPECT_EQ(result.status, 2) << options;
    EXPECT_FALSE(has("refused"));
    return result.err;
  }

  nlohmann::json summary() const { return nlohmann::json::parse(read("out/summary.json")); }

  // Without that beginning.
  static std::vector<std::string> rowsThatBegin(const std::string& table, const std::string& beginning) {
    std::vector<std::string> rows;
    std::istringstream lines(table);
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with(beginning)) rows.push_back(line.substr(beginning.size()));
    }
    return rows;
  }

  std::vector<std::string> activeCells(const std::string& options) const {
    std::vector<std::string> cells;
    for (const std::string& row : rowsThatBegin(run(options, "cell_rates.csv"), "cells,")) {
      if (!row.ends_with(",0,0")) cells.push_back(row.substr(0, row.find(',')));
    }
    return cells;
  }
};

using Names = std::vector<std::string>;

TEST_F(Experiments, IdsThatOneDoubleHoldsStayTwoCells) {
  EXPECT_EQ(activeCells("--stimulate 720575940602398473"), (Names{"720575940602398473", "<b>", "'=1+1"}));
  EXPECT_EQ(activeCells("--stimulate 720575940602398474"), Names{"720575940602398474"});
}

TEST_F(Experiments, CellsAreChosenByNameQueryOrFile) {
  write("plain.txt", "# sensors\r\n720575940602398473\r\n\r\n720575940602398474\r\n");
  write("line.txt", "720575940602398474, \"720575940602398473\"");
  write("table.csv", "My cells\nType;Root ID\nx;720575940602398473\ny;720575940602398474\n");
  const std::string want = run("--stimulate 720575940602398473,720575940602398474");
  for (const char* cells :
       {"type=sensor", "@plain.txt", "@line.txt", "@table.csv", "'side=left&type=sensor' --stimulate side=right"}) {
    EXPECT_EQ(run(fmt::format("--stimulate {}", cells)), want) << cells;
  }
  write("m.toml", kModel + std::string("stimulate = { file = \"plain.txt\" }\n"));
  EXPECT_EQ(run(""), want);
}

TEST_F(Experiments, ASilencedCellFiresInVainAndARemovedOneNever) {
  EXPECT_EQ(activeCells("--stimulate 720575940602398473 --silence '<b>'"), (Names{"720575940602398473", "<b>"}));
  EXPECT_EQ(activeCells("--stimulate side=left --remove '<b>,=1+1'"), Names{"720575940602398473"});
  EXPECT_THAT(read("out/spikes.csv"), Not(HasSubstr("<b>")));
}

TEST_F(Experiments, WrongCellsAndKeysAreNamed) {
  EXPECT_THAT(refusal("--stimulate '720575940602398475,<b>,17'"),
              AllOf(HasSubstr("\"720575940602398475\""), HasSubstr("Also unknown: \"17\"")));
  EXPECT_THAT(refusal("--silence type=sensr"), HasSubstr("the nearest is \"sensor\""));
  EXPECT_THAT(refusal("--remove tipe=sensor"), HasSubstr("the nearest is \"type\""));
  EXPECT_THAT(refusal("--stimulate @none.txt"), HasSubstr("none.txt"));
  write("two.csv", "id,name\n1,<b>\n");
  EXPECT_THAT(refusal("--stimulate @two.csv"), HasSubstr("keep one of these columns"));
  EXPECT_THAT(refusal("--stimulate type=sensor --set experiment.start=450 --duration 9"), HasSubstr("before the end"));
  EXPECT_THAT(refusal("--rate 5"), HasSubstr("--stimulate"));
  EXPECT_THAT(refusal("--set projections.1.weight=1"), HasSubstr("projections has 1 entries"));
  EXPECT_THAT(refusal("--set cells.treshold=1"), HasSubstr("the nearest is \"threshold\""));
  EXPECT_THAT(refusal("--set delay=1,0"), HasSubstr("with projections.0.delay=0)"));
  EXPECT_THAT(refusal("--set seed=1,2 --seed 3"), HasSubstr("seed is given by --set and"));
}

TEST_F(Experiments, ATrialAloneEqualsItselfInABatchAndTrialsDiffer) {
  const std::string batch = run("--stimulate type=sensor --trials 20 --threads 3");
  const std::string rates = read("out/cell_rates.csv");
  const std::string report = read("out/report.html");
  EXPECT_EQ(summary()["builds"], 1);
  EXPECT_EQ(summary()["trials"], 20);
  EXPECT_EQ(run("--stimulate type=sensor --trials 20 --device reference"), batch);
  EXPECT_EQ(read("out/cell_rates.csv"), rates);
  EXPECT_EQ(read("out/report.html"), report);
  ASSERT_GT(rowsThatBegin(batch, "17,").size(), 100);
  EXPECT_EQ(rowsThatBegin(run("--stimulate type=sensor --trial 17"), "17,"), rowsThatBegin(batch, "17,"));
  EXPECT_NE(rowsThatBegin(batch, "16,"), rowsThatBegin(batch, "17,"));
}

TEST_F(Experiments, RatesAreTheMeanAndSpreadOverTrials) {
  const std::string spikes = run("--stimulate 720575940602398474 --trials 2");
  const auto rateOf = [&](const char* trial) { return 2 * static_cast<double>(rowsThatBegin(spikes, trial).size()); };
  const std::string row = rowsThatBegin(read("out/cell_rates.csv"), "cells,720575940602398474,").at(0);
  EXPECT_EQ(std::stod(row), (rateOf("0,") + rateOf("1,")) / 2);
  EXPECT_NEAR(std::stod(row.substr(row.find(',') + 1)), std::fabs(rateOf("0,") - rateOf("1,")) / std::sqrt(2), 1e-6);
}

TEST_F(Experiments, ASweepEqualsSeparateRunsAndBuildsConnectionsOnlyWhenTheyChange) {
  const std::string sweep = run("--stimulate type=sensor --set weight=1,0.5 --set rate=50,300 --trials 2");
  EXPECT_EQ(summary()["builds"], 2);
  EXPECT_THAT(read("out/trials.csv"),
              AllOf(HasSubstr("trial,projections.0.weight,experiment.rate,repeat,duration,spikes\n"),
                    HasSubstr("\n3,1,300,1,"), HasSubstr("\n4,0.5,50,0,")));
  EXPECT_THAT(read("out/cell_rates.csv"), HasSubstr("\n0.5,300,cells,<b>,0,0\n"));
  EXPECT_EQ(rowsThatBegin(run("--stimulate type=sensor --rate 300 --trial 1"), "1,"), rowsThatBegin(sweep, "3,"));
}

TEST_F(Experiments, ASweepOfCellsCanHaveAControlAndAFile) {
  write("relay.txt", "<b>\n");
  const std::string rates =
      run("--set stimulate=720575940602398473 --set silence=,@relay.txt --set rate=2000", "cell_rates.csv");
  EXPECT_THAT(rates, AllOf(HasSubstr(",'@relay.txt,2000,cells,'=1+1,0,0"), Not(HasSubstr(",,2000,cells,'=1+1,0,0"))));
  EXPECT_THAT(refusal("--set silence=0x10"), HasSubstr("\"0x10\""));
}

TEST_F(Experiments, ARunThatEndsEarlyKeepsItsWholeTrialsAndAveragesOnlyThose) {
  const Sweep sweep = readSweep(path("m.toml"), {{"stimulate", {"type=sensor"}}, {"experiment.trials", {"1", "3"}}});
  const RunOptions options{{.threads = 1}, {path("out"), true}};
  RunOptions interrupting = options;
  interrupting.progress = [](double share) { return share < 0.7; };
  EXPECT_THAT(runToFolder(sweep, interrupting).stopped, HasSubstr("in trial 1 with experiment.stimulate=type=sensor"));
  const std::string rates = read("out/cell_rates.csv");
  EXPECT_EQ(rowsThatBegin(rates, "type=sensor,3,"), rowsThatBegin(rates, "type=sensor,1,"));

  RunOptions deleting = options;
  deleting.progress = [&](double /*share*/) { return std::filesystem::remove(path("edges.csv")), true; };
  EXPECT_THAT(runToFolder(sweep, deleting).stopped, HasSubstr("edges.csv"));
  EXPECT_EQ(rowsThatBegin(read("out/cell_rates.csv"), "type=sensor,1,"), rowsThatBegin(rates, "type=sensor,1,"));
}

TEST_F(Experiments, NamesStayTextInTheReport) {
  const std::string report = run("--stimulate 720575940602398473", "report.html");
  EXPECT_THAT(report, AllOf(HasSubstr("<td>&lt;b&gt;</td>"), HasSubstr("<td>=1+1</td>"), HasSubstr("&lt;i&gt;motor")));
  EXPECT_THAT(report, Not(testing::AnyOf(HasSubstr("<b>"), HasSubstr("<i>"), HasSubstr("<script"))));
}

TEST_F(Experiments, TheReportStaysSmallAndShowsGrowth) {
  write("m.toml", R"(duration = 2000
populations.cells = { size = 3000, model = "threshold", threshold = 1000 }
pathways = [{ from = "cells", to = "cells", horizon = 2, in_degree = 2 }]
stimuli = [{ to = "cells", rate = 200 }]
record.connections = false
)");
  const std::string report = run("", "report.html");
  EXPECT_GT(summary()["spikes"], 1'000'000);
  EXPECT_LT(report.size(), 1'000'000);
  EXPECT_THAT(report, AllOf(HasSubstr("A sample of 200"), HasSubstr("Dynamic connections")));
}

TEST_F(Experiments, TheSpikesOfSeveralTrialsAreNotTakenForOneStimulus) {
  write("earlier.csv", run("--stimulate type=sensor --trials 2"));
  write("m.toml", kModel + std::string("[[stimuli]]\nto = \"cells\"\nfile = \"earlier.csv\"\n"));
  EXPECT_THAT(refusal(""), HasSubstr("another trial"));
}

TEST_F(Experiments, SpikesAreWrittenForSonataOnRequest) {
  if (!hasSonata()) GTEST_SKIP() << "this build has no HDF5";
  EXPECT_THAT(run("--stimulate type=sensor --sonata --trials 2", "spikes.h5"),
              AllOf(testing::StartsWith("\x89HDF"), HasSubstr("cells_trial1")));
  run("");
  EXPECT_FALSE(has("out/spikes.h5"));
}

}  // namespace
}  // namespace ranvier::test
