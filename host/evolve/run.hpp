// One run of the search: it says what it wants next from a back end, and takes the report.
#pragma once

#include <limits>

#include "evolve/search.hpp"
#include "evolve/standards.hpp"

namespace ranvier::recognisers {

// All that a run knows between two orders, apart from the population in its back end's slot.
struct RunState {
  static constexpr double kNever = std::numeric_limits<double>::infinity();

  enum class Next : u8 { kExplore, kGate, kPolish, kProbe, kCertify, kSurvey, kJudge, kMeasure, kNothing };
  // What a polish is for: the network that was found, one that has just lost a connection, or the pruned one.
  enum class Aim : u8 { kFirst, kRepair, kLast };

  // From the start of a genetic algorithm or a polish to its end.
  struct Episode {
    u32 letters = 0;   // in each generation
    double noise = 1;  // over the nominal
    u32 population = kBreedingPopulation;
    u32 generation = 0;
    u32 restart = 0;   // the generation in which the back end last began anew
    u32 lastGain = 0;  // the generation
    double smoothedCost = 0;
    double record = kNever;  // of that cost, or of a probe's errors, at the last gain
    double fewestErrors = kNever;
    Genome best{};
  };

  u32 number = 0;
  Next next = Next::kExplore;
  Aim aim = Aim::kFirst;
  Episode episode;
  u32 rung = 0;  // of certification or judgement
  u64 orders = 0;
  bool stopped = false;

  u32 attempt = 0;
  u32 stage = 0;
  u32 stageFailures = 0;
  Genome genome;
  Genome stageWinner;
  std::vector<Word> lessons;

  Genome best;
  double bestMerit = -kNever;
  std::vector<Genome> beforeCuts;
  std::vector<std::pair<u32, u32>> tried;  // connections that have been cut, whether or not for good
  u32 failedCuts = 0;
  bool foundAgain = false;
  bool errsInQuiet = false;  // then every other generation of a polish is without noise

  EvolvedRun result;
};

class Run {
 public:
  // `passes` play what the transducer is read from.
  Run(const Search& search, u32 number, kernels::evolve::HostPasses passes);
  Run(const Search& search, RunState state, kernels::evolve::HostPasses passes)
      : search_(search), passes_(passes), state_(std::move(state)) {}

  const RunState& state() const { return state_; }
  bool done() const { return state_.next == RunState::Next::kNothing; }
  std::string activity() const;

  // It lasts until `absorb`.
  const Order& order();
  void absorb(const kernels::evolve::Report& report, std::span<const float> values);

  // Goes straight to judging the best so far.
  void stop(EvolvedRun::Outcome outcome);

  RunState takeState() { return std::move(state_); }

 private:
  using Next = RunState::Next;
  using Aim = RunState::Aim;

  const Problem& problem() const { return search_.stage(state_.stage); }
  const Standard& standard() const;
  u32 exampleLength() const;
  bool isQuiet(u32 generation) const { return state_.errsInQuiet && generation % 2 == 1; }

  void note(const kernels::evolve::Report& report);
  void learnLessons(std::span<const float> firstErrors);
  void addLesson(Word word);
  bool isEquivalent();

  // The decisions, in recipe.cpp.
  void beginAttempt();
  void beginExploring(Genome genome);
  void beginPolish(Aim aim);
  void beginJudging(Genome genome);
  void retry();
  void undoCut();
  void endPruning();
  bool searchAgain();
  void keepIfBest(double merit);
  void lengthenStream(u32 mostForEachLetter);
  void afterExploring(const kernels::evolve::Report& report);
  void afterGate(const Score& score);
  void afterPolishing(const kernels::evolve::Report& report);
  void afterProbe(const Score& score);
  void afterStalledPolish();
  void afterCertifying(const Score& score);
  void afterSurvey(std::span<const float> errors);
  void afterJudging(const Score& score);

  const Search& search_;
  kernels::evolve::HostPasses passes_;
  RunState state_;
  Request request_;
  WordList lessons_;
};

}  // namespace ranvier::recognisers
