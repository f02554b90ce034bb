// What the operating system says about memory.
#pragma once

#include <cstdint>
#include <string>

namespace ranvier {

// What this process could still use, within its container's or job's limit if it has one.
std::uint64_t availableHostBytes();

std::uint64_t peakProcessBytes();

// Such as "1.25 GB".
std::string formatBytes(double bytes);

}  // namespace ranvier
