// Ranks that are threads of the test, so that it needs no launcher.
#pragma once

#include "ranvier/ranks.hpp"

namespace ranvier::test {

// Calls `work` once for each rank, all at the same time.
void onRanks(std::uint32_t count, const std::function<void(const std::shared_ptr<Ranks>&)>& work);

}  // namespace ranvier::test
