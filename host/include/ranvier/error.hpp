#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace ranvier {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A wrong model, table, option or argument. The message begins with the file and line, if there are any.
class InputError : public Error {
 public:
  using Error::Error;
  InputError(const std::string& file, std::uint64_t line, const std::string& problem)
      : Error((line > 0 ? file + ':' + std::to_string(line) : file) + ": " + problem) {}
};

// A valid network that cannot be built or run any further.
class SimulationError : public Error {
 public:
  using Error::Error;
};

// The network, or what it has learnt, does not fit in the memory limit.
class MemoryError : public SimulationError {
 public:
  using SimulationError::SimulationError;
};

// A neuron's state became NaN.
class StateError : public SimulationError {
 public:
  using SimulationError::SimulationError;
};

}  // namespace ranvier
