// Trials, variants, silencing and packed rows, on every device.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "model_file/connection_rows.hpp"
#include "ranvier/files.hpp"
#include "support/devices.hpp"
#include "support/networks.hpp"
#include "support/scratch.hpp"

namespace ranvier::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<Spike> finish(Simulation simulation) {
  simulation.run(10);
  return simulation.takeSpikes();
}

ON_EVERY_DEVICE(Trials);

TEST_P(Trials, EachDrawsItsOwnInitialValuesAndPicks) {
  Network network{.populations = {lifCells("cells", 20, "delta", {{"v_init", Uniform{-70, -60}}})},
                  .stimuli = {{.to = "cells", .source = Pick{2}}}};
  Simulation first = start(network);
  network.experiment.firstTrial = 17;
  EXPECT_EQ(first.trial(17).voltages("cells"), start(network).voltages("cells"));
  EXPECT_NE(first.trial(17).voltages("cells"), first.voltages("cells"));
  EXPECT_NE(finish(first.trial(17)), finish(first.trial(0)));
  first.run(3);
  first.restart(17);
  EXPECT_EQ(finish(std::move(first)), finish(start(network)));
}

TEST_P(Trials, AVariantKeepsTheConnectionsIfTheyAreTheSame) {
  Network network = chaoticNetwork();
  Simulation simulation = start(network);
  const auto buildsAfter = [&](const auto& change) {
    change();
    simulation = Simulation(network, {.device = GetParam()}, std::move(simulation));
    EXPECT_EQ(finish(simulation.trial(0)), finish(start(network)));
    return simulation.statistics().builds;
  };
  EXPECT_EQ(buildsAfter([&] { network.stimuli[1].source = Poisson{190}; }), 0);
  EXPECT_EQ(buildsAfter([&] { network.populations[2].parameters.insert_or_assign("i_offset", 900); }), 0);
  EXPECT_EQ(buildsAfter([&] { network.projections[3].delay = 0.4; }), 1);
}

TEST_P(Trials, SilencingLeavesTheOtherDrawnConnectionsAsTheyWere) {
  // Cell 3 never fires, so its connections cannot matter.
  Network network{
      .populations = {thresholdCells("a", 300, 1e6), lifCells("b", 300, "delta")},
      .projections = {{.from = "a", .to = "b", .rule = InDegree{30}, .weight = Normal{2, 1}, .delay = Uniform{1, 5}},
                      {.from = "a", .to = "b", .rule = Probability{0.3}, .weight = 0.5}},
      .pathways = {{.from = "a", .to = "b", .horizon = 2, .rule = InDegree{20}}},
      .stimuli = {{.to = "a", .source = Poisson{300}}}};
  for (int neuron = 4; neuron < 300; ++neuron) network.stimuli[0].neurons.emplace_back(neuron);
  const std::uint64_t all = start(network).statistics().connections;
  const std::vector<Spike> want = finish(start(network));
  ASSERT_FALSE(timesOf(want, 1, 0).empty());
  network.experiment.silence = {"population=a&name=3"};
  EXPECT_EQ(finish(start(network)), want);
  EXPECT_LT(start(network).statistics().connections, all - 50);

  network.experiment.silence = {"population=a"};
  Simulation silent = start(network);
  silent.fire("b", 0);
  silent.run(10);
  EXPECT_EQ(silent.statistics().connections + silent.statistics().dynamicConnections, 0);
}

TEST_P(Trials, StimulatedCellsCanLoseTheirRefractoryTime) {
  Network network{.populations = {lifCells("cells", 2, "delta", {{"refractory", 50}, {"i_offset", 1e5}})}};
  network.experiment = {.stimulate = {1}, .rate = 0, .refractory = 0};
  const std::vector<Spike> spikes = finish(start(network));
  EXPECT_EQ(timesOf(spikes, 0, 0).size(), 1);
  EXPECT_EQ(timesOf(spikes, 0, 1).size(), 9);
}

struct Tables {
  ConnectionTable plain;
  ConnectionRows packed;
};

Tables randomTables(std::uint32_t neurons) {
  std::mt19937 random(3);
  Tables tables;
  RowsBuilder builder(true);
  for (int row = 0; row < 3000; ++row) {
    ConnectionTable& plain = tables.plain;
    plain.pre.push_back(random() % neurons);
    plain.post.push_back(random() % neurons);
    plain.weight.push_back(static_cast<double>(random() % 9) - 3);
    plain.delay.push_back(static_cast<double>(1 + random() % 4));
    builder.add(plain.pre.back(), plain.post.back(), plain.weight.back(), plain.delay.back());
  }
  tables.packed = std::move(builder).finish(neurons);
  return tables;
}

TEST_P(Trials, PackedRowsActAsTheirTable) {
  const Tables tables = randomTables(100);
  EXPECT_EQ(tables.packed.weight.size(), 36);
  Network network{.populations = {thresholdCells("first", 7), lifCells("cells", 100, "delta")},
                  .projections = {{.from = "cells", .to = "cells", .rule = tables.plain, .weightScale = 1.5}},
                  .stimuli = {{.to = "cells", .source = Poisson{100}}}};
  network.experiment.silence = {"population=cells&name=50"};
  const std::vector<Spike> want = finish(start(network));
  network.projections[0].rule = std::make_shared<const ConnectionRows>(tables.packed);
  EXPECT_EQ(finish(start(network)), want);
  network.projections.clear();
  EXPECT_GT(want.size(), finish(start(network)).size());
}

class RowsFile : public testing::Test, public Scratch {
 protected:
  RowsFile() {
    write("m.toml",
          "populations.p = { model = \"lif\", names = [\"a\", \"b\", \"c\"] }\n"
          "projections = [{ from = \"p\", to = \"p\", file = \"e.bin\" }]\n"
          "pathways = [{ from = \"p\", to = \"p\", file = \"e.bin\", horizon = 1 }]\n");
  }

  void save(const std::vector<std::string>& names) const {
    writeRows(path("e.bin"), rows_, RowsScope::of(names, names));
  }

  ConnectionRows rows_{{0, 2, 2, 3}, {1, 2, 0}, {0, 1, 0}, {2.5, -1}, {1, 3}};
};

TEST_F(RowsFile, KeepsItsLayoutAndServesProjectionsAndPathways) {
  save({"a", "b", "c"});
  std::string hex;
  for (const unsigned char byte : read("e.bin")) hex += fmt::format("{:02x}", byte);
  EXPECT_EQ(hex,
            "8972616e76696572726f7773010000000300000003000000d5b8b2142e62e90c03000000000000000200000002000000"
            "0400ec7f8f002c7f00000000000000000200000000000000020000000000000003000000000000000000000000000440"
            "000000000000f0bf000000000000f03f0000000000000840010000000200000000000000000000000100000000000000");
  const Network network = readModel(path("m.toml"));
  const ConnectionTable table =
      toTable(*std::get<std::shared_ptr<const ConnectionRows>>(network.projections[0].rule), 3, 3);
  EXPECT_EQ(table.pre, (std::vector<std::uint32_t>{0, 0, 2}));
  EXPECT_EQ(table.post, std::get<ConnectionTable>(network.pathways[0].rule).post);
  EXPECT_EQ(table.weight, (std::vector{2.5, -1.0, 2.5}));
  EXPECT_EQ(table.delay, (std::vector{1.0, 3.0, 1.0}));
}

TEST_F(RowsFile, RefusesOtherNamesAndAnyDamage) {
  const auto open = [&] { Simulation(readModel(path("m.toml"))); };
  save({"b", "a", "c"});
  EXPECT_THAT(open, ThrowsMessage<InputError>(HasSubstr("in another order")));
  save({"a", "b", "c"});
  const std::string whole = read("e.bin");
  for (std::size_t i = 0; i < whole.size(); ++i) {
    write("e.bin", whole.substr(0, i));
    EXPECT_THROW(open(), InputError) << i;
    write("e.bin", whole.substr(0, i) + static_cast<char>(whole[i] ^ 0x40) + whole.substr(i + 1));
    EXPECT_THROW(open(), InputError) << i;
  }
  rows_.post[1] = 3;
  save({"a", "b", "c"});
  EXPECT_THAT(open, ThrowsMessage<InputError>(HasSubstr("do not fit")));
}

}  // namespace
}  // namespace ranvier::test
