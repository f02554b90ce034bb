// A seed gives the same bits on every back end.
#include "cpu/drn/backend.hpp"

#include <fmt/format.h>

#include "drn/examples.hpp"
#include "drn/packed_model.hpp"
#include "simulation/device_choice.hpp"
#include "support/devices.hpp"

namespace ranvier::drn::test {
namespace {

using namespace kernels;

struct Hardware {
  const char* name;
  SimulationOptions options;
};

std::ostream& operator<<(std::ostream& out, const Hardware& hardware) { return out << hardware.name; }

class DrnBackEnd : public testing::TestWithParam<Hardware> {
 protected:
  void SetUp() override {
    if (GetParam().options.device == Device::kGpu) SKIP_WITHOUT_GPU();
    if (static_cast<int>(GetParam().options.simd) - 1 > static_cast<int>(cpu::bestInstructionSet())) {
      GTEST_SKIP() << "this processor lacks the instruction set";
    }
  }

  static void expectAsOnTheReference(const Data& data, std::span<const Job> jobs) {
    const Options reference{{Device::kReference}};
    const std::vector<Trained> expected = trainEach(data, jobs, reference);
    const std::vector<Trained> found = trainEach(data, jobs, {GetParam().options});
    for (u64 job = 0; job < jobs.size(); ++job) {
      ASSERT_TRUE(found[job].classifier == expected[job].classifier) << "in job " << job;
    }
    const Model& model = expected[0].classifier.members[0];
    ASSERT_EQ(energies(model, data, Readout::kSummed, {GetParam().options}),
              energies(model, data, Readout::kSummed, reference));
  }

  static std::unique_ptr<kernels::drn::Backend> backend(const kernels::drn::Samples& samples, MemoryBudget& budget) {
    const DeviceChoice choice = chooseDevice(GetParam().options, {});
    return choice.device == Device::kGpu ? gpuBackend(samples, budget)
                                         : cpuBackend(samples, budget, choice.threads, choice.instructions);
  }
};

INSTANTIATE_TEST_SUITE_P(On, DrnBackEnd,
                         testing::Values(Hardware{"Baseline", {Device::kCpu, 1, Simd::kBaseline}},
                                         Hardware{"Avx2", {Device::kCpu, 1, Simd::kAvx2}},
                                         Hardware{"Avx512", {Device::kCpu, 1, Simd::kAvx512}},
                                         Hardware{"Threads", {Device::kCpu, 3}}, Hardware{"Gpu", {Device::kGpu}}),
                         testing::PrintToStringParamName());

Settings randomSettings(Random& random) {
  return {.method = static_cast<Method>(pick(random, 0, 1)),
          .neurons = pick(random, 1, 3),
          .links = pick(random, 1, 7),
          .width = between(random, 1, 2),
          .maxDelay = between(random, 0, 16),
          .sharpness = between(random, 1, 30),
          .dropout = 0.2 * pick(random, 0, 1),
          .tune = false,
          .steps = pick(random, 1, 4),
          .batch = 32 * pick(random, 1, 2),
          .members = 1,
          .seed = random()};
}

TEST_P(DrnBackEnd, RandomBatchesGiveTheBitsOfTheReference) {
  Random random(5 + testing::UnitTest::GetInstance()->random_seed() * (GTEST_FLAG_GET(shuffle) ? 1 : 0));
  for (const u32 features : {1, 7, 8, 19}) {
    const Data data = clouds(random, pick(random, 5, 90), features, pick(random, 2, 4));
    std::vector<Job> jobs{{randomSettings(random)}, {randomSettings(random), {0, 1, 4}}, {randomSettings(random)}};
    jobs[0].settings.method = Method::kGradient;
    jobs[2].settings.method = Method::kEvolve;
    expectAsOnTheReference(data, jobs);
  }
}

TEST_P(DrnBackEnd, ModelsTooLargeForSharedMemoryGiveTheSameBits) {
  Random random(6);
  const Data data = clouds(random, 33, 130, 2);
  for (const Method method : {Method::kGradient, Method::kEvolve}) {
    expectAsOnTheReference(
        data, std::array{Job{{.method = method, .neurons = 1, .links = 2, .tune = false, .steps = 2, .members = 2}}});
  }
}

TEST_P(DrnBackEnd, MoreFitsThanWorkersGiveTheSameBits) {
  expectAsOnTheReference(parity(2),
                         std::array{Job{{.neurons = 1, .links = 1, .maxDelay = 1, .steps = 2, .members = 150}}});
}

TEST_P(DrnBackEnd, AFitGoesOnFromItsStateOnAnotherBackEnd) {
  Random random(7);
  const Data data = clouds(random, 50, 3, 3);
  const Subset all(data, allRows(data));
  const Trained whole =
      train(data, {.neurons = 2, .dropout = 0.1, .tune = false, .steps = 40, .members = 1}, {{Device::kReference}});
  PackedFit packed(data, {whole.settings, &all, 0});
  packed.allocate();
  kernels::drn::Fit fit = packed.view();
  const kernels::drn::Samples samples{data.values.data(), data.labels.data(), 50, 3};
  MemoryBudget budget(UINT64_MAX);
  kernels::drn::Watch watch;
  backend(samples, budget)->train({&fit, 1}, 3, watch);
  referenceBackend(samples)->train({&fit, 1}, 5, watch);
  EXPECT_EQ(fit.step, 5);
  backend(samples, budget)->train({&fit, 1}, UINT32_MAX, watch);
  EXPECT_EQ(watch.steps, 40);
  EXPECT_TRUE(packed.takeModel() == whole.classifier.members[0]);
}

// A change that breaks this changes every user's models.
TEST(DrnSeed, GivesTheDelaysThatItAlwaysGave) {
  const auto delaysBy = [](Method method) {
    const Settings settings{.method = method, .neurons = 1, .links = 1, .dropout = 0.1, .steps = 50, .members = 1};
    return fmt::to_string(fmt::join(train(parity(2), settings).classifier.members[0].delays, " "));
  };
  EXPECT_EQ(delaysBy(Method::kGradient), "8.60919 8.496735 2.643816 10.32696 7.9603424 11.956089");
  EXPECT_EQ(delaysBy(Method::kEvolve), "8.458481 8.665154 2.9779844 10.462725 8.06711 11.999912");
}

}  // namespace
}  // namespace ranvier::drn::test
