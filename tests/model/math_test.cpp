#include "model/math.hpp"

#include <gtest/gtest.h>

#include <numbers>
#include <random>

#include "model/distribution.hpp"

namespace ranvier::kernels {
namespace {

template <class Own, class Standard>
double worstRelativeError(double low, double high, Own own, Standard standard) {
  std::mt19937_64 random(1);
  double worst = 0;
  for (int i = 0; i < 20000; ++i) {
    const double x = std::uniform_real_distribution(low, high)(random);
    worst = std::max(worst, std::fabs(own(x) / standard(x) - 1));
  }
  return worst;
}

TEST(Math, AgreesWithTheStandardLibrary) {
  const auto log = [](double x) { return std::log(x); };
  EXPECT_LT(worstRelativeError(0, 3, math::log, log), 1e-15);
  EXPECT_LT(worstRelativeError(0, 1e300, math::log, log), 1e-15);
  EXPECT_LT(worstRelativeError(-1, 1, math::log1p, [](double x) { return std::log1p(x); }), 1e-15);
  EXPECT_LT(worstRelativeError(-700, 700, math::exp, [](double x) { return std::exp(x); }), 1e-15);
  EXPECT_LT(worstRelativeError(-2, 2, math::exprel, [](double x) { return std::expm1(x) / x; }), 2e-15);
  EXPECT_EQ(math::exprel(0), 1);
  EXPECT_EQ(math::exp(-1e9), 0);
  for (const double n : {0., 1., 5., 14., 15., 100., 1e6}) {
    EXPECT_NEAR(math::logFactorial(n), std::lgamma(n + 1), 1e-11 + n * 1e-14);
  }
}

TEST(Math, NormalQuantileInvertsTheDistributionFunction) {
  const auto roundTrip = [](double p) { return std::erfc(-math::normalQuantile(p) / std::numbers::sqrt2) / 2; };
  EXPECT_LT(worstRelativeError(0, 1, roundTrip, std::identity()), 1e-7);
  EXPECT_LT(worstRelativeError(0, 1e-8, roundTrip, std::identity()), 1e-7);
  EXPECT_GT(math::normalQuantile(0x1p-33), -kNormalReach);
  EXPECT_LT(math::normalQuantile(1 - 0x1p-33), kNormalReach);
}

TEST(Math, TimesRoundHalfUp) {
  for (int tenths = 0; tenths < 100000; ++tenths) {
    ASSERT_EQ(math::roundToSteps(tenths / 10.0, 0.1), tenths);
    ASSERT_EQ(math::roundToSteps((tenths + 0.5) / 10.0, 0.1), tenths + 1);
  }
}

}  // namespace
}  // namespace ranvier::kernels
