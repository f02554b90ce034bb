// The rates are those that other simulators give for the same networks, with room for the spread between seeds.
// They are means over all neurons, Poisson sources included.
#include <gtest/gtest.h>

#include "ranvier/bench.hpp"

namespace ranvier {
namespace {

struct Expected {
  std::string workload;
  double duration;
  double lowest;
  double highest;
};

class Workload : public testing::TestWithParam<Expected> {};

INSTANTIATE_TEST_SUITE_P(Standard, Workload,
                         testing::Values(Expected{"cuba", 3000, 5.1, 6.1}, Expected{"coba", 3000, 15, 19.5},
                                         Expected{"brunel", 300, 36, 45}, Expected{"brunel_delays", 300, 36, 45},
                                         Expected{"brunel_sources", 300, 28, 33}, Expected{"brunel_stdp", 300, 36, 45},
                                         Expected{"polychronization", 10000, 3.6, 4.8},
                                         Expected{"microcircuit10", 500, 3.5, 5.3}),
                         [](const auto& info) { return info.param.workload; });

TEST_P(Workload, FiresAtItsKnownRate) {
  Simulation simulation(readWorkload(GetParam().workload), {.device = Device::kCpu});
  simulation.run(GetParam().duration);
  const double rate = Timing{"", "", simulation.time(), simulation.statistics()}.meanRate();
  EXPECT_GT(rate, GetParam().lowest);
  EXPECT_LT(rate, GetParam().highest);
}

TEST(Workloads, AllRunAtAnotherSize) {
  for (const std::string& name : workloadNames()) {
    Network network = readWorkload(name);
    if (name == "brunel_large") continue;  // its in-degree needs more neurons
    resize(network, 2400);
    Simulation simulation(network, {.device = Device::kCpu});
    simulation.step(20);
    EXPECT_NEAR(static_cast<double>(simulation.statistics().neurons), 2400, 4) << name;
  }
}

}  // namespace
}  // namespace ranvier
