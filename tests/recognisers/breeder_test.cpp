#include "cuda/evolve/breeder.hpp"

#include <gtest/gtest.h>

#include "evolve/search.hpp"
#include "model/evolve/draws.hpp"
#include "support/devices.hpp"
#include "support/recognisers.hpp"
#include "transducer/passes.hpp"

namespace ranvier::test {
namespace {

using namespace recognisers;
using namespace kernels::evolve;
using kernels::Adex;
using kernels::cpu::InstructionSet;

// Each size of dense network, and each reason for the general way.
std::vector<EvolveOptions> variety() {
  std::vector<EvolveOptions> all;
  for (u32 interneurons = 1; interneurons <= kMostDenseNeurons; ++interneurons) {
    all.push_back({.interneurons = interneurons});
  }
  all.push_back({.longestDelay = 32});
  all.push_back({.conditions = {.silence = {0, 3}}});
  all.push_back({.conditions = {.dt = 0.5, .neuron = {.slope = 0.2, .b = 30, .eInh = -80, .tauInh = 8}}});
  Recogniser frozen = championOfAbc();
  frozen.connections.push_back({"A", "n1", 5, 70});
  all.push_back({.longestDelay = 4, .extend = frozen});
  return all;
}

// Two generations of each algorithm, a survey and a check, for all of the variety in one batch.
std::vector<std::pair<Report, std::vector<float>>> exercise(const auto& makeBreeder) {
  const std::vector<EvolveOptions> options = variety();
  std::deque<Search> searches;
  Capacity capacity{static_cast<u32>(options.size()), 0};
  for (const EvolveOptions& each : options) {
    capacity.rowsInSlot = std::max(capacity.rowsInSlot, searches.emplace_back(each, "A(B|C)A").rowsInSlot());
  }
  kernels::MemoryBudget budget(1 << 28);
  const std::unique_ptr<Breeder> breeder = makeBreeder(capacity, budget);
  WordList lessons;
  lessons.add({2, 2, 1, 0});

  std::vector<std::pair<Report, std::vector<float>>> results;
  u32 round = 0;
  for (const Task task : {Task::kBreed, Task::kBreed, Task::kRefine, Task::kRefine, Task::kCut, Task::kCheck}) {
    std::deque<Request> requests;
    std::vector<Job> jobs;
    for (const Search& search : searches) {
      Genome genome = search.body().blank(search.firstInterneurons(0));
      Draws draws(jobs.size(), Draws::Use::kGenes, 0);
      for (Genome::Gene& gene : genome.genes) gene.weight = gene.delay = 10 + 40 * draws.normal(normalTable().data());
      Order& order =
          requests.emplace_back(search.body().generation(search.problem(), genome, 2, 2 * kPack, 3, round)).order;
      if (task == Task::kCheck) {
        order = (requests.back() = search.problem().request(search.body().circuit(genome), 2, kPack, 3, round)).order;
      }
      order.task = task;
      order.generation = round % 2;
      order.groups = task == Task::kBreed ? search.problem().groups() : 0;
      order.densityCost = 0.1F;
      order.stream.segments = jobs.size() % 4 == 2 ? 2 : 1;
      order.stream.lessons = lessons.view();
      jobs.push_back({static_cast<u32>(jobs.size()), order});
    }
    breeder->carryOut(jobs);
    for (const Job& job : jobs) results.emplace_back(job.report, job.values);
    ++round;
  }
  return results;
}

auto exerciseOnHost(HostPasses passes) {
  return exercise(
      [&](Capacity capacity, kernels::MemoryBudget& budget) { return makeHostBreeder(capacity, budget, passes); });
}

void expectAsReference(const std::vector<std::pair<Report, std::vector<float>>>& results) {
  const auto wanted = exerciseOnHost(kernels::reference::evolutionPasses());
  u32 errors = 0;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    EXPECT_EQ(results.at(i), wanted[i]) << "order " << i;
    errors += wanted[i].first.tally.falseAlarms;
  }
  EXPECT_GT(errors, 100);
}

class Breeders : public testing::TestWithParam<InstructionSet> {};

TEST_P(Breeders, GiveTheReferencesBits) {
  if (GetParam() > kernels::cpu::bestInstructionSet()) GTEST_SKIP() << "this processor lacks the instructions";
  kernels::cpu::workAsTeam(2, 1, [&] { expectAsReference(exerciseOnHost(kernels::cpu::evolutionPasses(GetParam()))); });
}

INSTANTIATE_TEST_SUITE_P(OnCpu, Breeders,
                         testing::Values(InstructionSet::kBaseline, InstructionSet::kAvx2, InstructionSet::kAvx512));

TEST(GpuBreeder, GivesTheReferencesBits) {
  SKIP_WITHOUT_GPU();
  expectAsReference(exercise(kernels::gpu::makeBreeder));
}

TEST(Cells, TakeTheSimulatorsStepWithinSinglePrecision) {
  std::mt19937 random(1);
  const auto within = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  for (int i = 0; i < 2000; ++i) {
    std::map<std::string_view, double> given{
        {"c_m", within(100, 300)},   {"g_leak", within(5, 30)}, {"v_rest", within(-75, -60)},
        {"v_threshold", -50},        {"slope", within(0.3, 3)}, {"v_reset", -58},
        {"a", within(0, 5)},         {"b", within(0, 80)},      {"tau_w", 30},
        {"e_inh", within(-85, -70)}, {"tau_exc", within(2, 8)}, {"tau_inh", 5}};
    const Adex::Constants exact = Adex::derive([&](std::string_view name) { return given[name]; }, {1, 1});
    const CellConstants single = CellConstants::from(exact);
    const double scale = exact.steepness / std::log(2);

    kernels::NeuronState wanted{{within(-90, -45), within(0, 200), within(0, 200), within(-20, 100)}};
    const auto scaled = [&](u32 variable) {
      const double value = wanted.variables[variable];
      return static_cast<float>(variable == 0 ? (value - exact.rest) * scale : variable == 3 ? value * scale : value);
    };
    kernels::evolve::Cell<float> cell{{scaled(0), scaled(1), scaled(2), scaled(3)}, 0};
    const double before = wanted.variables[0];
    const bool fires = kernels::stepNeuron<Adex>(exact, wanted, {}, false);
    if (fires) Adex::fire(exact, wanted);
    ASSERT_EQ(cell.finishStep(single, Adex::adapt(single, cell), 0), fires ? 1 : 0);
    Adex::decay(single, cell);
    for (u32 variable = 0; variable < 4; ++variable) {
      ASSERT_NEAR(cell.variables[variable], scaled(variable),
                  (0.01 + (variable == 0 ? 0.002 * std::fabs(wanted.variables[0] - before) : 0)) * scale);
    }
  }
}

TEST(Noise, IsNormalAndUncorrelatedInTimeAndAcrossLanes) {
  constexpr int kDraws = 400'000;
  Noise<false> noise{normalTable().data(), 1};
  std::array<double, 5> sums{};
  double before = 0;
  for (int i = 0; i < kDraws; ++i) {
    const float* place = noise.nextPlace();
    const double x = place[0];
    const std::array terms{x, x * x - 1, (x * x * x * x - 3) / 7, x * std::exchange(before, x), x * place[1]};
    for (u32 k = 0; k < sums.size(); ++k) sums[k] += terms[k] / kDraws;
  }
  for (u32 k = 0; k < 4; ++k) EXPECT_NEAR(sums[k], 0, 0.01) << k;
  EXPECT_NEAR(sums[4], 0, 0.05);
}

}  // namespace
}  // namespace ranvier::test
