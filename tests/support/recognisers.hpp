// Recognisers and expressions for tests.
#pragma once

#include <random>

#include "ranvier/recogniser.hpp"

namespace ranvier::test {

// A pruned champion of `ranvier evolve --pattern ABC`.
Recogniser championOfAbc();

// Over A, B and C. It never matches the empty word.
std::string randomExpression(std::mt19937& random);

std::string randomLetters(std::mt19937& random, std::size_t count, const std::string& alphabet = "ABC");

// By the C library's regular expressions.
bool endsInMatch(const std::string& text, const std::string& expression);

}  // namespace ranvier::test
