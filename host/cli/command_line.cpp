#include "cli/command_line.hpp"

#include <cstdio>
#include <exception>

#include "cli/commands.hpp"

namespace ranvier::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;

int complain(const char* problem, int status) {
  std::fflush(stdout);
  if (speaksForRanks()) std::fprintf(stderr, "ranvier: %s\n", problem);
  return status;
}

int parseAndRun(int argc, const char* const* argv) {
  CLI::App app("A simulator for spiking networks in which delays matter", "ranvier");
  app.set_version_flag("--version", "ranvier " + std::string(version()));
  app.require_subcommand(0, 1);
  addRunCommand(app);
  addImportCommand(app);
  addBenchCommand(app);
  addRecogniserCommands(app);
  addDrnCommands(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return complain((error.what() + std::string(" (see --help)")).c_str(), kBadInput);
  }
  return app.get_subcommands().empty() ? complain("a command is needed (see --help)", kBadInput) : 0;
}

}  // namespace

int runCommandLine(int argc, const char* const* argv) {
  try {
    int status = 0;
    runOnRanks([&] { status = parseAndRun(argc, argv); });
    return status;
  } catch (const InputError& error) {
    return complain(error.what(), kBadInput);
  } catch (const std::bad_alloc&) {
    return complain("memory ran out", kFailed);
  } catch (const std::exception& error) {
    return complain(error.what(), kFailed);
  }
}

}  // namespace ranvier::cli
