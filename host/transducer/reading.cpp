#include "transducer/reading.hpp"

#include <algorithm>
#include <map>

#include "model/evolve/draws.hpp"

namespace ranvier::recognisers {
namespace {

using kernels::divideRoundingUp;
using kernels::evolve::Draws;
using kernels::evolve::kPack;
using kernels::evolve::kUnscoredLetters;

constexpr u64 kFirstLetters = 20'000;
constexpr u32 kEnoughVotes = 9;
constexpr u32 kMostRounds = 8;
constexpr u64 kMostLettersInRound = 400'000;

// Repeats letters to make the words equally long, and words to fill whole packs.
Script scriptOf(const std::vector<Word>& words) {
  Script script{static_cast<u32>(std::ranges::max(words, {}, &Word::size).size()), {}};
  for (u64 i = 0; i < divideRoundingUp<u64>(words.size(), kPack) * kPack; ++i) {
    const Word& word = words[i % words.size()];
    script.letters.insert(script.letters.end(), word.begin(), word.end());
    for (u64 at = word.size(); at < script.length; ++at) script.letters.push_back(word[at % word.size()]);
  }
  return script;
}

}  // namespace

Word leadIn(const Automaton& ideal, u32 length, u64 key) {
  Draws draws(key, Draws::Use::kLetters, 0);
  for (u32 attempt = 0; attempt < 16; ++attempt) {
    Word word;
    u32 state = 0;
    for (u32 i = 0; i < length; ++i) state = ideal.next(state, word.emplace_back(draws.below(ideal.letters)));
    const Ways ways(ideal, state);
    if (!ways.reaches(0)) continue;
    for (const u8 letter : ways.to(0)) word.push_back(letter);
    return word;
  }
  for (u32 letter = 0; letter < ideal.letters; ++letter) {
    if (ideal.next(0, letter) == 0) {
      return Word(length, static_cast<u8>(letter));  // NOLINT(modernize-return-braced-init-list)
    }
  }
  return {};
}

Reading::Reading(Observer& observer, bool usesLetters) : observer_(&observer), usesLetters_(usesLetters) {
  const u32 letters = observer.problem().letters();
  startRecurs_ = !leadIn(observer.problem().ideal(), kUnscoredLetters + 1, 0).empty();
  situations_.push_back({.label = kNoState, .votes = decltype(Situation::votes)(letters)});
  watch(observer.hardScript(kFirstLetters));
  elect();
  for (u32 round = 0; round < kMostRounds; ++round) {
    const std::optional<Script> script = scriptForRareTransitions();
    if (!script) break;
    watch(*script);
    elect();
  }

  const Ways ways(elected_, start_);
  for (const u32 situation : ways.reached()) {
    for (u32 letter = 0; letter < letters; ++letter) {
      u32& next = elected_.transitions[u64{situation} * letters + letter];
      if (next != kNoState) continue;
      next = start_;
      ++unseen_;
    }
  }
  minimised_ = minimise(elected_, start_);
  counterexample_ = shortestDifference(machine(), observer.problem().ideal());
}

u64 Reading::keyAt(const Script& script, const std::vector<u32>& labels, u64 at) const {
  if (!usesLetters_) return labels[at];
  const u64 before = at % script.length > 0 ? script.letters[at - 1] : 255;
  return u64{labels[at]} << 16 | before << 8 | script.letters[at];
}

void Reading::watch(const Script& script) {
  const Automaton& ideal = observer_->problem().ideal();
  const std::vector<u32> labels = observer_->play(script);
  for (u64 first = 0; first < labels.size(); first += script.length) {
    u32 from = 0;
    u32 idealState = 0;
    for (u32 position = 0; position < script.length; ++position) {
      const u8 letter = script.letters[first + position];
      const auto [known, isNew] = numbers_.try_emplace(keyAt(script, labels, first + position), situations_.size());
      if (isNew) {
        situations_.push_back({.label = labels[first + position], .votes = decltype(Situation::votes)(ideal.letters)});
      }
      const u32 to = known->second;
      idealState = ideal.next(idealState, letter);

      // Just after rest a network may be in no state of its own yet. That counts only where the start never recurs.
      const bool settled = position >= kUnscoredLetters;
      if (settled || !startRecurs_) {
        auto& votes = situations_[from].votes[letter];
        const auto vote = std::ranges::find(votes, to, &std::pair<u32, u32>::first);
        ++(vote == votes.end() ? votes.emplace_back(to, 0) : *vote).second;
        ++situations_[to].windows;
      }
      if (settled && idealState == 0) ++situations_[to].atIdealStart;
      from = to;
    }
  }
}

// First on the output, so that a split among quiet labels cannot elect a spiking one.
u32 Reading::winner(const std::vector<std::pair<u32, u32>>& votes) const {
  std::array<u32, 2> totals{};
  std::array<std::pair<u32, u32>, 2> best{{{kNoState, 0}, {kNoState, 0}}};
  for (const auto& vote : votes) {
    const bool fires = observer_->outputFires(situations_[vote.first].label);
    totals[fires] += vote.second;
    if (vote.second > best[fires].second) best[fires] = vote;
  }
  return best[totals[1] > totals[0]].first;
}

void Reading::elect() {
  elected_ = {observer_->problem().letters(), {}, {}};
  for (const Situation& situation : situations_) {
    elected_.accepts.push_back(situation.label != kNoState && observer_->outputFires(situation.label));
    for (const auto& votes : situation.votes) elected_.transitions.push_back(winner(votes));
  }
  start_ = static_cast<u32>(std::ranges::max_element(situations_, {}, &Situation::atIdealStart) - situations_.begin());
}

// A hard stream seldom tries every letter deep inside a long pattern. So lead the network there.
std::optional<Script> Reading::scriptForRareTransitions() {
  const Ways ways(elected_, start_);
  std::vector<Word> words;
  u64 longest = 0;
  for (const u32 situation : ways.reached()) {
    for (u32 letter = 0; letter < elected_.letters; ++letter) {
      u32 votes = 0;
      for (const auto& vote : situations_[situation].votes[letter]) votes += vote.second;
      for (; votes < kEnoughVotes && words.size() * longest < kMostLettersInRound; ++votes) {
        Word& word = words.emplace_back();
        if (start_ != 0) word = leadIn(observer_->problem().ideal(), kUnscoredLetters + 1, observer_->freshKey());
        for (const u8 step : ways.to(situation)) word.push_back(step);
        word.push_back(static_cast<u8>(letter));
        longest = std::max<u64>(longest, word.size());
      }
    }
  }
  return words.empty() ? std::nullopt : std::optional(scriptOf(words));
}

std::vector<u32> Reading::labelsOf(u32 state) const {
  std::map<u32, u64> windows;
  for (u32 i = 1; i < situations_.size(); ++i) {
    if (minimised_.stateOf[i] == state) windows[situations_[i].label] += situations_[i].windows;
  }
  std::vector<u32> labels;
  labels.reserve(windows.size());
  for (const auto& entry : windows) labels.push_back(entry.first);
  std::ranges::sort(labels, std::greater(), [&](u32 label) { return std::pair(windows[label], label); });
  return labels;
}

Reading::Fidelity Reading::fidelity(u64 letters) const {
  const Script script = observer_->hardScript(letters);
  const std::vector<u32> labels = observer_->play(script);
  double windows = 0;
  Fidelity agreed{0, 0};
  u32 state = 0;
  for (u64 at = 0; at < labels.size(); ++at) {
    const u64 position = at % script.length;
    state = machine().next(position == 0 ? 0 : state, script.letters[at]);
    const auto known = numbers_.find(keyAt(script, labels, at));
    const u32 shown = known == numbers_.end() ? kNoState : minimised_.stateOf[known->second];
    if (position < kUnscoredLetters) {
      if (position == kUnscoredLetters - 1 && shown != kNoState) state = shown;  // from here on it runs alone
      continue;
    }
    ++windows;
    agreed.outputs += machine().accepts[state] == observer_->outputFires(labels[at]) ? 1 : 0;
    agreed.states += state == shown ? 1 : 0;
  }
  return {agreed.outputs / windows, agreed.states / windows};
}

u32 Reading::replay() const {
  if (!counterexample_) return 0;
  const Automaton& ideal = observer_->problem().ideal();
  std::vector<Word> words;
  for (u32 i = 0; i < kReplays; ++i) {
    Word& word = words.emplace_back(leadIn(ideal, 2 * kUnscoredLetters, observer_->freshKey()));
    word.insert(word.end(), counterexample_->begin(), counterexample_->end());
  }
  const bool matches = ideal.accepts[ideal.after(*counterexample_)];
  const Script script = scriptOf(words);
  const std::vector<u32> labels = observer_->play(script);
  u32 wrong = 0;
  for (u64 i = 0; i < kReplays; ++i) {
    wrong += observer_->outputFires(labels[i * script.length + words[i].size() - 1]) != matches ? 1 : 0;
  }
  return wrong;
}

Reading readNetwork(Observer& observer) {
  Reading plain(observer, false);
  if (plain.equivalent() || plain.replay() >= Reading::kReplays / 4) return plain;
  Reading lettered(observer, true);
  const double plainDisagreement = 1 - plain.fidelity(kFirstLetters).outputs;
  return 1 - lettered.fidelity(kFirstLetters).outputs < plainDisagreement / 2 ? std::move(lettered) : std::move(plain);
}

}  // namespace ranvier::recognisers
