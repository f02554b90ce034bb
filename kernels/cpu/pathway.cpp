#include "cpu/pathway.hpp"

#include <algorithm>

#include "cpu/arrivals.hpp"
#include "cpu/cause_finder.hpp"
#include "cpu/row_delivery.hpp"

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
        packingStep_(setup.packingStep),
        targets_(plan_.to.overlap(setup.owned)),
        firstInput_(targets_.begin - setup.owned.begin),
        codec_(targets_.size()),
        sweepInterval_(codec_.sweepInterval(plan_)),
        store_(plan_.rowCount(), setup.budget),
        losses_(setup.budget, targets_.size()),
        marks_(setup.budget, targets_.size()),
        buckets_(plan_),
        arrivals_(plan_, setup.budget) {
    if (!plan_.permitsAll()) finder_ = std::make_unique<CauseFinder>(plan_, setup.budget);
    for (const Connection& connection : connections) {
      if (!targets_.contains(connection.post)) continue;
      Row& row = store_[plan_.rowOf(connection.pre, connection.delay)];
      store_.reserve(row, 1);
      row.words[row.size++] = codec_.pack(connection.post - targets_.begin, connection.weight, 0);
    }
    for (Step past = std::max<Step>(step - plan_.horizon, 0) + 1; past < step; ++past) enter(past, spikes);
  }

  u64 deliver(const SpikeExchange& spikes, Step step, const Inputs& inputs) override {
    if (++stepsSinceSweep_ >= sweepInterval_) sweep();
    if (packingStep_ == step) store_.packEarly();
    if (store_.crowded()) packingStep_ = step + 1;
    enter(step, spikes);
    if (arrivals_.count() == 0) {
      settle();
      return 0;
    }
    withSum(inputs.wide(), [&]<class Sum>(Sum) {
      runWith(instructions_, [&] { delivered_ = deliverRows(inputs.sums<Sum>(step, plan_.channel) + firstInput_); });
    });
    return delivered_;
  }

  void learn(std::span<const u32> fired) override {
    if (!plan_.rule.acts()) return;
    fired_.clear();
    for (const u32 neuron : within(fired, targets_)) {
      losses_[fired_.emplace_back(neuron - targets_.begin)] += static_cast<Loss>(plan_.rule.loss(1));
    }
    if (fired_.empty() || arrivals_.count() == 0) return;
    if (plan_.permitsAll()) {
      runWith(instructions_, [&] { learnAllPairs(); });
    } else {
      longRows_ = delivered_ > kLongestSearch * arrivals_.count();
      runWith(instructions_, [&] { findCauses(); });
    }
  }

  [[gnu::noinline]] void settle() override {
    if (!finder_ || finder_->waiting() == 0) return;
    runWith(instructions_, [&] {
      for (u32 bucket = 0; bucket < buckets_.count(); ++bucket) learnBucket(bucket);
    });
  }

  u64 count() const override {
    u64 living = 0;
    for (const Row& row : store_.rows()) {
      living += static_cast<u64>(std::ranges::count_if(row, [&](Word word) { return isAlive(word); }));
    }
    return living;
  }

  void append(Range sources, std::vector<Connection>& connections) const override {
    for (u32 pre = sources.begin; pre < sources.end; ++pre) {
      for (u32 delay = 1; delay <= plan_.horizon; ++delay) {
        for (const Word word : store_[plan_.rowOf(pre, delay)]) {
          if (isAlive(word)) {
            connections.push_back({pre, targets_.begin + codec_.targetOf(word), delay, weightOf(word)});
          }
        }
      }
    }
  }

 private:
  using Row = DynamicRow<Word>;
  using Loss = DynamicCodec<Word>::Loss;
  using Arrival = Arrivals::Arrival;
  using Cause = CauseFinder::Cause;

  // Up to this mean length of a row, searching it for each cause is faster than sorting the causes by row.
  static constexpr u64 kLongestSearch = 256;
  static constexpr u64 kMostWaitingCauses = 1 << 20;

  i64 weightOf(Word word) const { return codec_.weightOf(word, losses_[codec_.targetOf(word)]); }
  bool isAlive(Word word) const { return HebbianRule::survives(weightOf(word)); }

  void sweep() {
    settle();
    for (Row& row : store_.rows()) {
      row.size =
          static_cast<u32>(std::remove_if(row.begin(), row.end(), [&](Word w) { return !isAlive(w); }) - row.begin());
    }
    stepsSinceSweep_ = 0;
  }

  void enter(Step step, const SpikeExchange& spikes) {
    if (finder_) finder_->enter(step);
    arrivals_.enter(step, spikes, [&](u32 source) {
      if (finder_) finder_->toggle(source);
    });
  }

  Row* rowsOf(u32 bucket) const { return &store_[buckets_.firstRowOf(bucket)]; }

  // Calls visit(row, item) for each item, with its row's header and words fetched in good time.
  template <class Item, class Visitor>
  static void forEachRow(Row* rows, std::span<Item> items, Visitor visit) {
    constexpr std::size_t kAhead = 16;
    const std::size_t count = items.size();
    for (std::size_t i = 0; i < std::min(2 * kAhead, count); ++i) __builtin_prefetch(rows + items[i].row);
    for (std::size_t i = 0; i < std::min(kAhead, count); ++i) rows[items[i].row].prefetch();
    std::size_t i = 0;
    for (; i + 2 * kAhead < count; ++i) {
      __builtin_prefetch(rows + items[i + 2 * kAhead].row);
      rows[items[i + kAhead].row].prefetch();
      visit(rows[items[i].row], items[i]);
    }
    for (; i < count; ++i) {
      if (i + kAhead < count) rows[items[i + kAhead].row].prefetch();
      visit(rows[items[i].row], items[i]);
    }
  }

  // The last step's causes lie next to the rows that deliver now, so each bucket learns and delivers in one visit.
  template <class Sum>
  u64 deliverRows(Sum* sums) {
    RowDelivery<Word, Sum> delivery(codec_, losses_.data(), static_cast<Sum>(plan_.unit), sums);
    for (u32 bucket = 0; bucket < buckets_.count(); ++bucket) {
      if (finder_) learnBucket(bucket);
      forEachRow(rowsOf(bucket), arrivals_.in(bucket), [&](Row& row, Arrival /*arrival*/) { delivery.add(row); });
    }
    return delivery.finish();
  }

  void findCauses() {
    for (std::size_t i = 0; i < fired_.size(); ++i) {
      const auto upcoming = [&](std::size_t ahead) { return fired_[std::min(i + ahead, fired_.size() - 1)]; };
      permitted_.prefetchPlace(upcoming(6));
      finder_->find(fired_[i], permitted_.sourcesOf(fired_[i]), permitted_.sourcesOf(upcoming(2)));
      if (finder_->waiting() > kMostWaitingCauses) settle();
    }
  }

  void learnBucket(u32 bucket) {
    finder_->drain(bucket, [&](std::span<Cause> causes) {
      if (longRows_) {
        learnByRow(causes, rowsOf(bucket));
      } else {
        strengthenExisting(causes, rowsOf(bucket));
        createOthers(causes, rowsOf(bucket));
      }
    });
  }

  void strengthenExisting(std::span<Cause> causes, Row* rows) {
    const Word mask = codec_.targetMask();
    forEachRow(rows, causes, [&](const Row row, Cause& cause) {
      Word* const word = row.find(cause.target, mask);
      if (word == nullptr) return;
      *word = codec_.strengthened(plan_.rule, *word, losses_[cause.target]);
      cause.target = kNoNeuron;
    });
  }

  void createOthers(std::span<const Cause> causes, Row* rows) {
    const DynamicCodec<Word> codec = codec_;
    const HebbianRule rule = plan_.rule;
    const Loss* const losses = losses_.data();
    for (const Cause cause : causes) {
      if (cause.target == kNoNeuron) continue;
      Row& row = rows[cause.row];
      store_.reserve(row, 1);
      const Word word = codec.created(rule, cause.target, losses[cause.target]);
      row.words[row.size++] = word;
    }
  }

  [[gnu::noinline]] void learnByRow(std::span<Cause> causes, Row* rows) {
    std::ranges::sort(causes, {}, &Cause::row);
    std::vector<u32> targets;
    for (std::size_t i = 0; i < causes.size(); ++i) {
      targets.push_back(causes[i].target);
      if (i + 1 < causes.size() && causes[i + 1].row == causes[i].row) continue;
      learnRow(rows[causes[i].row], targets, kNoNeuron);
      targets.clear();
    }
  }

  void learnAllPairs() {
    for (u32 bucket = 0; bucket < buckets_.count(); ++bucket) {
      for (const Arrival arrival : arrivals_.in(bucket)) {
        learnRow(rowsOf(bucket)[arrival.row], fired_, plan_.from.begin + arrival.source - targets_.begin);
      }
    }
  }

  // Learns for all of a row's causes, which are `targets` but for `barred`, in one pass over it.
  void learnRow(Row& row, std::span<const u32> targets, u32 barred) {
    store_.reserve(row, static_cast<u32>(targets.size()));
    const DynamicCodec<Word> codec = codec_;
    const HebbianRule rule = plan_.rule;
    const Loss* const losses = losses_.data();
    const Row old = row;
    u8* const marks = marks_.data();
    for (const u32 target : targets) marks[target] = static_cast<u8>(target != barred);
    for (u32 first = 0; first < old.size; first += Row::kBlock) {
      Word* const block = old.words + first;
      u8 marked = 0;
      for (u32 i = 0; i < Row::kBlock; ++i) marked |= marks[codec.targetOf(block[i])];
      for (u32 i = 0; marked != 0 && i < std::min(Row::kBlock, old.size - first); ++i) {
        const u32 target = codec.targetOf(block[i]);
        if (std::exchange(marks[target], 0) != 0) block[i] = codec.strengthened(rule, block[i], losses[target]);
      }
    }
    Word* end = old.end();
    for (const u32 target : targets) {
      if (std::exchange(marks[target], 0) != 0) *end++ = codec.created(rule, target, losses[target]);
    }
    row.size = static_cast<u32>(end - old.begin());
  }

  const PathwayPlan& plan_;
  const PermittedPairs& permitted_;
  InstructionSet instructions_;
  std::atomic<Step>& packingStep_;
  Range targets_;  // words and the arrays below count from the first of these
  u32 firstInput_;
  DynamicCodec<Word> codec_;
  Step sweepInterval_;
  Step stepsSinceSweep_ = 0;
  u64 delivered_ = 0;
  bool longRows_ = false;
  RowStore<Word> store_;
  HostArray<Loss> losses_;
  HostArray<u8> marks_;  // zero between uses
  SourceBuckets buckets_;
  Arrivals arrivals_;
  std::unique_ptr<CauseFinder> finder_;  // unless all pairs are permitted
  std::vector<u32> fired_;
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
