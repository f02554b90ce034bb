#include "drn/fit_ledger.hpp"

namespace ranvier::drn {
namespace {

using kernels::u32;
using kernels::drn::Fit;

// A fit that has not begun has no state, and one that is done needs only its delays.
void passState(Archive& archive, Fit& fit) {
  archive(fit.step);
  expect(fit.step <= fit.recipe.steps);
  if (fit.step == 0) return;
  const std::size_t count = fit.model.shape.delays();
  std::array state{std::span(fit.model.delays, count), std::span(fit.mean, count), std::span(fit.meanSquare, count)};
  archive(state[0]);
  expect(std::ranges::all_of(state[0], [&](float delay) { return delay >= 0 && delay <= fit.recipe.maxDelay; }));
  if (fit.step < fit.recipe.steps) archive(state[1], state[2]);
}

Bytes recordOf(u32 place, Fit fit) {
  Archive archive;
  archive(place);
  passState(archive, fit);
  return archive.take();
}

}  // namespace

FitLedger::FitLedger(const Options& options, Facts facts)
    : options_(options.checkpoint), peers_(options.hardware.ranks), facts_(std::move(facts)) {
  check(options_);
  if (!resumes(options_, peers_)) return;
  reader_ = std::make_unique<CheckpointReader>(options_.file, JobKind::kTraining, facts_);
  reader_->read([&](const RecordSource& source) {
    std::uint64_t count = 0;
    for (unpack(source(), count); count > 0; --count) {
      const Record record = source();
      records_.emplace_back(record.begin(), record.end());
    }
  });
  reader_->expectEnd();
}

void FitLedger::take(Record record) {
  Archive archive(record);
  u32 place = 0;
  archive(place);
  expect(place < fits_.size());
  passState(archive, fits_[place]);
  archive.expectEnd();
}

void FitLedger::begin(std::span<Fit> fits) {
  fits_ = fits;
  if (first_ >= records_.size()) return;
  reader_->read([&](const RecordSource& /*source*/) {
    expect(first_ + fits.size() <= records_.size());
    for (const Bytes& record : std::span(records_).subspan(first_, fits.size())) take(record);
  });
}

void FitLedger::share(std::span<const u32> own) {
  for (u32 rank = 0; peers_.count() > 1 && rank < peers_.count(); ++rank) {
    const auto tell = [&](const RecordSink& sink) {
      for (const u32 place : own) sink(recordOf(place, fits_[place]));
    };
    peers_.relay(rank, tell, [&](Record record) { take(record); });
  }
}

void FitLedger::writeCheckpoint() const {
  if (options_.file.empty()) return;
  ranvier::writeCheckpoint(options_.file, JobKind::kTraining, facts_, peers_, [&](const RecordSink& sink) {
    sink(pack(std::uint64_t{first_ + fits_.size()}));
    for (const Bytes& record : std::span(records_).first(first_)) sink(record);
    for (u32 place = 0; place < fits_.size(); ++place) sink(recordOf(place, fits_[place]));
  });
}

void FitLedger::end() {
  if (options_.file.empty()) return;
  for (u32 place = 0; place < fits_.size(); ++place, ++first_) {
    if (first_ == records_.size()) records_.emplace_back();
    records_[first_] = recordOf(place, fits_[place]);
  }
}

}  // namespace ranvier::drn
