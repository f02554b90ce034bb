// A run's folder is the same whether it was interrupted, killed, extended or shared among ranks.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "io/sonata_spikes.hpp"
#include "ranvier/files.hpp"
#include "support/scratch.hpp"
#include "support/thread_ranks.hpp"

namespace ranvier::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class LastingFolders : public testing::Test, public Scratch {
 protected:
  LastingFolders() { copyStoredFiles(); }

  nlohmann::json summary(const std::string& folder) const {
    return nlohmann::json::parse(read(folder + "/summary.json"));
  }

  void expectSame(const std::string& folder, const std::string& wanted) const {
    EXPECT_EQ(results(folder), results(wanted));
    for (const char* key : {"spikes", "synaptic_events", "rates", "duration", "dynamic_connections"}) {
      EXPECT_EQ(summary(folder)[key], summary(wanted)[key]) << key;
    }
  }

  void run(const std::string& options) const {
    const CommandResult result = ranvier("run model.toml " + options);
    ASSERT_EQ(result.status, 0) << result.err;
  }
};

// With weights due in the middle the ranks share each trial, and without they have trials of their own.
TEST_F(LastingFolders, ASweepOfTrialsOutlastsInterruptionsOnAnyRanks) {
  std::mt19937 random(1);
  for (const bool weightsOnTheWay : {true, false}) {
    Sweep sweep = readSweep(path("model.toml"), {{"stimuli.0.rate", {"200", "90"}}});
    sweep.network = [&, read = sweep.network](std::size_t setting) {
      Network network = read(setting);
      network.experiment.trials = 5;
      network.record.sonata = hasSonata();
      if (!weightsOnTheWay) network.record.weightInterval.reset();
      return network;
    };
    const std::string wanted = fmt::format("wanted{}", weightsOnTheWay);
    const std::string broken = fmt::format("broken{}", weightsOnTheWay);
    runToFolder(sweep, {.simulation = {.threads = 1}, .output = {path(wanted)}});
    int legs = 0;
    for (bool stopped = true; stopped; ++legs) {
      const double stopAt = 0.09 * legs;
      const auto threads = static_cast<std::uint32_t>(1 + random() % 2);
      const auto count = static_cast<std::uint32_t>(1 + random() % 3);
      onRanks(count, [&](const std::shared_ptr<Ranks>& ranks) {
        const bool signalled = ranks->seat().rank == legs % count;
        const RunReport report = runToFolder(sweep, {{.threads = threads, .ranks = ranks},
                                                     {path(broken)},
                                                     [&](double share) { return !signalled || share < stopAt; },
                                                     {.every = legs % 3 == 0 ? 130.0 : 0.0, .resume = legs > 0}});
        if (ranks->seat().rank > 0) return;
        stopped = !report.stopped.empty();
        EXPECT_EQ(report.resumable, stopped) << report.stopped;
      });
      ASSERT_FALSE(HasFailure());
    }
    EXPECT_GT(legs, 3);
    expectSame(broken, wanted);
  }
}

TEST_F(LastingFolders, ARunOutlastsBeingKilled) {
  run("--duration 3000 --out wanted");
  std::mt19937 random(1);
  const std::string options = "--duration 3000 --checkpoint-every 3 --resume --out killed";
  for (int kill = 0; kill < 25; ++kill) {
    const int status =
        ranvier("run model.toml " + options, fmt::format("timeout -s KILL 0.0{}", 10 + random() % 80)).status;
    ASSERT_THAT(status, testing::AnyOf(0, 137)) << read(".err");
  }
  run("--duration 3000 --resume --out killed");
  expectSame("killed", "wanted");
}

TEST_F(LastingFolders, AFinishedRunCanBeRepeatedOrMadeLonger) {
  run("--out wanted");
  run("--duration 33 --checkpoint-every 100 --out longer");
  EXPECT_THAT(ranvier("run model.toml --out longer").err, HasSubstr("go on from it with --resume"));
  EXPECT_THAT(ranvier("run model.toml --duration 20 --resume --out longer").err, HasSubstr("beyond the duration"));
  for (const double from : {33, 60}) {
    run("--resume --out longer");
    EXPECT_EQ(summary("longer")["resumed_from_ms"], from);
    for (const char* name : {"spikes.csv", "weights.csv", "voltages.csv", "connections.csv", "cell_rates.csv"}) {
      EXPECT_EQ(results("longer")[name], results("wanted")[name]) << name;
    }
  }
}

TEST_F(LastingFolders, WhatCannotBeResumedIsRefusedAndLeftAsItIs) {
  run("--checkpoint-every 20 --out out");
  const auto expectRefused = [&](const std::string& options, const std::string& cause) {
    const auto before = std::pair(results("out"), read("out/checkpoint.bin") + read("out/summary.json"));
    const CommandResult result = ranvier("run model.toml --resume " + options);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr(cause));
    EXPECT_TRUE(before == std::pair(results("out"), read("out/checkpoint.bin") + read("out/summary.json")));
  };
  expectRefused("", "--resume needs the folder");
  expectRefused("--out out --seed 4 --trials 2", "seed was 3 and is 4; the number of trials is new");
  const std::string edges = read("edges.csv");
  write("edges.csv", edges + "left,1,1,1\n");
  expectRefused("--out out", "the wiring of projection 0 has changed");
  write("edges.csv", edges);
  const std::string weights = read("out/weights.csv");
  write("out/weights.csv", "T" + weights.substr(1));
  expectRefused("--out out", "weights.csv: is missing or has changed");
  write("out/weights.csv", weights);
  const std::string checkpoint = read("out/checkpoint.bin");
  write("out/checkpoint.bin", checkpoint.substr(0, checkpoint.size() - 1));
  expectRefused("--out out", "checkpoint.bin: is damaged");
}

TEST_F(LastingFolders, AFullDiskLeavesTheLastCheckpointWhole) {
  run("--duration 4000 --out wanted");
  const std::string options = "--duration 4000 --checkpoint-every 200 --resume --out out";
  const std::string limit = "trap '' XFSZ; ulimit -f {};";
  const CommandResult full = ranvier("run model.toml " + options, fmt::format(fmt::runtime(limit), 40));
  EXPECT_EQ(full.status, 1);
  EXPECT_THAT(full.err, AllOf(HasSubstr("cannot write"), HasSubstr("File too large")));
  run(options);
  EXPECT_GT(summary("out")["resumed_from_ms"], 0);
  expectSame("out", "wanted");
}

TEST_F(LastingFolders, ARunThatOutgrewItsMemoryGoesOnWithMore) {
  write("model.toml", R"(duration = 90
populations.p = { size = 400, model = "threshold", threshold = 1e5 }
pathways = [{ from = "p", to = "p", horizon = 8, weaken = 0 }]
stimuli = [{ to = "p", rate = 40 }]
record.connections = false)");
  run("--out wanted");
  const CommandResult starved =
      ranvier("run model.toml --threads 1 --checkpoint-every 5 --memory-limit 0.001 --out out");
  EXPECT_THAT(starved.err, AllOf(HasSubstr("more memory"), HasSubstr("--out out --resume")));
  run("--resume --out out");
  EXPECT_GT(summary("out")["resumed_from_ms"], 0);
  expectSame("out", "wanted");
}

TEST_F(LastingFolders, AnEstimateWritesNothing) {
  EXPECT_THAT(ranvier("run model.toml --estimate").out, AllOf(HasSubstr("for connections"), HasSubstr("so it fits")));
  EXPECT_FALSE(has("results"));
}

}  // namespace
}  // namespace ranvier::test
