#include "evolve/run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/evolve/letters.hpp"
#include "transducer/reading.hpp"

#include <cstdlib>
#define T(name, value) const double name = getenv(#name) ? atof(getenv(#name)) : value
namespace ranvier::recognisers {
namespace {

using namespace kernels::evolve;
using Outcome = EvolvedRun::Outcome;

T(kExplorePopulation, 256);
T(kExploreLetters, 24);  // for each letter of the pattern
T(kExplorePatience, 20);
T(kExploreGain, 0.95);
T(kExploreNoise, 1.2);
T(kStageTries, 4);
T(kPolishPopulation, 64);
T(kPolishLetters, 64);
T(kPolishSpread, 2);
T(kPolishNoise, 1.15);
T(kPolishPatience, 14);
T(kRepairPatience, 8);
T(kRepairErrors, 6);
T(kProbeInterval, 2);
T(kMostGrowth, 16);
T(kSurveyLetters, 170);
T(kMostFailedCuts, 3);
T(kTrace, 0);
T(kAverage,0.5);
T(kFade,6);
T(kRollback,20);
T(kLastPatience,20);
T(kShrink,0.7);
T(kRelSpread, 0.2);
T(kMostNoise, 1.4);
T(kPolishOverlap, 0);
T(kLessons,1);
T(kEliteSlack,0);
T(kPolishGrowth, 4);
constexpr u32 kMostLessons = 32;
constexpr u32 kLessonsFromCheck = 8;

// A later stage beats any earlier one, and a certified network all that are not.
constexpr double kCertifiedMerit = 1e6;

}  // namespace

Run::Run(const Search& search, u32 number, HostPasses passes) : search_(search), passes_(passes) {
  state_.number = number;
  beginAttempt();
  state_.best = state_.genome;
}

std::string Run::activity() const {
  const bool exploring = state_.next == Next::kExplore || state_.next == Next::kGate;
  return fmt::format("run {} is {} {}", state_.number, exploring ? "exploring" : state_.aim == Aim::kFirst ? "polishing" : "pruning",
                     problem().pattern());
}

u32 Run::exampleLength() const { return std::max(static_cast<u32>(problem().shortestMatch().size()), problem().groups()); }

const Standard& Run::standard() const {
  switch (state_.next) {
    case Next::kGate: return search_.body().extends() ? kModuleGate : state_.stage + 1 < search_.stages() ? kGate : kLastGate;
    case Next::kCertify: return kCertification[state_.rung];
    case Next::kJudge: return kPerfection[state_.rung];
    default: return kProbe;
  }
}

const Order& Run::order() {
  const u64 key = keyFor(search_.options().seed, KeyUse::kSearch, state_.number, state_.orders++);
  const double noise = problem().conditions().noise;
  const auto generation = [&](Task task, double noiseFactor, u32 population, u32 letters) {
    request_ = search_.body().generation(problem(), state_.genome, noise * noiseFactor, population, letters, key);
    lessons_ = {};
    if (kLessons) for (const Word& lesson : state_.lessons) lessons_.add(lesson);
    request_.order.task = task;
    request_.order.generation = state_.episode.generation - state_.episode.restart;
    request_.order.stream.lessons = lessons_.view();
    request_.order.groups = task == Task::kBreed || (kPolishOverlap && task == Task::kRefine) ? problem().groups() : 0;
  };
  if (state_.next == Next::kExplore) {
    generation(Task::kBreed, kExploreNoise, kExplorePopulation, state_.episode.letters);
  } else if (state_.next == Next::kPolish) {
    generation(Task::kRefine, state_.episode.noise, kPolishPopulation, state_.episode.letters);
  } else if (state_.next == Next::kSurvey) {
    generation(Task::kCut, kPolishNoise, (state_.genome.genes.size() / kPack + 1) * kPack, kSurveyLetters * exampleLength());
  } else {
    request_ = problem().check(search_.body().circuit(state_.genome), standard().stream(noise), key);
  }
  return request_.order;
}

void Run::absorb(const Report& report, std::span<const float> values) {
  state_.result.networkSteps += report.steps;
  const Task task = request_.order.task;
  const Score score = scoreOf(request_.order, standard().stream(problem().conditions().noise), report.tally);
  if (kTrace) fmt::print("T {} next {} aim {} stage {} rung {} steps {} genes {} gen {} letters {} err {} elite {} cost {}\n", state_.number, int(state_.next), int(state_.aim), state_.stage, state_.rung, report.steps, state_.genome.genes.size(), state_.episode.generation, state_.episode.letters, report.tally.errors(), report.eliteErrors, report.eliteCost);
  if (task == Task::kCheck) learnLessons(values);
  if (task == Task::kBreed || task == Task::kRefine) {
    search_.body().adopt(state_.genome, values, task == Task::kBreed ? 1 : kAverage);
    note(report);
    ++state_.episode.generation;
  }
  switch (state_.next) {
    case Next::kExplore: afterExploring(report); break;
    case Next::kGate: afterGate(score); break;
    case Next::kPolish:
      if (report.eliteErrors <= kEliteSlack && state_.episode.noise < kMostNoise) state_.episode.noise += 0.05; else
      lengthenStream(report, kPolishGrowth * kPolishLetters);
      if (auto g = std::ranges::find_if(state_.genome.genes, [](auto& x) { return x.share < 1; }); g != state_.genome.genes.end() && g->share > 0) {
        g->share = std::max(0.0, 1 - (state_.episode.generation + 1) / kFade);
      } else
      if (state_.episode.generation % u32(kProbeInterval) == 0) state_.next = Next::kProbe;
      break;
    case Next::kProbe: afterProbe(score); break;
    case Next::kCertify: afterCertifying(score); break;
    case Next::kSurvey: afterSurvey(values); break;
    case Next::kJudge: afterJudging(score); break;
    default: state_.result.scores = {score}, state_.next = Next::kNothing;
  }
  if (static_cast<double>(state_.result.networkSteps) >= search_.options().mostSteps) stop(Outcome::kFailed);
}

void Run::stop(Outcome outcome) {
  if (std::exchange(state_.stopped, true) || done()) return;
  state_.result.outcome = outcome;
  if (state_.next == Next::kJudge) return;
  state_.stage = search_.stages() - 1;
  beginJudging(state_.best);
  if (state_.bestMerit < kCertifiedMerit) state_.next = Next::kMeasure;
}

EvolvedRun Run::takeResult() {
  state_.result.best = search_.body().recogniser(state_.genome);
  return std::move(state_.result);
}

void Run::beginAttempt() {
  state_.stage = state_.stageFailures = 0;
  state_.lessons.clear();
  beginExploring(search_.body().blank(search_.firstInterneurons(state_.attempt++)));
}

void Run::beginExploring(Genome genome) {
  state_.genome = std::move(genome);
  state_.episode = {.letters = u32(kExploreLetters * exampleLength())};
  state_.aim = Aim::kFirst;
  state_.next = Next::kExplore;
}

void Run::beginPolish(Aim aim) {
  for (Genome::Gene& gene : state_.genome.genes) gene.spread = kPolishSpread + kRelSpread * std::fabs(gene.weight);
  state_.episode = {.letters = u32(kPolishLetters * exampleLength()), .noise = kPolishNoise};
  state_.aim = aim;
  state_.next = aim != Aim::kRepair ? Next::kProbe : Next::kPolish;
}

void Run::beginJudging(Genome genome) {
  state_.genome = std::move(genome);
  state_.result.scores.clear();
  state_.rung = 0;
  state_.next = Next::kJudge;
}

void Run::note(const Report& report) {
  using Phase = Generation::Phase;
  const Phase phase = state_.next == Next::kExplore ? Phase::kExplore : state_.aim == Aim::kFirst ? Phase::kPolish : Phase::kPrune;
  state_.result.history.push_back({phase, state_.attempt, state_.genome.interneurons,
                                   static_cast<u32>(state_.genome.genes.size()), state_.episode.letters,
                                   report.tally.errors(), report.eliteCost, state_.result.networkSteps});
}

void Run::keepIfBest(double merit) {
  if (merit < state_.bestMerit) return;
  state_.bestMerit = merit;
  state_.best = state_.genome;
}

// A stream on which the elite makes no error cannot tell them apart.
void Run::lengthenStream(const Report& report, u32 most) {
  u32& letters = state_.episode.letters;
  if (report.eliteErrors == 0) letters = std::min(letters * 3 / 2, most * exampleLength());
}

// Draws again the streams of a check that had errors, up to the first in each.
void Run::learnLessons(std::span<const float> firstErrors) {
  const Order& order = request_.order;
  for (u32 individual = 0, learnt = 0; individual < firstErrors.size() && learnt < kLessonsFromCheck; ++individual) {
    const auto heard = static_cast<u32>(firstErrors[individual]);
    if (heard == 0) continue;
    LetterStream stream(order, individual, (heard - 1) / order.stream.length);
    Word word((heard - 1) % order.stream.length + 1);
    for (u8& letter : word) letter = static_cast<u8>(stream.next(order));
    word.erase(word.begin(), word.end() - std::min<std::ptrdiff_t>(std::ssize(word), exampleLength() + 5));
    addLesson(std::move(word));
    ++learnt;
  }
}

void Run::addLesson(Word word) {
  if (state_.lessons.size() == kMostLessons) state_.lessons.erase(state_.lessons.begin());
  state_.lessons.push_back(std::move(word));
}

bool Run::isEquivalent() {
  Observer observer(problem(), search_.body().circuit(state_.genome), request_.order.key, passes_);
  const Reading reading = readNetwork(observer);
  for (u32 i = 0; reading.counterexample() && i < kLessonsFromCheck; ++i) {
    Word word = leadIn(problem().ideal(), 2, observer.freshKey());
    word.insert(word.end(), reading.counterexample()->begin(), reading.counterexample()->end());
    addLesson(std::move(word));
  }
  state_.result.networkSteps += observer.networkSteps();
  if (kTrace) fmt::print("T {} next 9 aim {} stage 0 rung {} steps {} {}\n", state_.number, int(state_.aim), int(reading.equivalent()), observer.networkSteps(), reading.usesLetters());
  return reading.equivalent();
}

void Run::afterExploring(const Report& report) {
  RunState::Episode& episode = state_.episode;
  keepIfBest(10 * state_.stage - report.eliteCost);
  lengthenStream(report, kMostGrowth * kExploreLetters);
  episode.level = episode.generation == 1 ? report.eliteCost : 0.8 * episode.level + 0.2 * report.eliteCost;
  if (episode.level < kExploreGain * episode.record) {
    episode.record = episode.level;
    episode.lastGain = episode.generation;
  }
  if (episode.generation - episode.lastGain <= kExplorePatience) {
    if (report.tally.errors() == 0) state_.next = Next::kGate;
  } else if (state_.stage > 0 && ++state_.stageFailures < kStageTries) {
    beginExploring(search_.body().grown(state_.stageWinner));
  } else {
    beginAttempt();
  }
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

void Run::afterProbe(const Score& score) {
  RunState::Episode& episode = state_.episode;
  const auto errors = static_cast<double>(score.errors());
  keepIfBest(kCertifiedMerit - 1 - errors);
  if (errors <= episode.fewestErrors + 2) {
    episode.fewestErrors = std::min(errors, episode.fewestErrors);
    episode.best = state_.genome;
  } else if (errors > 2 * episode.fewestErrors + kRollback) {
    state_.genome = episode.best;
    episode.spread *= kShrink;
    for (Genome::Gene& gene : state_.genome.genes) gene.spread = episode.spread * (kPolishSpread + kRelSpread * std::fabs(gene.weight));
    episode.restart = episode.generation;
  }
  if (errors < 0.7 * episode.record) {
    episode.record = std::max(errors, 1.0);
    episode.lastGain = episode.generation;
  }
  const u32 patience = state_.aim == Aim::kRepair ? (episode.record < 30 ? 2 : 1) * kRepairPatience : state_.aim == Aim::kLast ? kLastPatience : episode.record < 30 ? 2 * kPolishPatience : kPolishPatience;
  state_.rung = 0;
  if (state_.aim == Aim::kRepair && errors <= kRepairErrors) {
    std::erase_if(state_.genome.genes, [](auto& x) { return x.share < 1; });
    state_.next = Next::kSurvey;
  } else if (episode.generation - episode.lastGain >= patience) {
    afterStalledPolish();
  } else {
    state_.next = kProbe.isMetBy(score) ? Next::kCertify : Next::kPolish;
  }
}

void Run::afterStalledPolish() {
  if (state_.aim == Aim::kRepair) {
    state_.genome = state_.beforeCuts.back();
    state_.beforeCuts.pop_back();
    state_.next = Next::kSurvey;
    if (++state_.failedCuts >= kMostFailedCuts) beginPolish(Aim::kLast);
  } else if (state_.aim == Aim::kLast) {
    if (state_.beforeCuts.empty()) return beginJudging(state_.best);
    state_.genome = state_.beforeCuts.back();
    state_.beforeCuts.pop_back();
    beginPolish(Aim::kLast);
  } else if (state_.stage > 0 && ++state_.stageFailures < kStageTries) {
    beginExploring(search_.body().grown(state_.stageWinner));
  } else {
    beginAttempt();
  }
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

// Cuts the connection that is missed least, and repairs the network if it is missed at all.
void Run::afterSurvey(std::span<const float> errors) {
  std::vector<Genome::Gene>& genes = state_.genome.genes;
  const auto harm = [&](std::size_t i) { return std::pair(errors[i], std::fabs(genes[i].weight)); };
  std::optional<std::size_t> cut;
  for (std::size_t i = 0; i < genes.size(); ++i) {
    const bool tried = std::ranges::count(state_.tried, std::pair(genes[i].from, genes[i].to)) > 0;
    if (!tried && (!cut || harm(i) < harm(*cut))) cut = i;
  }
  if (!cut || genes.size() == 1) return beginPolish(Aim::kLast);
  const bool harmless = errors[*cut] <= errors[genes.size()];
  state_.tried.emplace_back(genes[*cut].from, genes[*cut].to);
  if (harmless) {
    genes.erase(genes.begin() + static_cast<std::ptrdiff_t>(*cut));
    return;
  }
  state_.beforeCuts.push_back(state_.genome);
  genes[*cut].share = 1 - 1 / kFade;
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
