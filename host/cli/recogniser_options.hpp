// What the commands for recognisers have in common.
#pragma once

#include "cli/commands.hpp"
#include "ranvier/recogniser_files.hpp"

namespace ranvier::cli {

// Those that are given replace the defaults, or a file's values.
struct ConditionOptions {
  std::optional<std::string> alphabet;
  std::optional<double> noise;
  std::optional<double> signal;
  std::vector<double> silence;

  void addTo(CLI::App& command);
  void addAlphabetTo(CLI::App& command);
  void applyTo(Conditions& conditions) const;
};

void addEvolveCommand(CLI::App& app);

}  // namespace ranvier::cli
