// The connections of one projection, while they are read and after.
#pragma once

#include "model_file/connection_rows.hpp"
#include "ranvier/import.hpp"

namespace ranvier::import {

inline constexpr double kUsualDt = 0.1;
inline constexpr double kUsualDelay = 1;

struct Edge {
  std::uint32_t pre;
  std::uint32_t post;
  double weight = 1;
  double delay = 0;
  std::uint64_t line = 0;
};

// Few connections stay a table in the file's order. Many are packed, and the repeats of a pair are added up.
class Wiring {
 public:
  static constexpr std::size_t kMostListed = 1'000'000;

  Wiring(std::string file, bool hasDelays, double dt, const SimulationOptions& options);

  // A delay that rounds to zero becomes one step.
  void add(Edge edge);

  std::uint64_t size() const { return size_; }
  std::uint64_t raisedDelays() const { return raisedDelays_; }
  std::uint64_t shortDelays() const { return shortDelays_; }  // those of them that were not zero
  Rule finish(std::uint32_t sources) &&;

 private:
  void pack();

  bool hasDelays_;
  double dt_;
  std::uint64_t memoryLimit_;
  ConnectionTable table_;
  std::optional<RowsBuilder> builder_;
  std::uint64_t size_ = 0;
  std::uint64_t raisedDelays_ = 0;
  std::uint64_t shortDelays_ = 0;
};

using SharedRows = std::shared_ptr<const ConnectionRows>;

// These take what Wiring::finish gave.
bool hasDelays(const Rule& rule);
SharedRows rowsOf(const Rule& rule, std::uint32_t sources);

template <class Visit>
void forEachEdge(const ConnectionRows& rows, std::uint32_t pre, Visit visit) {
  for (std::uint64_t i = rows.starts[pre]; i < rows.starts[pre + 1]; ++i) {
    visit(Edge{pre, rows.post[i], rows.weight[rows.kind[i]], rows.delay.empty() ? 0 : rows.delay[rows.kind[i]]});
  }
}

template <class Visit>
void forEachEdge(const Rule& rule, Visit visit) {
  if (const auto* rows = std::get_if<SharedRows>(&rule)) {
    for (std::uint32_t pre = 0; pre + 1 < (*rows)->starts.size(); ++pre) forEachEdge(**rows, pre, visit);
    return;
  }
  const auto& table = std::get<ConnectionTable>(rule);
  for (std::size_t i = 0; i < table.pre.size(); ++i) {
    visit(Edge{table.pre[i], table.post[i], table.weight[i], table.delay.empty() ? 0 : table.delay[i]});
  }
}

std::size_t populationIndex(const Network& network, const Populations& one);

// Fills in the neurons, the pairs and the cell with the most targets.
void countPairs(Connectome& connectome);

std::string sayRaisedDelays(std::uint64_t count, double dt);

}  // namespace ranvier::import
