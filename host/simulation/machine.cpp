#include "simulation/machine.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>

namespace ranvier {
namespace {

// The number after `label`, or the first word if there is no label.
std::optional<std::uint64_t> numberIn(const std::filesystem::path& file, std::string_view label = {}) {
  std::ifstream in(file);
  std::string word;
  while (word != label && in >> word) {
  }
  std::uint64_t number = 0;
  return in >> number ? std::optional(number) : std::nullopt;
}

// The tightest limit on the way from the process's control group to the root, in either version of that interface.
std::uint64_t controlGroupLimit() {
  std::uint64_t limit = UINT64_MAX;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::filesystem::path root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (std::filesystem::path group = line.substr(line.find('/') + 1);; group = group.parent_path()) {
      limit =
          std::min(limit, numberIn(root / group / (unified ? "memory.max" : "memory.limit_in_bytes")).value_or(limit));
      if (!group.has_relative_path()) break;
    }
  }
  return limit;
}

}  // namespace

std::uint64_t availableHostBytes() {
  const auto installed = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return std::min(numberIn("/proc/meminfo", "MemAvailable:").value_or(installed / 1024) * 1024, controlGroupLimit());
}

std::uint64_t peakProcessBytes() { return numberIn("/proc/self/status", "VmHWM:").value_or(0) * 1024; }

std::string formatBytes(double bytes) {
  if (bytes < 999.5e6) return fmt::format("{:.3g} MB", bytes / 1e6);
  return bytes < 100e9 ? fmt::format("{:.3g} GB", bytes / 1e9) : fmt::format("{:.0f} GB", bytes / 1e9);
}

}  // namespace ranvier
