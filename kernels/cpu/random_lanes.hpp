// Many random numbers at once.
#pragma once

#include "cpu/instruction_set.hpp"
#include "model/random.hpp"

namespace ranvier::kernels::cpu {

inline constexpr u32 kLanesAtOnce = 16;
inline constexpr u32 kWordsAtOnce = 4 * kLanesAtOnce;
inline constexpr u32 kMostNormalsAtOnce = 8 * kWordsAtOnce;

enum class Counting : u8 { kUnits, kPositions };

// Draws `groups` of kLanesAtOnce blocks, whose units or positions count up from those given, which must not carry past
// 32 bits. A group has first every block's word a, then every word b, and so on.
void drawBlocks(InstructionSet instructions, const RandomKey& key, u32 unit, u64 position, Counting counting,
                u32 groups, u32* words);

// The same, but one block after the other, and at most kMostNormalsAtOnce words.
void drawWords(InstructionSet instructions, const RandomKey& key, u32 unit, u64 position, Counting counting, u32 groups,
               u32* words);

// Where drawBlocks puts a word of a block.
inline u64 placeOfWord(u64 block, u64 word) {
  return block / kLanesAtOnce * kWordsAtOnce + word * kLanesAtOnce + block % kLanesAtOnce;
}

// The normal draw that each word stands for. `count` is a multiple of kWordsAtOnce, and at most kMostNormalsAtOnce.
void toNormals(InstructionSet instructions, const u32* words, u32 count, double* normals);

}  // namespace ranvier::kernels::cpu
