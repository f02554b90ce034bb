#include "common/backend.hpp"

#include <array>
#include <numeric>

namespace ranvier::kernels {

namespace {

// A stable radix sort by one field, whose values lie in `range`.
void sortBy(u32 Connection::* field, Range range, std::vector<Connection>& items, std::vector<Connection>& spare) {
  constexpr u32 kDigitBits = 8;
  constexpr u32 kDigits = 1 << kDigitBits;
  for (u32 shift = 0; u64{range.size() - 1} >> shift != 0; shift += kDigitBits) {
    const auto digitOf = [&](const Connection& item) { return (item.*field - range.begin) >> shift & (kDigits - 1); };
    std::array<std::size_t, kDigits> next{};
    for (const Connection& item : items) ++next[digitOf(item)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});
    for (const Connection& item : items) spare[next[digitOf(item)]++] = item;
    items.swap(spare);
  }
}

}  // namespace

std::vector<Connection> Trial::dynamic(u32 pathway, Range sources) const {
  std::vector<Connection> found;
  appendDynamic(pathway, sources, found);
  std::vector<Connection> spare(found.size());
  sortBy(&Connection::delay, {1, plan_.pathways[pathway].horizon + 1}, found, spare);
  sortBy(&Connection::post, plan_.pathways[pathway].to, found, spare);
  sortBy(&Connection::pre, sources, found, spare);
  return found;
}

HostPlastic Trial::plastic() const {
  HostPlastic state = copyPlastic();
  for (const PlasticPlan& own : plan_.plastic) {
    if (!own.learns) continue;
    const PlasticView view(plan_.view().plastic, own, state.view());
    forEachSynapse(plan_, own, [&](u64 row, u64 synapse) { view.catchUp(row, synapse); });
    for (u32 post = own.to.begin; post < own.to.end; ++post) view.forgetHistory(post);
  }
  return state;
}

TrialState Trial::save() const {
  TrialState state{trial_, step(), synapticEvents(), neurons(), plastic(), recentSpikes(), {}};
  for (u32 pathway = 0; pathway < plan_.pathways.size(); ++pathway) {
    state.dynamic.push_back(dynamic(pathway, plan_.pathways[pathway].from));
  }
  return state;
}

}  // namespace ranvier::kernels
