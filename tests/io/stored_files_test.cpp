// tests/formats has a file of each stored format, as the release that brought the format wrote it. They never change:
// a new version of a format gets a new file.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "ranvier/drn_files.hpp"
#include "ranvier/recogniser_files.hpp"
#include "support/scratch.hpp"

namespace ranvier::test {
namespace {

class StoredFiles : public testing::Test, public Scratch {
 protected:
  StoredFiles() { copyStoredFiles(); }

  // `folder` has the checkpoint of this command, when it was under way.
  void expectToGoOn(const std::string& command, const std::string& folder, int status) const {
    EXPECT_EQ(ranvier(command + " --out wanted").status, status);
    const CommandResult result = ranvier(command + " --resume --out " + folder);
    EXPECT_EQ(result.status, status) << result.err;
    EXPECT_EQ(results(folder), results("wanted"));
  }
};

TEST_F(StoredFiles, AModelAndTheCheckpointOfItsRun) {
  expectToGoOn("run model.toml", "run", 0);
  EXPECT_EQ(nlohmann::json::parse(read("run/summary.json"))["resumed_from_ms"], 30);
}

TEST_F(StoredFiles, TheCheckpointOfASimulation) {
  const Network network = readModel(path("model.toml"));
  Simulation wanted(network);
  wanted.run(60);
  Simulation restored(network);
  restored.restore(path("simulation.bin"));
  restored.run(30);
  EXPECT_EQ(restored.takeSpikes(), wanted.takeSpikes());
  EXPECT_EQ(restored.takeSamples(), wanted.takeSamples());
  EXPECT_EQ(restored.weights(1), wanted.weights(1));
  EXPECT_EQ(restored.connections(0), wanted.connections(0));
}

TEST_F(StoredFiles, TheCheckpointOfAnEvolution) {
  expectToGoOn("evolve --pattern B --neurons 1 --max-steps 6e5", "evolution", 1);
}

TEST_F(StoredFiles, TheCheckpointOfATraining) {
  expectToGoOn("drn train data.csv --label class --neurons 1 --links 1 --plain --steps 40000", "training", 0);
}

TEST_F(StoredFiles, BinaryConnections) {
  Simulation simulation(readModel(path("imported/model.toml")));
  simulation.fire("cells", "a");
  simulation.run(9);
  EXPECT_THAT(simulation.takeSpikes(), testing::ElementsAre(Spike{0, 0, 0}, Spike{2, 0, 1}, Spike{5, 0, 2}));
}

TEST_F(StoredFiles, ARecogniser) {
  std::string answers;
  for (const Hearing::Window& window : recognise(readRecogniser(path("recogniser.json")), "CCCCABCBABC").windows) {
    answers += window.fired ? '!' : '.';
  }
  EXPECT_EQ(answers.substr(kSettlingLetters), "..!...!");
}

TEST_F(StoredFiles, APlainDrnAndAnEnsemble) {
  for (const auto& [name, members] : {std::pair("plain.json", 1), std::pair("ensemble.json", 2)}) {
    const drn::Classifier classifier = drn::readClassifier(path(name));
    EXPECT_EQ(classifier.members.size(), members);
    const drn::Data data = drn::readData({path("data.csv"), "class"}, classifier.members[0]);
    EXPECT_EQ(drn::predict(classifier, data).classes, data.labels);
  }
}

}  // namespace
}  // namespace ranvier::test
