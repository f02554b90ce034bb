#include "cli/commands.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdio>

#include "ranks/peers.hpp"

namespace ranvier::cli {
namespace {

bool speaks = true;

}  // namespace

CLI::Validator positiveNumber() { return numberFrom(1e-300, 1e300, "a number above zero"); }

CLI::Validator countUpTo(std::uint32_t most) {
  return numberFrom(1U, most, fmt::format("a whole number from 1 to {}", most));
}

void addDurationOption(CLI::App& command, std::optional<double>& duration) {
  command.add_option("--duration", duration, "The time to simulate, instead of the file's")
      ->type_name("MS")
      ->check(positiveNumber());
}

void applyOverrides(Network& network, const CommonOptions& options, std::optional<double> duration) {
  network.seed = options.seed.value_or(network.seed);
  if (!duration) return;
  if (*duration < network.dt / 2) {
    throw InputError(fmt::format("--duration: {} ms rounds to zero steps at dt = {}", *duration, network.dt));
  }
  network.duration = duration;
  network.origin.keyLines.erase("duration");
}

void addCheckpointOptions(CLI::App& command, CommonOptions& options, const std::string& unit) {
  command
      .add_option("--checkpoint-every", options.checkpoint.every,
                  "Keep a checkpoint this often, and at the end (default: when interrupted)")
      ->type_name(unit)
      ->check(positiveNumber());
  command.add_flag("--resume", options.checkpoint.resume, "Go on from the checkpoint in --out, if there is one yet");
}

void runOnRanks(const std::function<void()>& work) {
  const Peers peers(launchedRanks());
  speaks = peers.isFirst();
  if (!speaks && std::freopen("/dev/null", "w", stdout) == nullptr) throw Error("cannot open /dev/null");
  peers.together(work);
}

bool speaksForRanks() { return speaks; }

std::string howToResume(const std::filesystem::path& folder) {
  return fmt::format("To go on, repeat the command with --out {} --resume", folder.string());
}

void addCommonOptions(CLI::App& command, CommonOptions& options, OnRanks onRanks) {
  command.preparse_callback([&options, onRanks](std::size_t /*arguments*/) {
    const std::shared_ptr<Ranks> ranks = launchedRanks();
    if (onRanks == OnRanks::kShared) options.simulation.ranks = ranks;
    if (onRanks == OnRanks::kFirstAlone && ranks && ranks->seat().rank > 0) throw CLI::Success();
  });
  command
      .add_option_function<std::string>(
          "--out", [&](const std::string& folder) { options.output.folder = folder; },
          "The folder for the results (default: a new one under results/)")
      ->type_name("DIR");
  command.add_flag("--force", options.output.force, "Replace earlier results in that folder");
  command
      .add_option_function<std::string>(
          "--seed", [&](const std::string& seed) { options.seed = std::stoull(seed); }, "The seed of all random draws")
      ->type_name("N")
      ->check(numberFrom<std::uint64_t>(0, INT64_MAX, "a whole number from 0 to 2^63 - 1"));
  addChoice(command, "--device", options.simulation.device, kDeviceNames,
            "Where to simulate; the results are the same (default: the faster)");
  command.add_option("--threads", options.simulation.threads, "CPU threads (default: as many as help)")
      ->type_name("N")
      ->check(countUpTo(kMostThreads));
  addChoice(command, "--simd", options.simulation.simd, kSimdNames, "The CPU's instruction set (default: the widest)");
  command
      .add_option_function<double>(
          "--memory-limit", [&](double gigabytes) { options.simulation.memoryLimit = bytesOfGigabytes(gigabytes); },
          "The most memory for the network (default: 80% of what is available)")
      ->type_name("GB")
      ->check(positiveNumber());
}

}  // namespace ranvier::cli
