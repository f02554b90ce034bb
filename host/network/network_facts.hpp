#pragma once

#include "checkpoint/facts.hpp"
#include "ranvier/network.hpp"

namespace ranvier {

// All of a network that its state depends on, which leaves out the duration, the trials and what is only written.
Facts factsOf(const Network& network);

}  // namespace ranvier
