// Many random numbers at once.
#pragma once

#include "cpu/instruction_set.hpp"
#include "model/random.hpp"

namespace ranvier::kernels::cpu {

inline constexpr u32 kLanesAtOnce = 16;
inline constexpr u32 kWordsAtOnce = 4 * kLanesAtOnce;
inline constexpr u32 kMostNormalsAtOnce = 8 * kWordsAtOnce;

enum class Counting : u8 { kUnits, kPositions };

// Draws `count` blocks, a multiple of kLanesAtOnce, whose units or positions count up from those given, which must not
// carry past 32 bits. Word w of block i goes to words[w * stride + i].
void drawBlocks(InstructionSet instructions, const RandomKey& key, u32 unit, u64 position, Counting counting, u32 count,
                u32* words, u32 stride);

// The words of kLanesAtOnce such blocks, one block after the other.
void drawWords(InstructionSet instructions, const RandomKey& key, u32 unit, u64 position, Counting counting,
               u32* words);

// The normal draw that each word stands for. `count` is a multiple of kWordsAtOnce, and at most kMostNormalsAtOnce.
void toNormals(InstructionSet instructions, const u32* words, u32 count, double* normals);

}  // namespace ranvier::kernels::cpu
