// Makes the files that tests import, and shows what came of them.
#pragma once

#include "ranvier/import.hpp"
#include "support/scratch.hpp"

namespace ranvier::test {

// `method` is "gzip", "bzip2", "xz" or "zstd".
std::string compressed(const std::string& text, const char* method);

// Members are a name and the contents. `format` is "zip" or "ustar".
std::string archived(const std::vector<std::pair<std::string, std::string>>& members, const char* format = "zip");

// Imports to the folder "out", and returns the rows of edges.csv with spaces between them.
// The preset is the fly's unless another is set, since that needs no trial runs.
std::string importedEdges(const Scratch& scratch, const std::filesystem::path& file, ImportOptions options = {});

}  // namespace ranvier::test
