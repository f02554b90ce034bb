#include "reference/pathway.hpp"

#include <algorithm>

namespace ranvier::kernels::reference {

Pathway::Pathway(const PathwayPlan& plan, const PermittedSources& permitted, MemoryBudget& budget)
    : plan_(plan), permitted_(permitted), lease_(budget, 0), incoming_(plan.to.size()) {}

void Pathway::set(const Connection& connection) {
  const Origin origin{connection.pre, connection.delay};
  auto& incoming = incoming_[connection.post - plan_.to.begin];
  if (!incoming.contains(origin)) lease_.resize(lease_.bytes() + kBytesEach);
  incoming[origin] = connection.weight;
  targets_[origin].insert(connection.post);
}

void Pathway::remove(Origin origin, u32 post) {
  incoming_[post - plan_.to.begin].erase(origin);
  targets_[origin].erase(post);
  if (targets_[origin].empty()) targets_.erase(origin);
  lease_.resize(lease_.bytes() - kBytesEach);
}

std::vector<Origin> Pathway::arrivals(const SpikeRing& spikes, Step step) const {
  std::vector<Origin> origins;
  for (u32 delay = 1; delay <= plan_.horizon; ++delay) {
    for (const u32 pre : spikes.at(step - delay)) {
      if (plan_.from.contains(pre)) origins.emplace_back(pre, delay);
    }
  }
  return origins;
}

bool Pathway::permits(u32 pre, u32 post) const {
  return plan_.permitsAll() ? pre != post : std::ranges::binary_search(permitted_[post - plan_.to.begin], pre);
}

void Pathway::deliver(const SpikeRing& spikes, Step step, const std::function<void(u32, i64)>& add) const {
  for (const Origin& origin : arrivals(spikes, step)) {
    const auto row = targets_.find(origin);
    if (row == targets_.end()) continue;
    for (const u32 post : row->second) add(post, incoming_[post - plan_.to.begin].at(origin) * plan_.unit);
  }
}

void Pathway::learn(const SpikeRing& spikes, Step step) {
  if (!plan_.rule.acts()) return;
  const std::vector<Origin> origins = arrivals(spikes, step);
  for (const u32 post : spikes.at(step)) {
    if (!plan_.to.contains(post)) continue;
    std::set<Origin> causes;
    for (const Origin& origin : origins) {
      if (permits(origin.first, post)) causes.insert(origin);
    }

    auto& incoming = incoming_[post - plan_.to.begin];
    std::vector<Origin> dead;
    for (auto& [origin, weight] : incoming) {
      if (causes.contains(origin)) continue;
      weight -= static_cast<i64>(plan_.rule.loss(1));
      if (!HebbianRule::survives(weight)) dead.push_back(origin);
    }
    for (const Origin& origin : dead) remove(origin, post);
    for (const Origin& origin : causes) {
      set({origin.first, post, origin.second, plan_.rule.ofCause(incoming.contains(origin) ? incoming[origin] : 0)});
    }
  }
}

void Pathway::append(Range sources, std::vector<Connection>& connections) const {
  for (auto row = targets_.lower_bound({sources.begin, 0}); row != targets_.lower_bound({sources.end, 0}); ++row) {
    const auto& [origin, posts] = *row;
    for (const u32 post : posts) {
      connections.push_back({origin.first, post, origin.second, incoming_[post - plan_.to.begin].at(origin)});
    }
  }
}

}  // namespace ranvier::kernels::reference
