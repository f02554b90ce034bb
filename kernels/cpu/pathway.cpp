#include "cpu/pathway.hpp"

#include <algorithm>
#include <functional>

#include "cpu/cause_finder.hpp"
#include "cpu/row_store.hpp"

namespace ranvier::kernels::cpu {
namespace {

template <class Word>
class PackedPathway final : public Pathway {
 public:
  PackedPathway(const PathwaySetup& setup, std::span<const Connection> connections, const SpikeExchange& spikes,
                Step step)
      : plan_(setup.plan),
        permitted_(setup.permitted),
        instructions_(setup.instructions),
        targets_(plan_.to.overlap(setup.owned)),
        firstInput_(targets_.begin - setup.owned.begin),
        codec_(targets_.size()),
        sweepInterval_(codec_.sweepInterval(plan_)),
        store_(plan_.rowCount(), setup.budget),
        losses_(setup.budget, targets_.size()),
        marks_(setup.budget, targets_.size()),
        finder_(plan_, setup.budget),
        causeLease_(setup.budget, 0) {
    for (const Connection& connection : connections) {
      if (!targets_.contains(connection.post)) continue;
      Row& row = store_[plan_.rowOf(connection.pre, connection.delay)];
      reserve(row, 1);
      row.words[row.size++] = codec_.pack(connection.post - targets_.begin, connection.weight, 0);
    }
    for (Step past = std::max<Step>(step - plan_.horizon, 0) + 1; past < step; ++past) finder_.enter(past, spikes);
  }

  u64 deliver(const SpikeExchange& spikes, Step step, const Inputs& inputs) override {
    if (++stepsSinceSweep_ >= sweepInterval_) {
      for (Row& row : store_.rows()) purge(row);
      stepsSinceSweep_ = 0;
    }
    finder_.enter(step, spikes);
    withSum(inputs.wide(), [&]<class Sum>(Sum) {
      runWith(instructions_, [&] { delivered_ = deliverRows(inputs.sums<Sum>(step, 0) + firstInput_); });
    });
    return delivered_;
  }

  void learn(std::span<const u32> fired) override {
    fired_.clear();
    for (const u32 neuron : within(fired, targets_)) fired_.push_back(neuron - targets_.begin);
    if (!fired_.empty() && !finder_.activeRows().empty()) {
      if (plan_.permitsAll()) {
        runWith(instructions_, [&] { learnAllPairs(); });
      } else {
        runWith(instructions_, [&] { learnPermittedPairs(); });
      }
    }
    for (const u32 target : fired_) losses_[target] += static_cast<Loss>(plan_.rule.loss(1));
  }

  u64 count() const override {
    u64 living = 0;
    for (const Row& row : store_.rows()) {
      for (const Word word : row) living += HebbianRule::survives(weightOf(word)) ? 1 : 0;
    }
    return living;
  }

  void append(Range sources, std::vector<Connection>& connections) const override {
    for (u32 pre = sources.begin; pre < sources.end; ++pre) {
      for (u32 delay = 1; delay <= plan_.horizon; ++delay) {
        for (const Word word : store_[plan_.rowOf(pre, delay)]) {
          if (!HebbianRule::survives(weightOf(word))) continue;
          connections.push_back({pre, targets_.begin + codec_.targetOf(word), delay, weightOf(word)});
        }
      }
    }
  }

 private:
  using Row = RowStore<Word>::Row;
  using Loss = DynamicCodec<Word>::Loss;
  using Cause = CauseFinder::Cause;

  // How many rows ahead of the work their words, and twice that for their headers, are fetched.
  static constexpr std::size_t kAhead = 8;
  // Up to this mean length of a row, searching it for each cause is faster than sorting the causes by row.
  static constexpr u64 kLongestSearch = 256;
  static constexpr std::size_t kCausesAtOnce = 1024;

  i64 weightOf(Word word) const { return codec_.weightOf(word, losses_[codec_.targetOf(word)]); }

  // A cause's word already allows for the loss that its target is about to deal out.
  Word causeWord(u32 target, i64 oldWeight) const {
    return codec_.pack(target, plan_.rule.ofCause(oldWeight), losses_[target] + plan_.rule.loss(1));
  }

  void purge(Row& row) const {
    const auto dead = [&](Word word) { return !HebbianRule::survives(weightOf(word)); };
    row.size = static_cast<u32>(std::remove_if(row.begin(), row.end(), dead) - row.begin());
  }

  void reserve(Row& row, u32 more) {
    store_.reserve(row, more, [this](Row& other) { purge(other); });
  }

  // Calls visit(row, item) for each item, with its row fetched in good time.
  template <class Item, class RowOf, class Visitor>
  void forEachRow(std::span<const Item> items, RowOf rowOf, Visitor visit) {
    Row* const rows = store_.rows().data();
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (i + 2 * kAhead < items.size()) {
        __builtin_prefetch(rows + rowOf(items[i + 2 * kAhead]));
        prefetch(rows[rowOf(items[i + kAhead])].words, 128);
      }
      visit(rows[rowOf(items[i])], items[i]);
    }
  }

  // Drops the dead on the way, without a branch.
  template <class Sum>
  u64 deliverRows(Sum* sums) {
    const DynamicCodec<Word> codec = codec_;
    const Loss* const losses = losses_.data();
    const auto unit = static_cast<Sum>(plan_.unit);
    u64 delivered = 0;
    forEachRow(finder_.activeRows(), std::identity(), [&](Row& row, u64 /*index*/) {
      Word* const words = row.words;
      u64 kept = 0;
      for (const Word word : row) {
        const u32 target = codec.targetOf(word);
        const auto weight = codec.weightOf(word, losses[target]);
        sums[target] += static_cast<Sum>(std::max<decltype(weight)>(weight, 0)) * unit;
        words[kept] = word;
        kept += static_cast<u64>(HebbianRule::survives(weight));
      }
      row.size = static_cast<u32>(kept);
      delivered += kept;
    });
    return delivered;
  }

  // Learns for all of a row's causes, which are `targets` but for `barred`, in one pass over it.
  template <class Targets>
  void learnRow(Row& row, const Targets& targets, u32 barred) {
    reserve(row, static_cast<u32>(std::ranges::size(targets)));
    const DynamicCodec<Word> codec = codec_;
    u8* const marks = marks_.data();
    for (const u32 target : targets) marks[target] = static_cast<u8>(target != barred);
    for (Word& word : row) {
      const u32 target = codec.targetOf(word);
      if (marks[target] == 0) continue;
      word = causeWord(target, weightOf(word));
      marks[target] = 0;
    }
    Word* end = row.end();
    for (const u32 target : targets) {
      *end = causeWord(target, 0);
      end += std::exchange(marks[target], 0);
    }
    row.size = static_cast<u32>(end - row.begin());
  }

  void learnAllPairs() {
    forEachRow(finder_.activeRows(), std::identity(), [&](Row& row, u64 index) {
      learnRow(row, fired_, plan_.from.begin + static_cast<u32>(index / plan_.horizon) - targets_.begin);
    });
  }

  void learnCause(Row& row, u32 target) {
    // Most causes are new. A look at whole blocks says so without a branch for each word.
    const DynamicCodec<Word> codec = codec_;
    u32 seen = 0;
    for (u32 first = 0; first < row.size; first += RowStore<Word>::kOverrun) {
      const Word* const block = row.words + first;
      for (u32 i = 0; i < RowStore<Word>::kOverrun; ++i) seen |= static_cast<u32>(codec.targetOf(block[i]) == target);
    }
    if (seen != 0) {
      Word* const word = std::ranges::find(row, target, [&](Word w) { return codec.targetOf(w); });
      if (word != row.end()) {
        *word = causeWord(target, weightOf(*word));
        return;
      }
    }
    reserve(row, 1);
    row.words[row.size++] = causeWord(target, 0);
  }

  void learnPermittedPairs() {
    const bool longRows = delivered_ > kLongestSearch * finder_.activeRows().size();
    for (std::size_t i = 0; i < fired_.size(); ++i) {
      const std::span<const u32> next = permitted_.sourcesOf(fired_[std::min(i + 2, fired_.size() - 1)]);
      prefetch(next.data(), std::min<std::size_t>(next.size_bytes(), 1024));
      finder_.find(fired_[i], permitted_.sourcesOf(fired_[i]), causes_);
      causeLease_.resize(causes_.capacity() * sizeof(Cause));
      if (longRows || (causes_.size() < kCausesAtOnce && i + 1 < fired_.size())) continue;
      forEachRow<Cause>(causes_, std::mem_fn(&Cause::row), [&](Row& row, Cause cause) { learnCause(row, cause.target); });
      causes_.clear();
    }
    if (longRows) learnCausesByRow();
  }

  [[gnu::noinline]] void learnCausesByRow() {
    std::ranges::sort(causes_, {}, &Cause::row);
    std::vector<u32> targets;
    for (std::size_t i = 0; i < causes_.size(); ++i) {
      targets.push_back(causes_[i].target);
      if (i + 1 < causes_.size() && causes_[i + 1].row == causes_[i].row) continue;
      learnRow(store_[causes_[i].row], targets, kNoNeuron);
      targets.clear();
    }
    causes_.clear();
  }

  const PathwayPlan& plan_;
  const PermittedPairs& permitted_;
  InstructionSet instructions_;
  Range targets_;  // words and the arrays below count from the first of these
  u32 firstInput_;
  DynamicCodec<Word> codec_;
  Step sweepInterval_;
  Step stepsSinceSweep_ = 0;
  u64 delivered_ = 0;
  RowStore<Word> store_;
  HostArray<Loss> losses_;
  HostArray<u8> marks_;  // zero between uses
  CauseFinder finder_;
  Lease causeLease_;
  std::vector<u32> fired_;
  std::vector<Cause> causes_;
};

}  // namespace

std::unique_ptr<Pathway> Pathway::start(const PathwaySetup& setup, std::span<const Connection> connections,
                                        const SpikeExchange& spikes, Step step) {
  if (fitsNarrowWords(setup.plan, setup.plan.to.overlap(setup.owned).size())) {
    return std::make_unique<PackedPathway<u32>>(setup, connections, spikes, step);
  }
  return std::make_unique<PackedPathway<u64>>(setup, connections, spikes, step);
}

}  // namespace ranvier::kernels::cpu
