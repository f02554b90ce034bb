// Shows on a terminal how far a command has come, and notices when the user interrupts it.
#pragma once

#include <chrono>
#include <string>

namespace ranvier::cli {

class Progress {
 public:
  // `activity` is such as "running".
  explicit Progress(std::string activity);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // False once SIGINT or SIGTERM has come. Before the first call, and the second time, a signal acts as usual.
  bool update(double share);
  bool update(const std::string& status);

 private:
  using Clock = std::chrono::steady_clock;

  std::string activity_;
  bool onTerminal_;
  bool catchesSignals_ = false;
  bool shown_ = false;
  Clock::time_point last_ = Clock::now();
};

}  // namespace ranvier::cli
