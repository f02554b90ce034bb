#include "evolve/run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/evolve/letters.hpp"
#include "transducer/reading.hpp"

namespace ranvier::recognisers {

using namespace kernels::evolve;

Run::Run(const Search& search, u32 number, HostPasses passes) : search_(search), passes_(passes) {
  state_.number = number;
  beginAttempt();
  state_.best = state_.genome;
}

std::string Run::activity() const {
  const bool exploring = state_.next == Next::kExplore || state_.next == Next::kGate;
  return fmt::format("run {} is {} {}", state_.number,
                     exploring                   ? "exploring"
                     : state_.aim == Aim::kFirst ? "polishing"
                                                 : "pruning",
                     problem().pattern());
}

u32 Run::exampleLength() const {
  return std::max(static_cast<u32>(problem().shortestMatch().size()), problem().groups());
}

const Standard& Run::standard() const {
  switch (state_.next) {
    case Next::kGate:
      return search_.body().extends() ? kModuleGate : state_.stage + 1 < search_.stages() ? kGate : kLastGate;
    case Next::kCertify: return kCertification[state_.rung];
    case Next::kJudge: return kPerfection[state_.rung];
    default: return kProbe;
  }
}

const Order& Run::order() {
  const u64 key = keyFor(search_.options().seed, KeyUse::kSearch, state_.number, state_.orders++);
  const double noise = problem().conditions().noise;
  const RunState::Episode& episode = state_.episode;
  const auto generation = [&](Task task, double noiseFactor, u32 population, u32 letters) {
    request_ = search_.body().generation(problem(), state_.genome, noise * noiseFactor, population, letters, key);
    lessons_ = {};
    for (const Word& lesson : state_.lessons) lessons_.add(lesson);
    request_.order.task = task;
    request_.order.generation = episode.generation - episode.restart;
    request_.order.stream.lessons = lessons_.view();
  };
  if (state_.next == Next::kExplore) {
    generation(Task::kBreed, episode.noise, episode.population, episode.letters);
    request_.order.groups = problem().groups();
    request_.order.densityCost = state_.stage == 0 ? kDensityCost : 0;
  } else if (state_.next == Next::kPolish) {
    generation(Task::kRefine, isQuiet(episode.generation) ? 0 : episode.noise, episode.population, episode.letters);
  } else if (state_.next == Next::kSurvey) {
    const auto population = static_cast<u32>(state_.genome.genes.size() / kPack + 1) * kPack;
    generation(Task::kCut, kPolishNoise, population, kSurveyLetters * exampleLength());
  } else {
    request_ = problem().check(search_.body().circuit(state_.genome), standard().stream(noise), key);
  }
  return request_.order;
}

void Run::absorb(const Report& report, std::span<const float> values) {
  state_.result.networkSteps += report.steps;
  const Task task = request_.order.task;
  const Score score = scoreOf(request_.order, standard().stream(problem().conditions().noise), report.tally);
  if (task == Task::kCheck) learnLessons(values);
  if (task == Task::kCheck && !standard().noisy && score.errors() > 0) state_.errsInQuiet = true;
  if (task == Task::kBreed || task == Task::kRefine) {
    search_.body().adopt(state_.genome, values, task == Task::kBreed ? 1 : kAveragingRate);
    note(report);
    ++state_.episode.generation;
  }
  switch (state_.next) {
    case Next::kExplore: afterExploring(report); break;
    case Next::kGate: afterGate(score); break;
    case Next::kPolish: afterPolishing(report); break;
    case Next::kProbe: afterProbe(score); break;
    case Next::kCertify: afterCertifying(score); break;
    case Next::kSurvey: afterSurvey(values); break;
    case Next::kJudge: afterJudging(score); break;
    default: state_.result.scores = {score}, state_.next = Next::kNothing;
  }
  if (static_cast<double>(state_.result.networkSteps) >= search_.options().mostSteps) {
    stop(EvolvedRun::Outcome::kFailed);
  }
}

void Run::note(const Report& report) {
  using Phase = Generation::Phase;
  const Phase phase = state_.next == Next::kExplore ? Phase::kExplore
                      : state_.aim == Aim::kFirst   ? Phase::kPolish
                                                    : Phase::kPrune;
  state_.result.history.push_back({phase, state_.attempt, state_.genome.interneurons,
                                   static_cast<u32>(state_.genome.genes.size()), state_.episode.letters,
                                   report.tally.errors(), report.eliteCost, state_.result.networkSteps});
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
  return reading.equivalent();
}

}  // namespace ranvier::recognisers
