// Stands in for sonata_spikes.cpp in a build without HDF5.
#include "io/sonata_spikes.hpp"
#include "ranvier/error.hpp"

#ifndef RANVIER_HAS_HDF5
namespace ranvier {

struct SonataSpikeFile::Contents {};

bool hasSonata() { return false; }

void requireSonata() {
  throw InputError("SONATA needs HDF5, which this ranvier was built without; install libhdf5-dev and build it again");
}

SonataSpikeFile::SonataSpikeFile(const std::filesystem::path& /*file*/) { requireSonata(); }
SonataSpikeFile::SonataSpikeFile(SonataSpikeFile&&) noexcept = default;
SonataSpikeFile& SonataSpikeFile::operator=(SonataSpikeFile&&) noexcept = default;
SonataSpikeFile::~SonataSpikeFile() = default;

std::size_t SonataSpikeFile::addPopulation(const std::string& /*name*/, std::span<const std::string> /*neuronNames*/) {
  return 0;
}
void SonataSpikeFile::add(std::size_t /*population*/, std::uint32_t /*neuron*/, double /*time*/) {}
void SonataSpikeFile::close() {}

}  // namespace ranvier
#endif
