// The subcommands of `ranvier`. Each declares its options, and does its work in its callback.
#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>

#include "base/options.hpp"
#include "ranvier/files.hpp"

namespace ranvier::cli {

// The options that every subcommand takes.
struct CommonOptions {
  SimulationOptions simulation;
  OutputOptions output;
  std::optional<std::uint64_t> seed;
  CheckpointOptions checkpoint;
};

// Whether the ranks of `mpirun` share a command's work. If not, the first does it alone.
enum class OnRanks : std::uint8_t { kFirstAlone, kShared };

void addCommonOptions(CLI::App& command, CommonOptions& options, OnRanks onRanks = OnRanks::kFirstAlone);

// `unit` is that of the time between checkpoints.
void addCheckpointOptions(CLI::App& command, CommonOptions& options, const std::string& unit);

// Does `work` on all ranks that were launched, so that an error on one ends all. Only the first prints results.
void runOnRanks(const std::function<void()>& work);

// Whether this process is the one to print errors.
bool speaksForRanks();

// For a job that was interrupted.
std::string howToResume(const std::filesystem::path& folder);

void addDurationOption(CLI::App& command, std::optional<double>& duration);

template <class Number>
CLI::Validator numberFrom(Number least, Number most, const std::string& wanted) {
  const auto check = [=](const std::string& text) {
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    const bool valid = error == std::errc() && end == text.data() + text.size() && value >= least && value <= most;
    return valid ? std::string() : fmt::format("must be {}, but is \"{}\"", wanted, text);
  };
  return {check, ""};
}

template <class Enum>
void addChoice(CLI::App& command, const std::string& flag, Enum& target, ChoiceNames names, const std::string& help) {
  const auto choose = [&target, flag, names](const std::string& name) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
      throw CLI::ValidationError(flag, fmt::format("must be one of {}, but is \"{}\"", fmt::join(names, ", "), name));
    }
    target = static_cast<Enum>(found - names.begin());
  };
  command.add_option_function<std::string>(flag, choose, help)->type_name(fmt::to_string(fmt::join(names, "|")));
}

CLI::Validator countUpTo(std::uint32_t most);
CLI::Validator positiveNumber();

void applyOverrides(Network& network, const CommonOptions& options, std::optional<double> duration);

void addRunCommand(CLI::App& app);
void addBenchCommand(CLI::App& app);
void addImportCommand(CLI::App& app);
void addRecogniserCommands(CLI::App& app);
void addDrnCommands(CLI::App& app);

}  // namespace ranvier::cli
