// The list of neuron models. A population takes the first one that matches its names and suits its parameters.
#pragma once

#include <tuple>

#include "model/conductance.hpp"
#include "model/gif.hpp"
#include "model/izhikevich.hpp"
#include "model/lif.hpp"
#include "model/threshold.hpp"

namespace ranvier::kernels {

using NeuronModels = std::tuple<Threshold, LifCurrent<1>, LifCurrent<1, true>, LifCurrent<2>, LifCurrent<2, true>,
                                LifCurrent<2, true, true>, LifDelta, LifAlpha, LifConductance, Adex, Izhikevich, Gif>;

inline constexpr u32 kNeuronModelCount = std::tuple_size_v<NeuronModels>;

// Calls `visit` with an instance of the model at `index`.
template <u32 Candidate = 0, class Visitor>
RANVIER_HD auto withModel(u32 index, const Visitor& visit) {
  if constexpr (Candidate + 1 < kNeuronModelCount) {
    if (index != Candidate) return withModel<Candidate + 1>(index, visit);
  }
  return visit(std::tuple_element_t<Candidate, NeuronModels>{});
}

}  // namespace ranvier::kernels
