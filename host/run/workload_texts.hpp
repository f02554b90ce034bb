// The files of bench/models, which the build puts into the library.
#pragma once

#include <span>
#include <string_view>

namespace ranvier {

struct WorkloadText {
  std::string_view name;
  std::string_view text;
};

std::span<const WorkloadText> workloadTexts();

}  // namespace ranvier
