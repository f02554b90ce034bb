// Floats in SIMD registers, with the few operations that the formulas in model/drn use.
#pragma once

#include "cpu/instruction_set.hpp"
#include "model/drn/phasor.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace ranvier::kernels::drn {

// An instruction set's register, how many sums a loop may keep in them, and what plain C++ cannot say. These take
// references, since a register is passed by value in another way where the set is not enabled.
struct Baseline {
  using Register = float __attribute__((vector_size(16)));
  static constexpr u32 kSums = 8;

  static void fill(float all, Register& to) { to = all - Register{}; }

  template <bool kSubtract>
  static void fuse(const Register& a, const Register& b, Register& c) {
    for (u32 lane = 0; lane < sizeof c / sizeof(float); ++lane) {
      c[lane] = std::fma(kSubtract ? -a[lane] : a[lane], b[lane], c[lane]);
    }
  }
};

#ifdef __x86_64__

struct Avx2 {
  using Register = float __attribute__((vector_size(32)));
  static constexpr u32 kSums = 8;

  [[gnu::target("avx2,fma")]] static void fill(float all, Register& to) { to = _mm256_set1_ps(all); }

  template <bool kSubtract>
  [[gnu::target("avx2,fma")]] static void fuse(const Register& a, const Register& b, Register& c) {
    c = kSubtract ? _mm256_fnmadd_ps(a, b, c) : _mm256_fmadd_ps(a, b, c);
  }
};

struct Avx512 {
  using Register = float __attribute__((vector_size(64)));
  static constexpr u32 kSums = 16;

  [[gnu::target("avx512f")]] static void fill(float all, Register& to) { to = _mm512_set1_ps(all); }

  template <bool kSubtract>
  [[gnu::target("avx512f")]] static void fuse(const Register& a, const Register& b, Register& c) {
    c = kSubtract ? _mm512_fnmadd_ps(a, b, c) : _mm512_fmadd_ps(a, b, c);
  }
};

#endif

// Calls `work(set)` with one of the above, inlined into code for that set.
template <class Work>
void runInLanes([[maybe_unused]] cpu::InstructionSet instructions, const Work& work) {
#ifdef __x86_64__
  if (instructions == cpu::InstructionSet::kAvx512) return cpu::runAvx512([&] { work(Avx512()); });
  if (instructions == cpu::InstructionSet::kAvx2) return cpu::runAvx2([&] { work(Avx2()); });
#endif
  cpu::runBaseline([&] { work(Baseline()); });
}

template <class Set, u32 kRegisters = 1>
class Lanes {
  using Register = typename Set::Register;
  static constexpr u32 kWidth = sizeof(Register) / sizeof(float);

  struct [[gnu::packed, gnu::may_alias]] Unaligned {
    Register value;
  };

 public:
  static constexpr u32 kCount = kRegisters * kWidth;

  Lanes() = default;
  explicit Lanes(float all) {
    for (Register& part : parts_) Set::fill(all, part);
  }

  static Lanes load(const float* from) {
    Lanes lanes;
    for (u64 r = 0; r < kRegisters; ++r) lanes.parts_[r] = reinterpret_cast<const Unaligned*>(from)[r].value;
    return lanes;
  }

  void store(float* to) const {
    for (u64 r = 0; r < kRegisters; ++r) reinterpret_cast<Unaligned*>(to)[r].value = parts_[r];
  }

  friend Lanes operator+(const Lanes& a, const Lanes& b) {
    return each(a, [&](Register& part, u32 r) { part += b.parts_[r]; });
  }
  friend Lanes operator-(const Lanes& a, const Lanes& b) {
    return each(a, [&](Register& part, u32 r) { part -= b.parts_[r]; });
  }
  friend Lanes operator*(const Lanes& a, const Lanes& b) {
    return each(a, [&](Register& part, u32 r) { part *= b.parts_[r]; });
  }
  friend Lanes fusedAdd(const Lanes& a, const Lanes& b, const Lanes& c) {
    return each(c, [&](Register& part, u32 r) { Set::template fuse<false>(a.parts_[r], b.parts_[r], part); });
  }
  friend Lanes fusedSubtract(const Lanes& a, const Lanes& b, const Lanes& c) {
    return each(c, [&](Register& part, u32 r) { Set::template fuse<true>(a.parts_[r], b.parts_[r], part); });
  }

 private:
  template <class Change>
  static Lanes each(const Lanes& from, const Change& change) {
    Lanes result;
    for (u32 r = 0; r < kRegisters; ++r) {
      Register part = from.parts_[r];
      change(part, r);
      result.parts_[r] = part;
    }
    return result;
  }

  std::array<Register, kRegisters> parts_;
};

// Complex numbers, with the real and the imaginary parts in an array each.
struct Planes {
  float* re = nullptr;
  float* im = nullptr;

  Planes operator+(u64 offset) const { return {re + offset, im + offset}; }
  Complex<float> operator[](u64 index) const { return {re[index], im[index]}; }

  template <class Real>
  Complex<Real> load(u64 index) const {
    return {Real::load(re + index), Real::load(im + index)};
  }

  template <class Real>
  Complex<Real> broadcast(u64 index) const {
    return {Real(re[index]), Real(im[index])};
  }

  template <class Real>
  void store(u64 index, const Complex<Real>& value) const {
    value.re.store(re + index);
    value.im.store(im + index);
  }
};

// The heart of every product of matrices here: kSums sums of `left(sum, term)` times `right(sum, term)`.
template <class Real, u32 kSums, class Left, class Right>
std::array<Complex<Real>, kSums> sumProducts(u32 terms, const Left& left, const Right& right) {
  std::array<Complex<Real>, kSums> sums;
  for (Complex<Real>& sum : sums) sum = {Real(0), Real(0)};
  for (u64 term = 0; term < terms; ++term) {
#pragma GCC unroll 16
    for (u64 s = 0; s < kSums; ++s) sums[s] = timesPlus(left(s, term), right(s, term), sums[s]);
  }
  return sums;
}

}  // namespace ranvier::kernels::drn
