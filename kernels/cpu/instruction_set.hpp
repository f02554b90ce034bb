// Compiles one piece of plain code for each instruction set, and picks among them at run time.
#pragma once

#include "model/portable.hpp"

namespace ranvier::kernels::cpu {

enum class InstructionSet : u8 { kBaseline, kAvx2, kAvx512 };

// In a loop of look-ups, stops the compiler from building vectors lane by lane, which is slower than plain loads.
inline void keepScalar() { asm(""); }

template <class Work>
[[gnu::flatten, gnu::noinline]] void runBaseline(Work work) {
  work();
}

#ifdef __x86_64__

inline InstructionSet bestInstructionSet() {
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2")) {
    return InstructionSet::kBaseline;
  }
  const bool avx512 =
      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
  return avx512 ? InstructionSet::kAvx512 : InstructionSet::kAvx2;
}

template <class Work>
[[gnu::flatten, gnu::target("avx2,fma,bmi,bmi2")]] void runAvx2(Work work) {
  work();
}

template <class Work>
[[gnu::flatten, gnu::target("avx2,fma,bmi,bmi2,avx512f,avx512vl,avx512bw,avx512dq")]] void runAvx512(Work work) {
  work();
}

// Everything that `work` calls is inlined into it, so mark its rare paths noinline.
template <class Work>
void runWith(InstructionSet instructions, Work work) {
  switch (instructions) {
    case InstructionSet::kAvx512: runAvx512(work); break;
    case InstructionSet::kAvx2: runAvx2(work); break;
    case InstructionSet::kBaseline: runBaseline(work); break;
  }
}

#else

inline InstructionSet bestInstructionSet() { return InstructionSet::kBaseline; }

template <class Work>
void runWith(InstructionSet /*instructions*/, Work work) {
  runBaseline(work);
}

#endif

}  // namespace ranvier::kernels::cpu
