#include "import/wiring.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/math.hpp"
#include "network/place.hpp"
#include "simulation/machine.hpp"

namespace ranvier::import {
namespace {

using kernels::u32;
using kernels::u64;

constexpr u64 kBytesForEach = 20;

// Tells whether a source has met a target before. Sources must come one after the other.
class Visits {
 public:
  explicit Visits(std::size_t targets) : last_(targets, UINT32_MAX) {}
  bool isFirst(u32 source, std::size_t target) { return std::exchange(last_[target], source) != source; }

 private:
  std::vector<u32> last_;
};

bool repeatsPairs(const ConnectionRows& rows) {
  Visits visits(std::size_t{std::ranges::max(rows.post)} + 1);
  for (u32 pre = 0; pre + 1 < rows.starts.size(); ++pre) {
    for (u64 i = rows.starts[pre]; i < rows.starts[pre + 1]; ++i) {
      if (!visits.isFirst(pre, rows.post[i])) return true;
    }
  }
  return false;
}

// Opposite signs stay apart, since they may act through different synapses.
ConnectionRows withRepeatsAdded(ConnectionRows rows) {
  RowsBuilder builder(!rows.delay.empty());
  const auto sources = static_cast<u32>(rows.starts.size() - 1);
  std::vector<std::size_t> latest(std::size_t{std::ranges::max(rows.post)} + 1);
  std::vector<Edge> sums;
  for (u32 pre = 0; pre < sources; ++pre) {
    sums.clear();
    forEachEdge(rows, pre, [&](const Edge& edge) {
      std::size_t& place = latest[edge.post];
      if (place < sums.size() && sums[place].post == edge.post && sums[place].delay == edge.delay &&
          (sums[place].weight < 0) == (edge.weight < 0)) {
        sums[place].weight += edge.weight;
      } else {
        place = sums.size();
        sums.push_back(edge);
      }
    });
    for (const Edge& sum : sums) builder.add(pre, sum.post, sum.weight, sum.delay);
  }
  rows = {};
  return std::move(builder).finish(sources);
}

RowsBuilder builderOf(const Rule& table) {
  RowsBuilder builder(hasDelays(table));
  forEachEdge(table, [&](const Edge& edge) { builder.add(edge.pre, edge.post, edge.weight, edge.delay); });
  return builder;
}

}  // namespace

Wiring::Wiring(std::string file, bool hasDelays, double dt, const SimulationOptions& options)
    : hasDelays_(hasDelays),
      dt_(dt),
      memoryLimit_(options.memoryLimit > 0 ? options.memoryLimit : availableHostBytes() / 5 * 4),
      table_{.origin = {std::move(file)}} {}

void Wiring::pack() {
  Origin origin{table_.origin.file};
  builder_ = builderOf(std::exchange(table_, {.origin = std::move(origin)}));
}

void Wiring::add(Edge edge) {
  if (hasDelays_) {
    const double steps = kernels::math::roundToSteps(edge.delay, dt_);
    if (!(edge.delay >= 0 && steps <= kLongestDelay)) {
      Place({table_.origin.file, edge.line}, "").at("delay").delaySteps(edge.delay, dt_);
    }
    if (steps < 1) {
      shortDelays_ += edge.delay > 0 ? 1 : 0;
      edge.delay = dt_;
      ++raisedDelays_;
    }
  }
  if (size_ == kMostListed) pack();
  if (++size_ * kBytesForEach > memoryLimit_) {
    throw MemoryError(fmt::format("{}: its connections do not fit in the memory limit of {}", table_.origin.file,
                                  formatBytes(static_cast<double>(memoryLimit_))));
  }
  if (builder_) {
    builder_->add(edge.pre, edge.post, edge.weight, edge.delay);
    return;
  }
  table_.pre.push_back(edge.pre);
  table_.post.push_back(edge.post);
  table_.weight.push_back(edge.weight);
  if (hasDelays_) table_.delay.push_back(edge.delay);
  table_.origin.rowLines.push_back(edge.line);
}

Rule Wiring::finish(u32 sources) && {
  if (!builder_) return std::move(table_);
  ConnectionRows rows = std::move(*builder_).finish(sources);
  if (repeatsPairs(rows)) rows = withRepeatsAdded(std::move(rows));
  rows.origin = table_.origin;
  return std::make_shared<const ConnectionRows>(std::move(rows));
}

bool hasDelays(const Rule& rule) {
  const auto* rows = std::get_if<SharedRows>(&rule);
  return !(rows != nullptr ? (*rows)->delay : std::get<ConnectionTable>(rule).delay).empty();
}

SharedRows rowsOf(const Rule& rule, u32 sources) {
  if (const auto* rows = std::get_if<SharedRows>(&rule)) return *rows;
  return std::make_shared<const ConnectionRows>(builderOf(rule).finish(sources));
}

std::size_t populationIndex(const Network& network, const Populations& one) {
  const auto found = std::ranges::find(network.populations, one.names[0], &Population::name);
  return static_cast<std::size_t>(found - network.populations.begin());
}

// No two projections join the same populations.
void countPairs(Connectome& connectome) {
  const Network& network = connectome.network;
  ImportReport& report = connectome.report;
  u64 most = 0;
  const Population* home = nullptr;
  for (const Population& from : network.populations) {
    std::vector<u64> targets(from.names.size());
    for (const Projection& projection : network.projections) {
      if (projection.from.names[0] != from.name) continue;
      const SharedRows rows = rowsOf(projection.rule, static_cast<u32>(targets.size()));
      Visits visits(network.populations[populationIndex(network, projection.to)].names.size());
      for (u32 pre = 0; pre < targets.size(); ++pre) {
        const auto own = std::span(rows->post).subspan(rows->starts[pre], rows->starts[pre + 1] - rows->starts[pre]);
        targets[pre] += static_cast<u64>(std::ranges::count_if(own, [&](u32 to) { return visits.isFirst(pre, to); }));
      }
    }
    report.neurons += targets.size();
    for (std::size_t pre = 0; pre < targets.size(); ++pre) {
      report.pairs += targets[pre];
      if (home != nullptr && targets[pre] <= most) continue;
      most = targets[pre];
      home = &from;
      report.mostTargets = from.names[pre];
    }
  }
  if (network.populations.size() < 2) return;
  report.assumptions.push_back(
      fmt::format("The cell with the most targets is in population {}.", inQuotes(home->name)));
}

std::string sayRaisedDelays(u64 count, double dt) {
  return fmt::format("{} delays rounded to zero, and became one step of {} ms.", count, dt);
}

}  // namespace ranvier::import
