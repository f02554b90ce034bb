#include "run/summary.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "network/place.hpp"
#include "simulation/machine.hpp"

namespace ranvier {

double durationOf(const Network& network) {
  if (!network.duration) Place(network.origin, "the network").fail("there is no duration; set one, or pass --duration");
  return *network.duration;
}

nlohmann::ordered_json summarise(const std::vector<std::string>& populations, const std::string& device,
                                 double duration, const Statistics& statistics, double resumedFrom) {
  nlohmann::json rates = nlohmann::json::object();
  for (std::size_t i = 0; i < populations.size(); ++i) rates[populations[i]] = statistics.rates[i];
  return {
      {"device_description", device},
      {"duration", duration},
      {"neurons", statistics.neurons},
      {"connections", statistics.connections},
      {"dynamic_connections", statistics.dynamicConnections},
      {"delays_raised", statistics.raisedDelays},
      {"spikes", statistics.spikes},
      {"synaptic_events", statistics.synapticEvents},
      {"build_seconds", statistics.buildSeconds},
      {"realtime_factor", duration > resumedFrom ? 1000 * statistics.runSeconds / (duration - resumedFrom) : 0},
      {"peak_bytes", peakProcessBytes()},
      {"network_bytes", statistics.peakBytes},
      {"rates", rates},
      {"resumed_from_ms", resumedFrom},
      {"connections_by_rank", statistics.connectionsByRank},
  };
}

nlohmann::ordered_json summarise(const Network& network, const std::string& device, double duration,
                                 const Statistics& statistics) {
  std::vector<std::string> names(network.populations.size());
  std::ranges::transform(network.populations, names.begin(), &Population::name);
  return summarise(names, device, duration, statistics);
}

}  // namespace ranvier
