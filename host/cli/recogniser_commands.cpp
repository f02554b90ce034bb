#include "cli/commands.hpp"

namespace ranvier::cli {

void addRecogniserCommands(CLI::App& /*app*/) {}

}  // namespace ranvier::cli
