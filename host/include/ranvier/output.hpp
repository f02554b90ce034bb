// Where a command's results go.
#pragma once

#include <filesystem>

namespace ranvier {

struct OutputOptions {
  std::filesystem::path folder{};  // empty: a new one under results/
  bool force = false;              // replace earlier results
};

}  // namespace ranvier
