// The Hebbian rule of docs/model.md, in whole units of weight. It acts when the target of a connection fires.
#pragma once

#include "model/portable.hpp"

namespace ranvier::kernels {

struct HebbianRule {
  i64 initial = 0;
  i64 strengthen = 0;
  i64 weaken = 0;
  i64 limit = 0;

  // A rule of zeros stands for learning that is switched off.
  RANVIER_HD bool acts() const { return initial > 0; }

  // The new weight of a cause. A weight of zero stands for a connection that does not exist yet.
  RANVIER_HD i64 ofCause(i64 weight) const {
    if (weight <= 0) return initial;
    return weight + strengthen < limit ? weight + strengthen : limit;
  }

  // What a connection that was no cause loses over so many spikes of its target, modulo 2^64.
  RANVIER_HD u64 loss(u64 spikes) const { return static_cast<u64>(weaken) * spikes; }

  RANVIER_HD static bool survives(i64 weight) { return weight > 0; }
};

}  // namespace ranvier::kernels
