#include "support/recognisers.hpp"

#include <regex.h>

namespace ranvier::test {
namespace {

std::string randomPart(std::mt19937& random, int depth) {
  if (depth == 0) return randomLetters(random, 1);
  std::string part = randomPart(random, depth - 1);
  switch (random() % 4) {
    case 0: return part;
    case 1: return part + randomPart(random, depth - 1);
    case 2: part.append("|").append(randomPart(random, depth - 1)); return '(' + part + ')';
    default: return '(' + part + ')' + "*+?"[random() % 3];
  }
}

}  // namespace

Recogniser championOfAbc() {
  return {.pattern = "ABC",
          .conditions = {.alphabet = "ABC"},
          .neurons = {"n1", "n2", "n3", "out"},
          .output = "out",
          .connections = {{"A", "n1", 147.23},
                          {"A", "n2", -135.05},
                          {"B", "n1", -139.41},
                          {"B", "n2", 7.68},
                          {"C", "n2", 115.37},
                          {"C", "n3", 134.72},
                          {"n1", "n1", 66.26},
                          {"n1", "n2", -100.2},
                          {"n1", "out", -150},
                          {"n2", "n1", 150},
                          {"n2", "n2", 150},
                          {"n2", "out", -91.06},
                          {"n3", "n3", -149.72},
                          {"n3", "out", 120.59}}};
}

std::string randomExpression(std::mt19937& random) {
  while (true) {
    std::string expression = randomPart(random, 3);
    expression += randomPart(random, 2);
    if (!endsInMatch("", expression)) return expression;
  }
}

std::string randomLetters(std::mt19937& random, std::size_t count, const std::string& alphabet) {
  std::string letters(count, ' ');
  for (char& letter : letters) letter = alphabet[random() % alphabet.size()];
  return letters;
}

bool endsInMatch(const std::string& text, const std::string& expression) {
  regex_t compiled;
  regcomp(&compiled, ('(' + expression + ")$").c_str(), REG_EXTENDED | REG_NOSUB);
  const bool found = regexec(&compiled, text.c_str(), 0, nullptr, 0) == 0;
  regfree(&compiled);
  return found;
}

}  // namespace ranvier::test
