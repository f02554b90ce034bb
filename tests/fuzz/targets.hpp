// One function for each family of readers. Given any bytes, it must return: an Error is a proper answer, and is caught.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/scratch.hpp"

namespace ranvier::test {

struct FuzzTarget {
  std::string_view name;
  // Returns whether the input was accepted.
  bool (*read)(const Scratch& scratch, std::string_view input);
  // Inputs that are accepted, to start from.
  std::vector<std::string> (*seeds)(const Scratch& stored);
};

std::span<const FuzzTarget> fuzzTargets();

}  // namespace ranvier::test
