#include "ranvier/recogniser.hpp"

#include <fmt/format.h>

#include "model/evolve/draws.hpp"
#include "transducer/passes.hpp"
#include "transducer/problem.hpp"

namespace ranvier {
namespace {

using namespace recognisers;
using namespace kernels::evolve;

constexpr u64 kMostScoredLetters = 100'000'000;

double shareOf(u64 good, u64 bad) {
  return good + bad == 0 ? 1 : static_cast<double>(good) / static_cast<double>(good + bad);
}

}  // namespace

double Score::precision() const { return shareOf(matches - misses, falseAlarms); }
double Score::recall() const { return shareOf(matches - misses, misses); }

Score score(const Recogniser& recogniser, const TestStream& stream, std::uint64_t seed,
            const SimulationOptions& options) {
  if (stream.letters == 0 || stream.letters > kMostScoredLetters) {
    throw InputError(fmt::format("a test stream has from 1 to {} letters, not {}", kMostScoredLetters, stream.letters));
  }
  Conditions conditions = recogniser.conditions;
  conditions.noise = stream.noise;
  const Problem problem(recogniser.pattern, conditions);
  const Request request = problem.check(problem.lower(recogniser), stream, keyFor(seed, KeyUse::kScore));
  const DeviceChoice choice = chooseHost(options);
  kernels::MemoryBudget budget(choice.memoryLimit);
  Job job{0, request.order};
  kernels::cpu::workAsTeam(choice.threads, 1,
                           [&] { makeHostBreeder({1, 0}, budget, passesFor(choice))->carryOut({&job, 1}); });
  return scoreOf(request.order, stream, job.report.tally);
}

}  // namespace ranvier
