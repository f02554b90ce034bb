// libFuzzer's entry. usage: ranvier_fuzzer --TARGET CORPUS [libFuzzer's options]
#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "fuzz/targets.hpp"

namespace {

using namespace ranvier::test;

const FuzzTarget* target = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const std::string_view wanted = *argc > 2 ? (*argv)[1] : "";
  for (const FuzzTarget& each : fuzzTargets()) {
    if (wanted == fmt::format("--{}", each.name)) target = &each;
  }
  if (target == nullptr) {
    for (const FuzzTarget& each : fuzzTargets()) fmt::print("{}\n", each.name);
    std::exit(0);
  }
  const std::filesystem::path corpus = (*argv)[2];
  if (!std::filesystem::is_directory(corpus)) return 0;
  const Scratch stored;
  stored.copyStoredFiles();
  for (int number = 0; const std::string& seed : target->seeds(stored)) {
    std::ofstream(corpus / fmt::format("seed-{}", number++), std::ios::binary) << seed;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  static const Scratch kScratch;
  target->read(kScratch, {bytes, size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
