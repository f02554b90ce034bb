// The vocabulary that host and device code share.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define RANVIER_HD __host__ __device__
#else
#define RANVIER_HD
#endif

namespace ranvier::kernels {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

using Step = i64;

// The indices from `begin` up to, but without, `end`.
struct Range {
  u32 begin = 0;
  u32 end = 0;

  RANVIER_HD u32 size() const { return end - begin; }
  RANVIER_HD bool empty() const { return begin == end; }
  RANVIER_HD bool contains(u32 index) const { return index - begin < end - begin; }
  RANVIER_HD Range overlap(Range other) const {
    const u32 first = begin > other.begin ? begin : other.begin;
    const u32 last = end < other.end ? end : other.end;
    return {first, last > first ? last : first};
  }

  bool operator==(const Range&) const = default;
};

template <class T>
RANVIER_HD constexpr T divideRoundingUp(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

// Divides multiples of a positive number by it, with a shift and a multiplication modulo 2^64.
class ExactDivisor {
 public:
  ExactDivisor() = default;
  RANVIER_HD explicit ExactDivisor(i64 divisor) {
    for (; divisor % 2 == 0; divisor /= 2) ++shift_;
    const auto odd = static_cast<u64>(divisor);
    while (odd * inverse_ != 1) inverse_ *= 2 - odd * inverse_;  // Newton's method
  }

  RANVIER_HD i64 divide(i64 multiple) const {
    return static_cast<i64>(static_cast<u64>(multiple >> shift_) * inverse_);
  }

 private:
  u64 inverse_ = 1;
  u32 shift_ = 0;
};

// How many of the indices 0 to count - 1 satisfy `holds`, which must be true for a prefix of them.
template <class Index, class Predicate>
RANVIER_HD Index countLeading(Index count, Predicate holds) {
  Index low = 0;
  while (low < count) {
    const Index middle = low + (count - low) / 2;
    if (holds(middle)) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

}  // namespace ranvier::kernels
