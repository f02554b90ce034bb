// An error travels in place of data: a rank that fails joins whichever exchange the others come to next.
#include "ranvier/ranks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/archive.hpp"
#include "ranvier/error.hpp"

namespace ranvier {
namespace {

// Only `together` catches this, so that all ranks leave the same scope.
struct AnotherRankFailed : std::exception {};

struct Fault {
  enum class Kind : std::uint8_t { kOther, kInput, kSimulation, kMemory, kState };

  Kind kind = Kind::kOther;
  std::string message;

  bool operator==(const Fault&) const = default;

  static Fault current() {
    try {
      throw;
    } catch (const InputError& error) {
      return {Kind::kInput, error.what()};
    } catch (const MemoryError& error) {
      return {Kind::kMemory, error.what()};
    } catch (const StateError& error) {
      return {Kind::kState, error.what()};
    } catch (const SimulationError& error) {
      return {Kind::kSimulation, error.what()};
    } catch (const std::bad_alloc&) {
      return {Kind::kMemory, "memory ran out"};
    } catch (const std::exception& error) {
      return {Kind::kOther, error.what()};
    } catch (...) {
      return {Kind::kOther, "an unknown error"};
    }
  }

  [[noreturn]] void raise(std::size_t rank) const {
    const std::string text = rank == 0 ? message : fmt::format("{} (on rank {})", message, rank);
    switch (kind) {
      case Kind::kInput: throw InputError(text);
      case Kind::kSimulation: throw SimulationError(text);
      case Kind::kMemory: throw MemoryError(text);
      case Kind::kState: throw StateError(text);
      default: throw Error(text);
    }
  }
};

bool marksFailure(std::uint64_t header) { return header % 2 == 1; }

}  // namespace

void Ranks::collect(Record own, bool failed) {
  const std::uint64_t header = 2 * own.size() + (failed ? 1 : 0);
  headers_.resize(seat_.count);
  sizes_.assign(seat_.count, sizeof header);
  gather(std::as_bytes(std::span(&header, 1)), sizes_, std::as_writable_bytes(std::span(headers_)));
  std::ranges::transform(headers_, sizes_.begin(), [](std::uint64_t each) { return each / 2; });
  bytes_.resize(std::accumulate(sizes_.begin(), sizes_.end(), std::uint64_t{0}));
  if (!bytes_.empty()) gather(own, sizes_, bytes_);
  parts_.clear();
  for (Record rest = bytes_; const std::uint64_t size : sizes_) {
    parts_.push_back(rest.first(size));
    rest = rest.subspan(size);
  }
}

std::span<const Record> Ranks::exchange(Record own) {
  collect(own, false);
  if (std::ranges::any_of(headers_, marksFailure)) throw AnotherRankFailed();
  return parts_;
}

void Ranks::together(const std::function<void()>& work) {
  const auto firstFault = [&] {
    const auto rank = static_cast<std::size_t>(std::ranges::find_if(headers_, marksFailure) - headers_.begin());
    Fault fault;
    unpack(parts_[rank], fault.kind, fault.message);
    return std::pair(fault, rank);
  };
  exchange({});  // an error from before belongs to an outer scope
  try {
    work();
    exchange({});
  } catch (const AnotherRankFailed&) {
    const auto [fault, rank] = firstFault();
    fault.raise(rank);
  } catch (...) {
    const Fault own = Fault::current();
    collect(pack(own.kind, own.message), true);
    const auto [fault, rank] = firstFault();
    // An error that all have keeps its own type, unless that is one which callers would tell from a MemoryError.
    if (fault == own && own.kind != Fault::Kind::kMemory && std::ranges::all_of(headers_, marksFailure)) throw;
    fault.raise(rank);
  }
}

}  // namespace ranvier
