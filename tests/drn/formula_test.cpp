// The fast form against the definition in the time domain, and gradients against finite differences.
#include <numeric>

#include "common/drn_backend.hpp"
#include "drn/examples.hpp"
#include "drn/packed_model.hpp"
#include "drn/recipe.hpp"
#include "support/devices.hpp"

namespace ranvier::drn::test {
namespace {

using namespace kernels;
using kernels::drn::Pulse;

TEST(DrnMath, FunctionsAreRightToTheLastDigitsOfAFloat) {
  for (int step = 0; step <= 2000; ++step) {
    const float x = static_cast<float>(step) / 2000;
    EXPECT_NEAR(kernels::drn::halfTurn(x).re, std::cos(std::numbers::pi * x), 3e-7);
    EXPECT_NEAR(kernels::drn::halfTurn(x).im, -std::sin(std::numbers::pi * x), 3e-7);
    const float power = 160 * x - 80;
    const double exact = std::exp(double{power});
    EXPECT_NEAR(kernels::drn::exponential(power) / exact, 1, 3e-7);
    EXPECT_NEAR(kernels::drn::logarithm(static_cast<float>(exact)), power, 2e-7 * (1 + std::fabs(power)));
  }
}

TEST(DrnDefinition, LinksAlmostThreeTicksApartCancelMost) {
  const Pulse pulse{1, 1};
  EXPECT_NEAR(pulse.overlap(2.9) / pulse.overlap(0), -0.45, 0.01);
  EXPECT_NEAR(pulse.overlap(20), 0, 1e-30);
}

TEST(DrnDefinition, BothGradientsMatchFiniteDifferences) {
  Random random(1);
  for (const auto energy : {kernels::drn::summedEnergy, kernels::drn::integratedEnergy}) {
    const Pulse pulse{between(random, 1, 2), between(random, 0.5, 2)};
    std::vector<double> arrivals(12);
    for (double& arrival : arrivals) arrival = between(random, 0, 15);
    std::vector<double> gradient(arrivals.size());
    std::vector<double> unused = gradient;
    energy(pulse, arrivals, gradient);
    for (u64 link = 0; link < arrivals.size(); ++link) {
      const auto movedBy = [&](double change) {
        std::vector<double> moved = arrivals;
        moved[link] += change;
        return energy(pulse, moved, unused);
      };
      EXPECT_NEAR(gradient[link], (movedBy(1e-5) - movedBy(-1e-5)) / 2e-5, 1e-7);
    }
  }
}

// `delays` are in the model's order.
double definedEnergy(const Model& model, std::span<const double> delays, const Data& data, u64 row, u64 neuron,
                     Readout readout) {
  const u64 features = data.features.size();
  std::vector<double> arrivals;
  for (u64 i = 0; i <= features; ++i) {
    const double place =
        i == features
            ? 0.5
            : std::clamp((data.values[row * features + i] - model.low[i]) / (model.high[i] - model.low[i]), 0.0, 1.0);
    for (u64 k = 0; k < model.links; ++k) {
      arrivals.push_back(model.spread * place + delays[(neuron * (features + 1) + i) * model.links + k]);
    }
  }
  std::vector<double> unused(arrivals.size());
  const auto energy = readout == Readout::kSummed ? kernels::drn::summedEnergy : kernels::drn::integratedEnergy;
  return energy({model.width, model.offset}, arrivals, unused);
}

ON_EVERY_DEVICE(DrnEnergies);

TEST_P(DrnEnergies, MatchTheDefinitionSummedAndIntegrated) {
  Random random(2);
  for (int round = 0; round < 12; ++round) {
    const Data data = clouds(random, round == 0 ? 70 : 3, pick(random, 1, 9), pick(random, 2, 3));
    const Model model = randomModel(random, data);
    const std::vector<double> delays(model.delays.begin(), model.delays.end());
    const u64 neurons = model.classes.size() * model.neurons;
    for (const Readout readout : {Readout::kSummed, Readout::kIntegrated}) {
      const std::vector<double> found = energies(model, data, readout, {{GetParam()}});
      ASSERT_EQ(found.size(), data.rows() * neurons);
      for (u64 i = 0; i < found.size(); ++i) {
        const double defined = definedEnergy(model, delays, data, i / neurons, i % neurons, readout);
        ASSERT_NEAR(found[i], defined, 1e-5 * (energyUnit(model) + defined)) << "in round " << round;
      }
    }
  }
}

TEST(DrnResponses, SquaredAndSummedOverTicksAreTheEnergies) {
  Random random(3);
  const Data data = clouds(random, 1, 3, 2);
  const Model model = randomModel(random, data);
  std::vector<double> ticks(160);
  std::iota(ticks.begin(), ticks.end(), -60);
  const std::vector<double> all = responses(model, data.values, ticks);
  const double* response = all.data();
  for (const double energy : energies(model, data)) {
    EXPECT_NEAR(std::inner_product(response, response + ticks.size(), response, 0.0), energy, 1e-4 * energy);
    response += ticks.size();
  }
}

// One step of training on exactly one batch, at a rate of 0. Adam's first moment is then a tenth of its gradient.
class DrnStep : public testing::Test {
 protected:
  void step(Method method, Precision precision) {
    const Settings given{.method = method, .neurons = 2, .links = 2, .sharpness = kSharpness, .steps = 1, .rate = 0};
    const FullSettings settings = candidatesFor(given, data_, 32)[0];
    PackedFit packed(data_, {settings, &subset_, 0});
    packed.allocate();
    fit_ = packed.view();
    const Spectrum spectrum = spectrumFor({1, 1}, 18, 6, precision);
    fit_.model.frequencies = spectrum.frequencies.data();
    fit_.model.frequencyCount = spectrum.frequencies.size();
    fit_.model.tick = static_cast<float>(1 / spectrum.period);
    fit_.model.spread = static_cast<float>(6 / spectrum.period);
    kernels::drn::Watch watch;
    referenceBackend(kernels::drn::Samples{data_.values.data(), data_.labels.data(), 32, 2})
        ->train({&fit_, 1}, 1, watch);
    for (u32 i = 0; i < fit_.model.shape.delays(); ++i) gradient_.push_back(10.0 * fit_.mean[kernelIndex(i)]);
    model_ = packed.takeModel();
  }

  u32 kernelIndex(u32 index) const { return index % 2 * fit_.model.shape.bundles() + index / 2; }

  // The mean loss when `change(index)` is added to each delay.
  double loss(const std::function<double(u32)>& change) const {
    std::vector<double> delays(model_.delays.size());
    for (u32 i = 0; i < delays.size(); ++i) delays[i] = model_.delays[i] + change(i);
    double sum = 0;
    for (u64 row = 0; row < data_.rows(); ++row) {
      std::array<double, 2> odds{};
      for (u64 n = 0; n < 4; ++n) {
        odds[n / 2] += std::exp(kSharpness * definedEnergy(model_, delays, data_, row, n, Readout::kIntegrated) /
                                energyUnit(model_));
      }
      sum -= std::log(odds[data_.labels[row]] / (odds[0] + odds[1]));
    }
    return sum / 32;
  }

  void expectFiniteDifferences(double tolerance) const {
    const double largest = std::ranges::max(gradient_);
    ASSERT_GT(largest, 0.01);
    for (u32 moved = 0; moved < gradient_.size(); ++moved) {
      const auto by = [&](double change) { return loss([&](u32 i) { return i == moved ? change : 0; }); };
      EXPECT_NEAR(gradient_[moved], (by(1e-5) - by(-1e-5)) / 2e-5, tolerance * largest);
    }
  }

  static constexpr double kSharpness = 1;
  Random random_{4};
  Data data_ = clouds(random_, 32, 2, 2);
  Subset subset_{data_, allRows(data_)};
  kernels::drn::Fit fit_;
  Model model_;
  std::vector<double> gradient_;
};

TEST_F(DrnStep, TheGradientMatchesFiniteDifferencesOfTheLoss) {
  step(Method::kGradient, Precision::kIntegrated);
  expectFiniteDifferences(1e-5);
}

TEST_F(DrnStep, TheFewFrequenciesOfTrainingChangeTheGradientLittle) {
  step(Method::kGradient, Precision::kTraining);
  expectFiniteDifferences(0.02);
}

TEST_F(DrnStep, EvolutionUsesTheTrueLossesOfItsMutants) {
  using namespace kernels::drn;
  step(Method::kEvolve, Precision::kIntegrated);
  const StepConstants constants = constantsOf(fit_.recipe, 0);
  std::vector<double> estimate(gradient_.size());
  for (u32 neuron = 0; neuron < 4; ++neuron) {
    for (u32 pair = 0; pair < kMutantPairs; ++pair) {
      const auto move = [&](u32 i) {
        return i / 6 == neuron ? kMutation * mutationSign(mutationBits(constants, kernelIndex(i)), pair) : 0;
      };
      const double difference = loss(move) - loss([&](u32 i) { return -move(i); });
      for (u32 i = 0; i < estimate.size(); ++i) {
        estimate[i] += difference * move(i) / (2 * kMutation * kMutation * kMutantPairs);
      }
    }
  }
  ASSERT_GT(std::ranges::max(estimate), 0.01);
  EXPECT_THAT(gradient_, testing::Pointwise(testing::DoubleNear(1e-4 * std::ranges::max(estimate)), estimate));
}

}  // namespace
}  // namespace ranvier::drn::test
