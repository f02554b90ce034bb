// The subcommands of `ranvier`. Each declares its options, and does its work in its callback.
#pragma once

#include <CLI/CLI.hpp>
#include <cstdint>
#include <optional>
#include <string>

#include "ranvier/files.hpp"

namespace ranvier::cli {

// The options that every subcommand takes.
struct CommonOptions {
  SimulationOptions simulation;
  OutputOptions output;
  std::optional<std::uint64_t> seed;
};

void addCommonOptions(CLI::App& command, CommonOptions& options);
void addDurationOption(CLI::App& command, std::optional<double>& duration);
CLI::Validator countUpTo(std::uint32_t most);

void applyOverrides(Network& network, const CommonOptions& options, std::optional<double> duration);

// Such as 39,702.
std::string withCommas(std::uint64_t number);

void addRunCommand(CLI::App& app);
void addBenchCommand(CLI::App& app);
void addImportCommand(CLI::App& app);

}  // namespace ranvier::cli
