// Evolutions and trainings end the same whether they were interrupted or shared among ranks.
#include "drn/examples.hpp"
#include "ranvier/evolve.hpp"
#include "support/devices.hpp"
#include "support/scratch.hpp"
#include "support/thread_ranks.hpp"

namespace ranvier::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

ON_EVERY_DEVICE(LastingSearches);

// The legs alternate between the device and the CPU, on one to three ranks.
TEST_P(LastingSearches, AnEvolutionGoesOnAlike) {
  const Scratch scratch;
  EvolveOptions options{.patterns = {"AB", "B"}, .mostSteps = 8e5, .simulation = {Device::kCpu, 1}};
  const Evolution wanted = evolve(options);
  std::uint32_t leg = 0;
  for (bool interrupted = true; interrupted; ++leg) {
    onRanks(1 + leg % 3, [&](const std::shared_ptr<Ranks>& ranks) {
      EvolveOptions own = options;
      own.simulation = {.device = leg % 2 == 0 ? GetParam() : Device::kCpu, .threads = 1, .ranks = ranks};
      own.checkpoint = {leg == 3 ? 1e-9 : 0, true, scratch.path("state")};
      own.progress = [&](const EvolveProgress& /*now*/) { return leg == 3; };
      const Evolution evolution = evolve(own);
      if (!evolution.interrupted) {
        EXPECT_TRUE(evolution.runs == wanted.runs);
      }
      if (ranks->seat().rank == 0) interrupted = evolution.interrupted;
    });
    ASSERT_FALSE(HasFailure());
  }
  EXPECT_EQ(leg, 4);
  options.checkpoint = {0, true, scratch.path("state")};
  options.conditions.noise = 1;
  EXPECT_THAT([&] { evolve(options); }, ThrowsMessage<InputError>(HasSubstr("the noise was 2 and is 1")));
}

TEST_P(LastingSearches, ATrainingGoesOnAlike) {
  const Scratch scratch;
  drn::test::Random random(1);
  drn::Data data = drn::test::clouds(random, 30, 2, 2);
  const drn::Settings settings{
      .neurons = 1, .links = 1, .spread = 3, .dropout = 0, .steps = onInterpreter() ? 3 : 300, .members = 3};
  const drn::Trained wanted = drn::train(data, settings, {{Device::kCpu}});
  ASSERT_GT(wanted.candidates.size(), 1);
  for (std::uint32_t leg = 0; leg < 4; ++leg) {
    onRanks(1 + (leg + 1) % 3, [&](const std::shared_ptr<Ranks>& ranks) {
      drn::Options options;
      options.hardware = {.device = leg % 2 == 0 ? GetParam() : Device::kCpu, .threads = 1, .ranks = ranks};
      options.progress = [&](double share) { return leg == 3 || share < 0.4 * leg; };
      options.checkpoint = {1e-4, true, scratch.path("state")};
      try {
        EXPECT_TRUE(drn::train(data, settings, options).classifier == wanted.classifier);
        EXPECT_GT(leg, 0);
      } catch (const drn::Interrupted& interrupted) {
        EXPECT_LT(leg, 3) << interrupted.what();
      }
    });
  }
  data.values[0] += 1;
  EXPECT_THAT([&] { drn::train(data, settings, {.checkpoint = {0, true, scratch.path("state")}}); },
              ThrowsMessage<InputError>(HasSubstr("the data has changed")));
}

}  // namespace
}  // namespace ranvier::test
