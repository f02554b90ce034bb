#include "cli/commands.hpp"

namespace ranvier::cli {

void addDrnCommands(CLI::App& /*app*/) {}

}  // namespace ranvier::cli
