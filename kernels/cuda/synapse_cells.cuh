// Hardwired connections in device memory.
//
// Each segment has a cell of one sector at an address that follows from its number. The cell holds the segment's length
// and its first words, so the read that finds a segment is not wasted, and is the only one for a short segment. Further
// words lie in whole sectors elsewhere. What is left over is zero, which adds nothing.
#pragma once

#include <type_traits>

#include "common/synapse_layout.hpp"

namespace ranvier::kernels::gpu {

inline constexpr u32 kSectorBytes = 32;

struct alignas(8) CellHeader {
  u32 length;
  u32 overflow;  // the sector in which the further words begin
};

// What one thread reads at once. The first of a cell is its header.
template <class Word>
using CellUnit = std::conditional_t<sizeof(Word) <= sizeof(u64), u64, Word>;

struct CellView : SynapseRules {
  std::byte* cells = nullptr;
  std::byte* overflow = nullptr;

  RANVIER_HD static u32 wordsInCell(u32 wordBytes) { return (kSectorBytes - sizeof(CellHeader)) / wordBytes; }

  // In units of the given size.
  RANVIER_HD static u32 overflowLength(u32 length, u32 wordBytes, u32 unitBytes) {
    const u32 inCell = wordsInCell(wordBytes);
    return length > inCell ? divideRoundingUp(length - inCell, unitBytes / wordBytes) : 0;
  }

  template <class T>
  __device__ T* cellAs(u64 segment) const {
    return reinterpret_cast<T*>(cells + segment * kSectorBytes);
  }

  template <class T>
  __device__ T* overflowAs(u32 sector) const {
    return reinterpret_cast<T*>(overflow + u64{sector} * kSectorBytes);
  }

  __device__ CellHeader& headerOf(u64 segment) const { return *cellAs<CellHeader>(segment); }

  template <class Word>
  __device__ Word& wordAt(u64 segment, u32 index) const {
    const u32 inCell = wordsInCell(sizeof(Word));
    return index < inCell ? (cellAs<Word>(segment + 1) - inCell)[index]
                          : overflowAs<Word>(headerOf(segment).overflow)[index - inCell];
  }

  template <class Visitor>
  __device__ void forEachWord(u64 segment, const Visitor& visit) const {
    withSynapseWord(wordBytes, [&]<class Word>(Word) {
      for (u32 i = 0; i < headerOf(segment).length; ++i) visit(wordAt<Word>(segment, i));
    });
  }
};

}  // namespace ranvier::kernels::gpu
