// The whole `ranvier` command, which the Python package runs too.
#pragma once

namespace ranvier::cli {

// Returns the exit status.
int runCommandLine(int argc, const char* const* argv);

}  // namespace ranvier::cli
