#include "ranks/peers.hpp"

namespace ranvier {
namespace {

class Alone final : public Ranks {
 public:
  explicit Alone(const Seat& among) : Ranks({0, 1, among.rankOnMachine, among.countOnMachine}) {}

 private:
  void gather(Record own, std::span<const std::uint64_t> /*sizes*/, std::span<std::byte> all) override {
    std::ranges::copy(own, all.begin());
  }
};

}  // namespace

void Peers::relay(std::uint32_t owner, const std::function<void(const RecordSink&)>& produce,
                  const RecordSink& consume) const {
  if (ranks_ == nullptr) return produce(consume);
  const auto pass = [&](Record own) {
    const Record record = ranks_->exchange(own)[owner];
    if (!record.empty()) consume(record);
    return !record.empty();
  };
  if (rank() == owner) produce(pass);
  while (pass({})) {
  }
}

std::shared_ptr<Ranks> aloneOnSameSeat(const std::shared_ptr<Ranks>& ranks) {
  return ranks ? std::make_shared<Alone>(ranks->seat()) : nullptr;
}

}  // namespace ranvier
