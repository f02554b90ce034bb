// Evolution in plain loops, one network at a time.
#pragma once

#include "common/breeder.hpp"

namespace ranvier::kernels::reference {

evolve::HostPasses evolutionPasses();

}  // namespace ranvier::kernels::reference
