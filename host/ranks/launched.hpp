#pragma once

#include "ranvier/ranks.hpp"

namespace ranvier {

// All processes of MPI_COMM_WORLD. Throws InputError in a build without MPI.
std::shared_ptr<Ranks> startMpi();

}  // namespace ranvier
