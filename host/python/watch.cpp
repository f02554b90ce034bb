#include "python/watch.hpp"

#include <nanobind/stl/string.h>

#include "ranvier/error.hpp"

namespace ranvier::python {

void Watch::during(const std::function<void()>& work) {
  try {
    unlocked(work);
  } catch (const Error&) {
    if (!raised_) throw;  // otherwise it only says that the work was ended
  }
  if (raised_) std::rethrow_exception(raised_);
}

bool Watch::proceed(double share, const std::string& detail) {
  if (raised_ || Clock::now() < next_) return !raised_;
  const nb::gil_scoped_acquire lock;
  try {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (!progress_.is_none()) progress_(share, detail);
  } catch (const nb::python_error&) {
    raised_ = std::current_exception();
  }
  next_ = Clock::now() + kInterval;
  return !raised_;
}

}  // namespace ranvier::python
