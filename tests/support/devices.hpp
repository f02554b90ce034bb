// Runs one test on the reference, the CPU and the GPU. Every test that needs a GPU has "Gpu" in its name.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cuda/gpu.hpp"
#include "ranvier/simulation.hpp"

#define SKIP_WITHOUT_GPU()                                                    \
  if (const auto status = ::ranvier::kernels::gpu::probe(); !status.usable) { \
    GTEST_SKIP() << "there is no GPU: " << status.description;                \
  }

#define ON_EVERY_DEVICE(Suite)                                                                         \
  using Suite = ::ranvier::test::DeviceTest; /* NOLINT(bugprone-macro-parentheses): a name */          \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values(Device::kReference, Device::kCpu, Device::kGpu), \
                           ::ranvier::test::deviceName)

namespace ranvier::test {

inline std::string deviceName(const testing::TestParamInfo<Device>& info) {
  return info.param == Device::kGpu ? "Gpu" : info.param == Device::kCpu ? "Cpu" : "Reference";
}

class DeviceTest : public testing::TestWithParam<Device> {
 protected:
  void SetUp() override {
    if (GetParam() == Device::kGpu) SKIP_WITHOUT_GPU();
  }

  static Simulation start(const Network& network, std::uint64_t memoryLimit = 0) {
    return Simulation(network, {.device = GetParam(), .memoryLimit = memoryLimit});
  }

  static std::vector<Spike> spikesOf(const Network& network, double duration) {
    Simulation simulation = start(network);
    simulation.run(duration);
    return simulation.takeSpikes();
  }

  // An interpreter that stands in for a GPU is far too slow for the longest runs.
  static bool onInterpreter() {
    return GetParam() == Device::kGpu && kernels::gpu::probe().description == "cuda-on-cpu";
  }
};

}  // namespace ranvier::test
