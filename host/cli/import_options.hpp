// The options that say how to read a connectome, which `import` and `bench` share.
#pragma once

#include "cli/commands.hpp"

namespace ranvier::cli {

// Returns the options that it added.
std::vector<CLI::Option*> addImportOptions(CLI::App& command, ImportOptions& options);
void applyCommonOptions(ImportOptions& options, const CommonOptions& common);

}  // namespace ranvier::cli
