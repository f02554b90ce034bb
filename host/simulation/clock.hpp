// Turns steps into milliseconds as a person would write them: step 3 at dt 0.1 is 0.3, not 0.30000000000000004.
#pragma once

#include <cmath>

#include "model/portable.hpp"

namespace ranvier {

class Clock {
 public:
  explicit Clock(double dt) : ticks_(dt) {
    for (kernels::i64 power = 1; power <= 1'000'000'000; power *= 10) {
      const auto scale = static_cast<double>(power);
      if (std::rint(dt * scale) / scale != dt) continue;
      ticks_ = std::rint(dt * scale);
      ticksInMs_ = scale;
      break;
    }
  }

  double ms(kernels::Step steps) const { return static_cast<double>(steps) * ticks_ / ticksInMs_; }

 private:
  double ticks_;  // in one step
  double ticksInMs_ = 1;
};

}  // namespace ranvier
