#include "cli/command_line.hpp"

int main(int argc, char** argv) { return ranvier::cli::runCommandLine(argc, argv); }
