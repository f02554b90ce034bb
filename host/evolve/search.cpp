#include "evolve/search.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "ranvier/error.hpp"

namespace ranvier::recognisers {
namespace {

using namespace kernels::evolve;

constexpr u32 kFirstStageLetters = 3;
constexpr u32 kFewestInterneurons = 2;
constexpr u32 kModuleInterneurons = 3;

std::deque<Problem> stagesFor(const EvolveOptions& options, const std::string& pattern) {
  std::deque<Problem> stages;
  if (options.extend) {
    const Problem frozen(options.extend->pattern, options.extend->conditions);
    requireSameTimesAndNeuron(frozen.conditions(), options.conditions);
    Conditions conditions = options.conditions;
    conditions.alphabet = alphabetFor(conditions.alphabet, pattern, frozen.alphabet());
    stages.emplace_back(pattern, conditions, frozen.shortestMatch().size());
    return stages;
  }
  const Problem& whole = stages.emplace_back(pattern, options.conditions);
  if (!whole.isWord() || pattern.size() > kMostInterneurons) return stages;
  for (std::size_t dropped = 1; dropped + kFirstStageLetters <= pattern.size(); ++dropped) {
    if (options.interneurons > 0 && options.interneurons < dropped + kFirstStageLetters) break;
    stages.emplace_front(pattern.substr(dropped), whole.conditions());
  }
  return stages;
}

u32 longestDelayOf(const EvolveOptions& options) {
  const double steps =
      kernels::math::roundToSteps(options.longestDelay.value_or(options.conditions.dt), options.conditions.dt);
  if (steps >= 1 && steps <= kHistoryBits) return static_cast<u32>(steps);
  throw InputError(fmt::format("the longest delay that evolves must be from 1 to {} steps of {} ms, but is {} ms",
                               kHistoryBits, options.conditions.dt, options.longestDelay.value_or(0)));
}

}  // namespace

Search::Search(const EvolveOptions& options, const std::string& pattern)
    : options_(options),
      stages_(stagesFor(options, pattern)),
      body_(problem(), options.extend, longestDelayOf(options)),
      interneurons_(options.interneurons) {
  if (interneurons_ > kMostInterneurons) {
    throw InputError(fmt::format("at most {} interneurons can evolve, not {}", kMostInterneurons, interneurons_));
  }
  if (problem().groups() > kMostInterneurons) {
    throw InputError(
        fmt::format("the pattern {} has {} states to remember, and evolution takes at most {}; compose "
                    "builds larger recognisers",
                    inQuotes(pattern), problem().groups(), kMostInterneurons));
  }
  if (interneurons_ == 0) {
    interneurons_ = std::max(problem().groups(), options.extend ? kModuleInterneurons : kFewestInterneurons);
  }
}

u32 Search::firstInterneurons(u32 failures) const {
  const u32 extra = options_.interneurons > 0 ? 0 : std::min(failures / kFailuresForExtra, kMostExtraInterneurons);
  return std::min(interneurons_ + extra, kMostInterneurons) - (stages() - 1);
}

u64 Search::rowsInSlot() const {
  const auto genes = static_cast<u32>(body_.blank(firstInterneurons(UINT32_MAX) + stages() - 1).genes.size());
  return lastingRows(std::max(kBreedingPopulation, (genes / kPack + 1) * kPack), body_.numbersIn(genes));
}

}  // namespace ranvier::recognisers
