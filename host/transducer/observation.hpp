// Plays chosen letters to a network, and names what it does in each window.
#pragma once

#include <unordered_map>

#include "common/breeder.hpp"
#include "transducer/problem.hpp"

namespace ranvier::recognisers {

// Streams of equal length, each played from rest.
struct Script {
  u32 length = 0;
  Word letters;  // by stream and position

  u32 streams() const { return static_cast<u32>(letters.size() / length); }
};

// A label is which interneurons fired at least twice in a window's tail, and whether the output fired in it at all.
class Observer {
 public:
  Observer(const Problem& problem, Circuit circuit, u64 key, kernels::evolve::HostPasses passes)
      : problem_(problem), circuit_(std::move(circuit)), key_(key), passes_(passes) {}

  const Problem& problem() const { return problem_; }
  const Circuit& circuit() const { return circuit_; }
  u64 freshKey() { return keyFor(key_, KeyUse::kTransducer, 0, keys_++); }
  u64 networkSteps() const { return networkSteps_; }

  Script hardScript(u64 letters);

  // The number of each window's label. The script's streams must fill whole packs.
  std::vector<u32> play(const Script& script);

  bool fires(u32 label, u32 neuron) const;
  bool outputFires(u32 label) const { return fires(label, circuit_.output); }

 private:
  const Problem& problem_;
  Circuit circuit_;
  u64 key_;
  kernels::evolve::HostPasses passes_;
  u64 keys_ = 0;
  u64 networkSteps_ = 0;
  std::vector<std::u32string> labels_;
  std::unordered_map<std::u32string, u32> numbers_;
};

}  // namespace ranvier::recognisers
