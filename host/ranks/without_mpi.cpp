// Takes the place of mpi.cpp where there is no MPI.
#include "ranks/launched.hpp"
#include "ranvier/error.hpp"

namespace ranvier {

std::shared_ptr<Ranks> startMpi() {
  throw InputError("several processes were started together, but this ranvier was built without MPI");
}

}  // namespace ranvier
