// Where a command's results go.
#pragma once

#include <filesystem>

namespace ranvier {

struct OutputOptions {
  std::filesystem::path folder{};  // empty: a new one under results/
  bool force = false;              // replace earlier results
  bool discard = false;            // write nothing, as all ranks but the first do
};

}  // namespace ranvier
