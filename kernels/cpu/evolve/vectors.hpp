// The names of model/evolve/lanes.hpp for SIMD vectors. A file that sets an instruction set includes this after doing
// so, and all else before, so that no function that others share is compiled for that set.
#pragma once

namespace ranvier::kernels::evolve {

// Several vectors that take each operation in turn. One alone would leave the processor waiting for its last result.
template <class Set, class Element>
struct Many {
  using Vector [[gnu::vector_size(Set::kBytes)]] = Element;

  Vector parts[Set::kParts];  // NOLINT(modernize-avoid-c-arrays): a template argument would lose the attribute

  Many() = default;
  Many(Element value) {
#pragma GCC unroll 8
    for (Vector& part : parts) part = value - Vector{};
  }

  // Left to itself, GCC copies in halves of a vector, and then stalls on reading the whole.
  Many(const Many& other) { *this = other; }
  Many& operator=(const Many& other) {  // NOLINT(bugprone-unhandled-self-assignment, modernize-use-equals-default)
#pragma GCC unroll 8
    for (u32 i = 0; i < Set::kParts; ++i) parts[i] = other.parts[i];
    return *this;
  }

  static Many from(auto operation, const auto&... operands) {
    Many result;
#pragma GCC unroll 8
    for (u32 i = 0; i < Set::kParts; ++i) result.parts[i] = operation(operands.parts[i]...);
    return result;
  }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are an operator and a type
#define RANVIER_OPERATOR(op, Result)                                               \
  template <class Set, class Element>                                              \
  auto operator op(const Many<Set, Element>& a, const Many<Set, Element>& b) {     \
    return Many<Set, Result>::from([](auto x, auto y) { return x op y; }, a, b);   \
  }                                                                                \
  template <class Set, class Element>                                              \
  auto operator op(const Many<Set, Element>& a, std::type_identity_t<Element> b) { \
    return a op Many<Set, Element>(b);                                             \
  }                                                                                \
  template <class Set, class Element>                                              \
  auto operator op(std::type_identity_t<Element> a, const Many<Set, Element>& b) { \
    return Many<Set, Element>(a) op b;                                             \
  }
// NOLINTEND(bugprone-macro-parentheses)

RANVIER_OPERATOR(+, Element)
RANVIER_OPERATOR(-, Element)
RANVIER_OPERATOR(*, Element)
RANVIER_OPERATOR(/, Element)
RANVIER_OPERATOR(&, Element)
RANVIER_OPERATOR(<<, Element)
RANVIER_OPERATOR(>>, Element)
RANVIER_OPERATOR(<, i32)
RANVIER_OPERATOR(==, i32)
#undef RANVIER_OPERATOR

template <class Set>
void operator+=(Many<Set, float>& a, const std::type_identity_t<Many<Set, float>>& b) {
  a = a + b;
}

template <class Set>
void operator*=(Many<Set, float>& a, float b) {
  a = a * b;
}

template <class Set>
Many<Set, float> operator-(const Many<Set, float>& a) {
  return Many<Set, float>::from([](auto x) { return -x; }, a);
}

template <class Set>
Many<Set, i32> operator!(const Many<Set, i32>& a) {
  return Many<Set, i32>::from([](auto x) { return ~x; }, a);
}

template <class To, class Set, class From>
Many<Set, To> sameBitsAs(const Many<Set, From>& a) {
  return Many<Set, To>::from([](auto x) { return reinterpret_cast<typename Many<Set, To>::Vector>(x); }, a);
}

template <class Set>
Many<Set, u32> asBits(const Many<Set, float>& a) {
  return sameBitsAs<u32>(a);
}

template <class Set>
Many<Set, float> asReal(const Many<Set, u32>& a) {
  return sameBitsAs<float>(a);
}

template <class Set>
Many<Set, float> choose(const Many<Set, i32>& condition, const Many<Set, float>& yes, const Many<Set, float>& no) {
  return Many<Set, float>::from([](auto c, auto x, auto y) { return c ? x : y; }, condition, yes, no);
}

template <class Set, class Element>
Many<Set, Element> smaller(const Many<Set, Element>& a, const Many<Set, Element>& b) {
  return Many<Set, Element>::from([](auto x, auto y) { return x < y ? x : y; }, a, b);
}

template <class Set, class Element>
Many<Set, Element> larger(const Many<Set, Element>& a, const Many<Set, Element>& b) {
  return Many<Set, Element>::from([](auto x, auto y) { return x > y ? x : y; }, a, b);
}

// Positive floats are in the order of their bits, and whole numbers compare sooner.
template <class Set>
Many<Set, float> largerPositive(const Many<Set, float>& a, const Many<Set, float>& b) {
  return sameBitsAs<float>(larger(sameBitsAs<i32>(a), sameBitsAs<i32>(b)));
}

template <class Set>
Many<Set, float> multiplyAdd(const Many<Set, float>& a, const Many<Set, float>& b, const Many<Set, float>& c) {
  return Many<Set, float>::from([](auto x, auto y, auto z) { return Set::multiplyAdd(x, y, z); }, a, b, c);
}

template <class Set>
struct OneVector : Set {
  static constexpr u32 kParts = 1;
};

template <class Set>
struct ManyLanes {
  using Real = Many<Set, float>;
  using Bits = Many<Set, u32>;
  using Part = ManyLanes<std::conditional_t<Set::kParts == 1, Set, OneVector<Set>>>;
  static constexpr u32 kWidth = sizeof(Real) / sizeof(float);

  u32 first;

  Part part(u32 index) const { return {first + index * Part::kWidth}; }

  // A hot loop in a function of its own gets all the registers.
  [[gnu::flatten, gnu::noinline]] static void apart(const auto& work) { work(); }

  static Real join(const auto& partAt) {
    Real whole;
#pragma GCC unroll 8
    for (u32 i = 0; i < Set::kParts; ++i) whole.parts[i] = partAt(i).parts[0];
    return whole;
  }

  static Real load(const float* from) {
    Real value;
#pragma GCC unroll 8
    for (u32 i = 0; i < Set::kParts; ++i) std::memcpy(&value.parts[i], from + i * kWidth / Set::kParts, Set::kBytes);
    return value;
  }

  Real load(const Row& row) const { return load(&row.lanes[first]); }

  void store(Row& row, const Real& value) const {
#pragma GCC unroll 8
    for (u32 i = 0; i < Set::kParts; ++i) {
      *reinterpret_cast<typename Real::Vector*>(&row.lanes[first + i * kWidth / Set::kParts]) = value.parts[i];
    }
  }
};

template <class Lanes>
using AnyDenseCircuit = DenseCircuit<Lanes>;

// The passes, each compiled with all that it calls.
template <class Set>
struct VectorPasses {
  using Lanes = ManyLanes<Set>;

  template <class Circuit>
  [[gnu::flatten, gnu::noinline]] static void play(const Desk& desk, u32 tile) {
    for (u32 first = 0; first < kPack; first += Lanes::kWidth) playTile<Circuit>(Lanes{first}, desk, tile);
  }

  [[gnu::flatten, gnu::noinline]] static void make(const Desk& desk) {
    for (u32 i = 0; i < desk.order.population; i += Lanes::kWidth) makePack(Lanes{i % kPack}, desk, i / kPack);
  }

  [[gnu::flatten, gnu::noinline]] static void finish(const Desk& desk) {
    for (u32 i = 0; i < desk.order.population; i += Lanes::kWidth) costPack(Lanes{i % kPack}, desk, i / kPack);
    conclude(Alone{}, desk);
  }

  // `Dense` takes the networks that have a matrix.
  template <template <class> class Dense = AnyDenseCircuit>
  static void carryOut(const Desk& desk) {
    make(desk);
    const auto playOne = desk.order.wiring.matrix.empty() ? play<SparseCircuit<Lanes>> : play<Dense<Lanes>>;
    cpu::shareOut(desk.order.tiles(), [&](u32 tile) { playOne(desk, tile); });
    if (desk.report != nullptr) finish(desk);
  }
};

}  // namespace ranvier::kernels::evolve
