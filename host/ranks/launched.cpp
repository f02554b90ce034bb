// MPI takes a good part of a second to start, so the launcher's variables decide whether it is needed.
#include "ranks/launched.hpp"

#include <cstdlib>

namespace ranvier {
namespace {

bool namesSeveral(const char* variable) {
  const char* const value = std::getenv(variable);
  return value != nullptr && std::strtol(value, nullptr, 10) > 1;
}

}  // namespace

std::shared_ptr<Ranks> launchedRanks() {
  const bool bySlurm = std::getenv("PMIX_RANK") != nullptr && namesSeveral("SLURM_STEP_NUM_TASKS");
  if (!namesSeveral("OMPI_COMM_WORLD_SIZE") && !namesSeveral("PMI_SIZE") && !bySlurm) return nullptr;
  static const std::shared_ptr<Ranks> kWorld = startMpi();
  return kWorld;
}

}  // namespace ranvier
