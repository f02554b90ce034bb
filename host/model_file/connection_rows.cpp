#include "model_file/connection_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <numeric>

#include "base/output_file.hpp"
#include "network/large_arrays.hpp"
#include "network/packed_rows.hpp"

namespace ranvier {
namespace {

using kernels::u32;
using kernels::u64;

static_assert(std::endian::native == std::endian::little);

constexpr u32 kVersion = 1;
constexpr std::array<char, 12> kMagic{'\x89', 'r', 'a', 'n', 'v', 'i', 'e', 'r', 'r', 'o', 'w', 's'};

struct Header {
  std::array<char, 12> magic = kMagic;
  u32 version = kVersion;
  u32 sources = 0;
  u32 targets = 0;
  u64 fingerprint = 0;
  u64 connections = 0;
  u32 weights = 0;
  u32 delays = 0;
  u64 checksum = 0;  // of the arrays
};

// In the order of the file.
void forEachArray(auto& rows, const Header& header, auto visit) {
  visit(rows.starts, u64{header.sources} + 1);
  visit(rows.weight, header.weights);
  visit(rows.delay, header.delays);
  visit(rows.post, header.connections);
  visit(rows.kind, header.connections);
}

// Fletcher's two sums over 32-bit words, which keep pace with memory.
class Checksum {
 public:
  void add(std::span<const std::byte> bytes) {
    for (std::size_t offset = 0; offset < bytes.size(); offset += sizeof(u32)) {
      u32 word = 0;
      std::memcpy(&word, bytes.data() + offset, sizeof word);
      sum_ += word;
      sumOfSums_ += sum_;
    }
  }

  u64 value() const { return sum_ ^ std::rotl(sumOfSums_, 32); }

 private:
  u64 sum_ = 0;
  u64 sumOfSums_ = 0;
};

}  // namespace

u32 RowsBuilder::kindOf(double weight, double delay) {
  constexpr int kHashBits = 16;
  if (recentKinds_.empty()) recentKinds_.assign(1U << kHashBits, UINT32_MAX);
  const auto bits = std::bit_cast<u64>(weight) ^ std::rotl(std::bit_cast<u64>(delay), 27);
  const u64 hash = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15 >> (64 - kHashBits);
  for (const u64 slot : {hash, hash ^ 1}) {
    const u32 kind = recentKinds_[slot];
    if (kind != UINT32_MAX && rows_.weight[kind] == weight && (!hasDelays_ || rows_.delay[kind] == delay)) return kind;
  }
  if (rows_.weight.size() == UINT32_MAX - 1) throw InputError("a table has at most 2^32 different weights and delays");
  rows_.weight.push_back(weight);
  if (hasDelays_) rows_.delay.push_back(delay);
  recentKinds_[hash ^ 1] = recentKinds_[hash];
  return recentKinds_[hash] = static_cast<u32>(rows_.weight.size() - 1);
}

void RowsBuilder::add(u32 pre, u32 post, double weight, double delay) {
  constexpr std::size_t kChunk = 3 << 20;  // large enough to go back to the system when it is freed
  if (chunks_.empty() || chunks_.back().size() == kChunk) {
    reserveLarge(chunks_.emplace_back(), chunks_.size() > 1 ? kChunk : 0);
  }
  chunks_.back().push_back({pre, post, kindOf(weight, hasDelays_ ? delay : 0)});
}

ConnectionRows RowsBuilder::finish(u32 sources) && {
  std::vector<u64>& starts = rows_.starts;
  starts.assign(u64{sources} + 1, 0);
  for (const auto& chunk : chunks_) {
    for (const Pending& connection : chunk) ++starts[connection.pre];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (std::vector<u32>* array : {&rows_.post, &rows_.kind}) {
    reserveLarge(*array, starts.back());
    array->resize(starts.back());
  }
  for (; !chunks_.empty(); chunks_.pop_back()) {
    std::for_each(chunks_.back().rbegin(), chunks_.back().rend(), [&](const Pending& connection) {
      const u64 place = --starts[connection.pre];
      rows_.post[place] = connection.post;
      rows_.kind[place] = connection.kind;
    });
  }
  return std::move(rows_);
}

ConnectionTable toTable(const ConnectionRows& rows, u32 sources, u32 targets) {
  checkRows(rows, sources, targets, {rows.origin, "the connections"});
  ConnectionTable table{.post = rows.post, .origin = {rows.origin.file}};
  for (u32 pre = 0; pre + 1 < rows.starts.size(); ++pre) table.pre.resize(rows.starts[pre + 1], pre);
  for (const u32 kind : rows.kind) {
    table.weight.push_back(rows.weight[kind]);
    if (!rows.delay.empty()) table.delay.push_back(rows.delay[kind]);
  }
  return table;
}

// FNV-1a, with a zero byte after each name.
RowsScope RowsScope::of(std::span<const std::string> sources, std::span<const std::string> targets) {
  u64 hash = 0xCBF29CE484222325;
  for (const std::span<const std::string> names : {sources, targets}) {
    for (const std::string& name : names) {
      for (const unsigned char byte : std::string_view(name.c_str(), name.size() + 1)) {
        hash = (hash ^ byte) * 0x100000001B3;
      }
    }
  }
  return {static_cast<u32>(sources.size()), static_cast<u32>(targets.size()), hash};
}

bool isRowsFile(const std::filesystem::path& file) {
  std::error_code absent;
  std::array<char, kMagic.size()> start{};
  return std::filesystem::is_regular_file(file, absent) &&
         std::ifstream(file, std::ios::binary).read(start.data(), start.size()) && start == kMagic;
}

void writeRows(const std::filesystem::path& file, const ConnectionRows& rows, RowsScope scope) {
  Header header{.sources = scope.sources,
                .targets = scope.targets,
                .fingerprint = scope.fingerprint,
                .connections = rows.post.size(),
                .weights = static_cast<u32>(rows.weight.size()),
                .delays = static_cast<u32>(rows.delay.size())};
  Checksum checksum;
  forEachArray(rows, header, [&](const auto& array, u64 /*size*/) { checksum.add(std::as_bytes(std::span(array))); });
  header.checksum = checksum.value();

  OutputFile out(file);
  const auto write = [&](std::span<const std::byte> bytes) {
    out.writeThrough({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  };
  write(std::as_bytes(std::span(&header, 1)));
  forEachArray(rows, header, [&](const auto& array, u64 /*size*/) { write(std::as_bytes(std::span(array))); });
  out.close();
}

ConnectionRows readRows(const std::filesystem::path& file, RowsScope scope) {
  const auto require = [&](bool holds, const std::string& problem) {
    if (!holds) throw InputError(file.string(), 0, problem);
  };
  const std::string damaged = "is damaged or cut short; import the connectome again";
  std::ifstream in(file, std::ios::binary);
  Header header;
  require(in.read(reinterpret_cast<char*>(&header), sizeof header) && header.magic == kMagic, damaged);
  require(header.version == kVersion, fmt::format("has format {}; a newer ranvier may read it", header.version));
  require(header.sources == scope.sources && header.targets == scope.targets && header.fingerprint == scope.fingerprint,
          "was written for other neurons, or for these in another order; restore the table of names, or import again");

  ConnectionRows rows{.origin = {file.string()}};
  long double bytes = sizeof header;
  forEachArray(rows, header,
               [&](const auto& array, u64 size) { bytes += static_cast<long double>(size) * sizeof array[0]; });
  require(bytes == std::filesystem::file_size(file) && (header.delays == 0 || header.delays == header.weights),
          damaged);

  Checksum checksum;
  forEachArray(rows, header, [&]<class T>(std::vector<T>& array, u64 size) {
    reserveLarge(array, size);
    std::array<T, 8192> piece;  // read through the cache, since resizing would first write zeros
    while (array.size() < size) {
      const std::span<T> filled(piece.data(), std::min<u64>(piece.size(), size - array.size()));
      require(in.read(reinterpret_cast<char*>(filled.data()), static_cast<std::streamsize>(filled.size_bytes())).good(),
              damaged);
      checksum.add(std::as_bytes(filled));
      array.insert(array.end(), filled.begin(), filled.end());
    }
  });
  require(checksum.value() == header.checksum, damaged);
  return rows;
}

}  // namespace ranvier
