// Large tables of connections: packing them, and the binary file that holds them. docs/model-file.md has its layout.
#pragma once

#include <filesystem>
#include <span>

#include "ranvier/network.hpp"

namespace ranvier {

// Takes connections in any order, and needs 12 bytes for each, and 20 at the end.
class RowsBuilder {
 public:
  explicit RowsBuilder(bool hasDelays) : hasDelays_(hasDelays) {}

  void add(std::uint32_t pre, std::uint32_t post, double weight, double delay = 0);

  // Within a source, connections keep their order.
  ConnectionRows finish(std::uint32_t sources) &&;

 private:
  struct Pending {
    std::uint32_t pre;
    std::uint32_t post;
    std::uint32_t kind;
  };

  std::uint32_t kindOf(double weight, double delay);

  bool hasDelays_;
  std::vector<std::vector<Pending>> chunks_;
  std::vector<std::uint32_t> recentKinds_;  // by hash; a kind that is forgotten is merely listed again
  ConnectionRows rows_;
};

ConnectionTable toTable(const ConnectionRows& rows, std::uint32_t sources, std::uint32_t targets);

// The file names neurons by index, so it remembers what they were called, and refuses to serve other ones.
struct RowsScope {
  std::uint32_t sources = 0;
  std::uint32_t targets = 0;
  std::uint64_t fingerprint = 0;

  // The names of the sources and the targets, in their order.
  static RowsScope of(std::span<const std::string> sources, std::span<const std::string> targets);
};

bool isRowsFile(const std::filesystem::path& file);
void writeRows(const std::filesystem::path& file, const ConnectionRows& rows, RowsScope scope);
ConnectionRows readRows(const std::filesystem::path& file, RowsScope scope);

}  // namespace ranvier
