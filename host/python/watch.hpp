// Runs long work without the interpreter's lock, and takes that now and then for Ctrl-C and to show progress.
#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <string>

#include "python/bindings.hpp"

namespace ranvier::python {

class Watch {
 public:
  static constexpr std::chrono::milliseconds kInterval{100};

  // `progress` is None, or is called with the share that is done and a few words.
  explicit Watch(nb::handle progress) : progress_(progress) {}

  // If Python raised an exception meanwhile, this throws it once the work has ended.
  void during(const std::function<void()>& work);

  // For the work to call often, on the thread of `during`. False asks it to end.
  bool proceed(double share, const std::string& detail = "");

 private:
  using Clock = std::chrono::steady_clock;

  nb::handle progress_;
  Clock::time_point next_ = Clock::now() + kInterval;
  std::exception_ptr raised_;
};

// For work that cannot be stopped.
template <class Work>
auto unlocked(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

}  // namespace ranvier::python
