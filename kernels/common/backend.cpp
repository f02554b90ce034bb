#include "common/backend.hpp"

#include <algorithm>
#include <numeric>

namespace ranvier::kernels {

std::vector<Connection> Trial::dynamic(u32 pathway, Range sources) const {
  std::vector<Connection> found;
  appendDynamic(pathway, sources, found);

  // Dealing them out by source first leaves short sorts that stay in the cache.
  std::vector<std::size_t> next(sources.size() + 1);
  for (const Connection& connection : found) ++next[connection.pre - sources.begin + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Connection> sorted(found.size());
  for (const Connection& connection : found) sorted[next[connection.pre - sources.begin]++] = connection;
  Connection* first = sorted.data();
  for (const std::size_t end : next) {
    std::ranges::sort(first, sorted.data() + end, {}, [](const Connection& c) { return u64{c.post} << 32 | c.delay; });
    first = sorted.data() + end;
  }
  return sorted;
}

TrialState Trial::save() const {
  TrialState state{trial_, step(), synapticEvents(), neurons(), recentSpikes(), {}};
  for (u32 pathway = 0; pathway < plan_.pathways.size(); ++pathway) {
    state.dynamic.push_back(dynamic(pathway, plan_.pathways[pathway].from));
  }
  return state;
}

}  // namespace ranvier::kernels
