#include "io/sonata_spikes.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "io/hdf5.hpp"
#include "ranvier/error.hpp"
#include "support/scratch.hpp"

namespace ranvier::test {
namespace {

#ifdef RANVIER_HAS_HDF5

using testing::ElementsAre;
using Names = std::vector<std::string>;

TEST(SonataSpikes, NodeIdsAreTheNamesIfThoseAreNumbersAndOtherwiseIndices) {
  const Scratch scratch;
  SonataSpikeFile file(scratch.path("s.h5"));
  file.addPopulation("fly", Names{"720575940602398473", "720575940602398474"});
  file.addPopulation("L2/3", Names{"7", "007"});
  file.addPopulation(".", {});
  for (const std::size_t population : {0, 1}) {
    file.add(population, 1, 0.1);
    file.add(population, 0, 2.5);
  }
  file.close();

  const Hdf5Node spikes = Hdf5Node::open(scratch.path("s.h5")).at("spikes");
  EXPECT_THAT(spikes.members(), ElementsAre("%2E", "L2%2F3", "fly"));
  EXPECT_THAT(spikes.at("fly").at("node_ids").ids(), ElementsAre(720575940602398474, 720575940602398473));
  EXPECT_THAT(spikes.at("fly").at("timestamps").numbers(), ElementsAre(0.1, 2.5));
  EXPECT_EQ(spikes.at("fly").at("timestamps").textAttribute("units"), "ms");
  EXPECT_THAT(spikes.at("L2%2F3").at("node_ids").ids(), ElementsAre(1, 0));
  EXPECT_EQ(spikes.at("%2E").at("node_ids").size(), 0);
}

TEST(SonataSpikes, LongTrainsAreKeptWholeAndGiveEqualBytes) {
  const Scratch scratch;
  std::vector<std::uint64_t> neurons(40'000);
  for (std::size_t spike = 0; spike < neurons.size(); ++spike) neurons[spike] = spike % 97;
  for (const char* name : {"a.h5", "b.h5"}) {
    SonataSpikeFile file(scratch.path(name));
    const std::size_t population = file.addPopulation("cells", {});
    for (std::size_t i = 0; i < neurons.size(); ++i) file.add(population, neurons[i], static_cast<double>(i));
    file.close();
  }
  EXPECT_EQ(Hdf5Node::open(scratch.path("a.h5")).at("spikes").at("cells").at("node_ids").ids(), neurons);
  EXPECT_TRUE(scratch.read("a.h5") == scratch.read("b.h5"));
  EXPECT_THROW(SonataSpikeFile(scratch.path("missing/a.h5")), Error);
}

#else

TEST(SonataSpikes, ABuildWithoutHdf5SaysWhatItLacks) {
  EXPECT_THAT(requireSonata, testing::ThrowsMessage<InputError>(testing::HasSubstr("libhdf5-dev")));
}

#endif

}  // namespace
}  // namespace ranvier::test
