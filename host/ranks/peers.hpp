// What the ranks of a job do together. All of them must make each call. For a process that is alone, none costs
// anything.
#pragma once

#include <algorithm>
#include <numeric>
#include <optional>

#include "base/archive.hpp"
#include "ranvier/ranks.hpp"

namespace ranvier {

class Peers {
 public:
  Peers() = default;
  Peers(const std::shared_ptr<Ranks>& ranks) : ranks_(ranks && ranks->seat().count > 1 ? ranks.get() : nullptr) {}

  std::uint32_t rank() const { return ranks_ == nullptr ? 0 : ranks_->seat().rank; }
  std::uint32_t count() const { return ranks_ == nullptr ? 1 : ranks_->seat().count; }
  bool isFirst() const { return rank() == 0; }

  template <class Work>
  void together(Work work) const {
    ranks_ == nullptr ? work() : ranks_->together(std::ref(work));
  }

  template <class Make>
  auto makeTogether(Make make) const {
    if constexpr (std::is_void_v<decltype(make())>) {
      together(make);
    } else {
      if (ranks_ == nullptr) return make();
      std::optional<decltype(make())> made;
      ranks_->together([&] { made.emplace(make()); });
      return std::move(*made);  // NOLINT(bugprone-unchecked-optional-access): or it would have thrown
    }
  }

  // Every rank's items in turn.
  template <class T>
  std::vector<T> joined(std::span<const T> own) const {
    static_assert(std::is_trivially_copyable_v<T>);
    if (ranks_ == nullptr) return {own.begin(), own.end()};
    std::vector<T> all;
    for (const Record part : ranks_->exchange(std::as_bytes(own))) {
      const std::size_t before = all.size();
      all.resize(before + part.size() / sizeof(T));
      std::ranges::copy(part, reinterpret_cast<std::byte*>(all.data() + before));
    }
    return all;
  }

  template <class T>
  std::vector<T> fromEach(const T& own) const {
    return joined(std::span(&own, 1));
  }

  std::uint64_t sum(std::uint64_t own) const {
    const std::vector<std::uint64_t> all = fromEach(own);
    return std::accumulate(all.begin(), all.end(), std::uint64_t{0});
  }

  template <class T>
  T least(T own) const {
    return ranks_ == nullptr ? own : std::ranges::min(fromEach(own));
  }

  bool any(bool own) const { return least(own ? 0 : 1) == 0; }

  // The owner calls `produce`, and all ranks `consume` each record as it comes.
  void relay(std::uint32_t owner, const std::function<void(const RecordSink&)>& produce,
             const RecordSink& consume) const;

 private:
  Ranks* ranks_ = nullptr;
};

// For a part of a job that one rank does by itself, with its usual share of the machine.
std::shared_ptr<Ranks> aloneOnSameSeat(const std::shared_ptr<Ranks>& ranks);

}  // namespace ranvier
