// Writes spikes in SONATA's HDF5 format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

namespace ranvier {

// False in a build without HDF5.
bool hasSonata();

// Throws InputError in such a build.
void requireSonata();

// Throws Error if the disk refuses anything, so `close` must be called.
class SonataSpikeFile {
 public:
  explicit SonataSpikeFile(const std::filesystem::path& file);
  SonataSpikeFile(SonataSpikeFile&&) noexcept;
  SonataSpikeFile& operator=(SonataSpikeFile&&) noexcept;
  ~SonataSpikeFile();

  // Returns the population's number, from 0. If all its neurons' names are whole numbers, those are the node ids;
  // otherwise the indices are. In its own name, "/", "." and "%" become "%2F", "%2E" and "%25".
  std::size_t addPopulation(const std::string& name, std::span<const std::string> neuronNames);

  // Within a population, spikes come in the order of their times.
  void add(std::size_t population, std::uint32_t neuron, double time);

  void close();

 private:
  struct Contents;
  std::unique_ptr<Contents> contents_;
};

}  // namespace ranvier
