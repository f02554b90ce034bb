// A quick, seeded part of what the fuzzer does at length.
#include <gtest/gtest.h>

#include <random>

#include "fuzz/targets.hpp"

namespace ranvier::test {
namespace {

TEST(Readers, TakeTheirSeedsAndAnswerEveryMutation) {
  const Scratch stored;
  const Scratch scratch;
  stored.copyStoredFiles();
  std::mt19937 random(1);
  for (const FuzzTarget& target : fuzzTargets()) {
    int refused = 0;
    for (const std::string& seed : target.seeds(stored)) {
      EXPECT_TRUE(target.read(scratch, seed)) << target.name << ": " << seed.substr(0, 60);
      for (int i = 0; i < 60; ++i) {
        std::string mutant = seed;
        mutant.replace(random() % seed.size(), random() % 3, seed, random() % seed.size(), random() % 3);
        refused += target.read(scratch, mutant) ? 0 : 1;
      }
    }
    EXPECT_GT(refused, 5) << target.name;
  }
}

}  // namespace
}  // namespace ranvier::test
