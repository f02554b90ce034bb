#include "io/sonata_spikes.hpp"

#include <fmt/format.h>

#include <array>

#include "base/text.hpp"
#include "io/hdf5.hpp"

namespace ranvier {
namespace {

constexpr std::size_t kChunk = 4096;
constexpr std::array<std::uint32_t, 1> kMagic{0x0A7A};
constexpr std::array<std::uint32_t, 2> kVersion{0, 1};
constexpr std::array kSortings{"none", "by_id", "by_time"};

std::string groupName(const std::string& population) {
  std::string name;
  for (const char letter : population) {
    const bool reserved = letter == '/' || letter == '.' || letter == '%' || letter == '\0';
    name += reserved ? fmt::format("%{:02X}", static_cast<int>(letter)) : std::string(1, letter);
  }
  return name;
}

// Empty unless every name is a number that no other name could also mean, as 007 does 7.
std::vector<std::uint64_t> idsOf(std::span<const std::string> names) {
  std::vector<std::uint64_t> ids;
  for (const std::string& name : names) {
    const std::optional<std::uint64_t> id = parseIndex(name);
    if (!id || (name.size() > 1 && name[0] == '0')) return {};
    ids.push_back(*id);
  }
  return ids;
}

struct Train {
  Hdf5Node storedTimes;
  Hdf5Node storedNodes;
  std::vector<std::uint64_t> ids;
  std::vector<double> times{};
  std::vector<std::uint64_t> nodes{};

  void store() {
    storedTimes.append<double>(times);
    storedNodes.append<std::uint64_t>(nodes);
    times.clear();
    nodes.clear();
  }
};

}  // namespace

struct SonataSpikeFile::Contents {
  Hdf5Node file;
  Hdf5Node spikes;
  std::vector<Train> trains;
};

bool hasSonata() { return true; }

void requireSonata() {}

SonataSpikeFile::SonataSpikeFile(const std::filesystem::path& file) {
  const Hdf5Node root = Hdf5Node::create(file);
  root.setAttribute("magic", kMagic);
  root.setAttribute("version", kVersion);
  contents_ = std::make_unique<Contents>(Contents{root, root.addGroup("spikes"), {}});
}

SonataSpikeFile::SonataSpikeFile(SonataSpikeFile&&) noexcept = default;
SonataSpikeFile& SonataSpikeFile::operator=(SonataSpikeFile&&) noexcept = default;
SonataSpikeFile::~SonataSpikeFile() = default;

std::size_t SonataSpikeFile::addPopulation(const std::string& name, std::span<const std::string> neuronNames) {
  const Hdf5Node group = contents_->spikes.addGroup(groupName(name));
  group.setChoice("sorting", kSortings, 2);
  contents_->trains.push_back({group.addList<double>("timestamps", kChunk),
                               group.addList<std::uint64_t>("node_ids", kChunk), idsOf(neuronNames)});
  contents_->trains.back().storedTimes.setAttribute("units", "ms");
  return contents_->trains.size() - 1;
}

void SonataSpikeFile::add(std::size_t population, std::uint32_t neuron, double time) {
  Train& train = contents_->trains[population];
  train.times.push_back(time);
  train.nodes.push_back(train.ids.empty() ? neuron : train.ids[neuron]);
  if (train.times.size() == 4 * kChunk) train.store();
}

void SonataSpikeFile::close() {
  for (Train& train : contents_->trains) train.store();
  contents_->file.flush();
  contents_.reset();
}

}  // namespace ranvier
