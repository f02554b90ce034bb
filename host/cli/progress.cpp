#include "cli/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <utility>

namespace ranvier::cli {
namespace {

volatile std::sig_atomic_t interrupted = 0;

void noteInterrupt(int signal) {
  interrupted = 1;
  // A second Ctrl-C means at once. SIGTERM may well come from both a scheduler and a launcher.
  if (signal == SIGINT) std::signal(signal, SIG_DFL);
}

}  // namespace

Progress::Progress(std::string activity) : activity_(std::move(activity)), onTerminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (shown_) std::fputs("\r\033[K", stderr);
}

bool Progress::update(double share) { return update(fmt::format("{:.1f}%", 100 * share)); }

bool Progress::update(const std::string& status) {
  if (!std::exchange(catchesSignals_, true)) {
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, noteInterrupt);
  }
  const Clock::time_point now = Clock::now();
  if (onTerminal_ && now - last_ > std::chrono::milliseconds(200)) {
    fmt::print(stderr, "\r{}: {}\033[K", activity_, status);
    last_ = now;
    shown_ = true;
  }
  return interrupted == 0;
}

}  // namespace ranvier::cli
