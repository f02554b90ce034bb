// What a run does next: explore with the genetic algorithm, polish until certified, prune, polish again, and judge.
#include <algorithm>

#include "evolve/run.hpp"

namespace ranvier::recognisers {
namespace {

using kernels::evolve::Report;
using Outcome = EvolvedRun::Outcome;

// A later stage beats an earlier one, a polished network those, and a certified one all.
constexpr double kStageMerit = 10;
constexpr double kCertifiedMerit = 1e6;

// Over that of a small network, for which the numbers are.
float sizeOf(const Genome& genome) { return std::max(1.0F, static_cast<float>(genome.genes.size()) / kSmallNetwork); }

void setSpreads(Genome& genome, RunState::Aim aim) {
  const float scale =
      std::array{kFirstPolishSpread, 1.0F, kLastPolishSpread}[static_cast<int>(aim)] / std::sqrt(sizeOf(genome));
  for (Genome::Gene& gene : genome.genes) {
    gene.spread = scale * (kLeastSpread + kRelativeSpread * std::fabs(gene.weight));
  }
}

}  // namespace

void Run::beginAttempt() {
  state_.stage = state_.stageFailures = 0;
  state_.lessons.clear();
  beginExploring(search_.body().blank(search_.firstInterneurons(state_.attempt++)));
}

void Run::beginExploring(Genome genome) {
  state_.genome = std::move(genome);
  state_.errsInQuiet = false;
  state_.episode = {.letters = kExploreLetters * exampleLength(), .noise = kExploreNoise};
  state_.aim = Aim::kFirst;
  state_.next = Next::kExplore;
}

void Run::beginPolish(Aim aim) {
  state_.episode = {.letters = kPolishLetters * exampleLength(), .noise = kPolishNoise};
  state_.episode.population = kPolishPopulation * (sizeOf(state_.genome) > 1.5F ? 2 : 1);
  setSpreads(state_.genome, aim);
  state_.aim = aim;
  state_.next = aim == Aim::kRepair ? Next::kPolish : Next::kProbe;
}

void Run::beginJudging(Genome genome) {
  state_.genome = std::move(genome);
  state_.result.scores.clear();
  state_.rung = 0;
  state_.next = Next::kJudge;
}

void Run::stop(Outcome outcome) {
  if (std::exchange(state_.stopped, true) || done()) return;
  state_.result.outcome = outcome;
  if (state_.next == Next::kJudge) return;
  state_.stage = search_.stages() - 1;
  beginJudging(state_.best);
  if (state_.bestMerit < kCertifiedMerit) state_.next = Next::kMeasure;
}

void Run::retry() {
  if (state_.stage > 0 && ++state_.stageFailures < kStageTries) {
    return beginExploring(search_.body().grown(state_.stageWinner));
  }
  beginAttempt();
}

void Run::undoCut() {
  state_.genome = std::move(state_.beforeCuts.back());
  state_.beforeCuts.pop_back();
}

void Run::keepIfBest(double merit) {
  if (merit < state_.bestMerit) return;
  state_.bestMerit = merit;
  state_.best = state_.genome;
}

// For when the elite makes no error, and so cannot be told apart.
void Run::lengthenStream(u32 mostForEachLetter) {
  state_.episode.letters = std::min(state_.episode.letters * 3 / 2, mostForEachLetter * exampleLength());
}

void Run::afterExploring(const Report& report) {
  constexpr double kSmoothing = 0.2;
  RunState::Episode& episode = state_.episode;
  keepIfBest(kStageMerit * state_.stage - report.eliteCost);
  if (report.eliteErrors == 0) lengthenStream(kMostExploreLetters);
  episode.smoothedCost += std::max(1.0 / episode.generation, kSmoothing) * (report.eliteCost - episode.smoothedCost);
  // The first few streams say too little: a lucky one would set a record that stands.
  if (episode.generation * kSmoothing <= 1 || episode.smoothedCost < kExploreGain * episode.record) {
    episode.record = episode.smoothedCost;
    episode.lastGain = episode.generation;
  }
  if (episode.generation - episode.lastGain > kExplorePatience + kPatienceInStage * state_.stage) return retry();
  if (report.tally.errors() == 0) state_.next = Next::kGate;
}

void Run::afterGate(const Score& score) {
  if (!standard().isMetBy(score)) {
    state_.next = Next::kExplore;
  } else if (state_.stage + 1 == search_.stages()) {
    beginPolish(Aim::kFirst);
  } else {
    ++state_.stage;
    state_.stageFailures = 0;
    state_.stageWinner = state_.genome;
    state_.lessons.clear();
    beginExploring(search_.body().grown(state_.stageWinner));
  }
}

// More noise makes rare errors common at no cost, so it comes before a longer stream.
void Run::afterPolishing(const Report& report) {
  constexpr double kNoiseStep = 0.05;
  RunState::Episode& episode = state_.episode;
  const bool tooEasy = report.eliteErrors == 0 && !isQuiet(episode.generation - 1);
  if (tooEasy && episode.noise < kMostPolishNoise) {
    episode.noise += kNoiseStep;
  } else if (tooEasy) {
    lengthenStream(kMostPolishLetters);
  }
  const auto fading = std::ranges::find_if(state_.genome.genes, Genome::isFading);
  if (fading != state_.genome.genes.end() && fading->share > 0) {
    fading->share = 1 - static_cast<float>(episode.generation + 1) / static_cast<float>(kFadeGenerations);
  } else if (episode.generation % kProbeInterval == 0) {
    state_.next = Next::kProbe;
  }
}

void Run::afterProbe(const Score& score) {
  constexpr double kChance = 2;  // errors that make no difference
  RunState::Episode& episode = state_.episode;
  const auto errors = static_cast<double>(score.errors());
  keepIfBest(kCertifiedMerit - 1 - errors);
  if (errors <= episode.fewestErrors + kChance) {
    episode.fewestErrors = std::min(errors, episode.fewestErrors);
    episode.best = state_.genome;
  } else if (errors > 2 * episode.fewestErrors + (state_.aim == Aim::kFirst ? kFirstSetback : kSetback)) {
    state_.genome = episode.best;
    setSpreads(state_.genome, state_.aim);
    episode.restart = episode.generation;
  }
  if (errors < kPolishGain * episode.record) {
    episode.record = errors;
    episode.lastGain = episode.generation;
  }

  const float size = std::min(sizeOf(state_.genome), 2.0F);
  const double patience = state_.aim == Aim::kFirst    ? kPolishPatience * size * size
                          : state_.aim == Aim::kRepair ? kRepairPatience
                                                       : kLastPatience;
  state_.rung = 0;
  if (state_.aim == Aim::kRepair && errors <= kRepairErrors) {
    std::erase_if(state_.genome.genes, Genome::isFading);
    state_.next = Next::kSurvey;
  } else if ((state_.aim == Aim::kRepair && episode.fewestErrors > kHopelessErrors) ||
             episode.generation - episode.lastGain >= (episode.record < kFewErrors ? 2 : 1) * patience) {
    afterStalledPolish();
  } else {
    state_.next = kProbe.isMetBy(score) ? Next::kCertify : Next::kPolish;
  }
}

void Run::afterStalledPolish() {
  if (state_.aim == Aim::kFirst) return retry();
  if (state_.beforeCuts.empty()) {
    if (!searchAgain()) beginJudging(state_.best);  // it was certified by luck
    return;
  }
  undoCut();
  state_.next = Next::kSurvey;
  if (state_.aim == Aim::kLast) {
    // Some cut did harm that only certifying shows, so each setback takes back more.
    for (u32 more = state_.failedCuts++; more > 0 && !state_.beforeCuts.empty(); --more) undoCut();
    return beginPolish(Aim::kLast);
  }
  if (++state_.failedCuts >= kMostFailedCuts) endPruning();
}

void Run::endPruning() {
  state_.failedCuts = 0;
  const bool tangled = 3 * state_.genome.genes.size() > 2 * state_.best.genes.size();
  if (!tangled || !searchAgain()) beginPolish(Aim::kLast);
}

// A small network is quickly found again, so one that prunes badly gets a rival, once.
bool Run::searchAgain() {
  const bool again = sizeOf(state_.best) == 1 && !search_.body().extends() && !std::exchange(state_.foundAgain, true);
  if (again) beginAttempt();
  return again;
}

void Run::afterCertifying(const Score& score) {
  const bool met = standard().isMetBy(score);
  if (met && ++state_.rung < kCertification.size()) return;
  state_.rung = 0;
  if (!met || !isEquivalent()) {
    state_.next = Next::kPolish;
    return;
  }
  keepIfBest(kCertifiedMerit);
  if (state_.aim == Aim::kLast || !search_.options().prune) return beginJudging(state_.genome);
  state_.tried.clear();
  state_.beforeCuts.clear();
  state_.failedCuts = 0;
  state_.aim = Aim::kRepair;
  state_.next = Next::kSurvey;
}

// Cuts the connection that is missed least. If it is missed at all, it fades while a polish makes up for it.
void Run::afterSurvey(std::span<const float> errors) {
  std::vector<Genome::Gene>& genes = state_.genome.genes;
  const auto harm = [&](std::size_t i) { return std::pair(errors[i], std::fabs(genes[i].weight)); };
  std::optional<std::size_t> cut;
  for (std::size_t i = 0; i < genes.size(); ++i) {
    const bool tried = std::ranges::count(state_.tried, std::pair(genes[i].from, genes[i].to)) > 0;
    if (!tried && (!cut || harm(i) < harm(*cut))) cut = i;
  }
  if (!cut || genes.size() == 1) return endPruning();
  state_.tried.emplace_back(genes[*cut].from, genes[*cut].to);
  state_.beforeCuts.push_back(state_.genome);
  if (errors[*cut] <= errors[genes.size()]) {
    genes.erase(genes.begin() + static_cast<std::ptrdiff_t>(*cut));
    return;
  }
  genes[*cut].share = 1 - 1 / static_cast<float>(kFadeGenerations);
  beginPolish(Aim::kRepair);
}

void Run::afterJudging(const Score& score) {
  state_.result.scores.push_back(score);
  const bool met = standard().isMetBy(score);
  if (met && ++state_.rung < kPerfection.size()) return;
  state_.rung = 0;
  if (met) state_.result.outcome = Outcome::kPerfect;
  if (met || state_.stopped) {
    state_.next = Next::kNothing;
  } else {
    state_.bestMerit = kCertifiedMerit - 1;
    beginPolish(Aim::kFirst);
  }
}

}  // namespace ranvier::recognisers
