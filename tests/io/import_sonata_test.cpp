#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "io/hdf5.hpp"
#include "ranvier/files.hpp"
#include "support/scratch.hpp"

#ifdef RANVIER_HAS_HDF5
namespace ranvier::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Ids = std::vector<std::uint64_t>;
using Numbers = std::vector<double>;

constexpr std::uint64_t kFirst = 720575940602398473;
constexpr std::uint64_t kSecond = kFirst + 1;

template <class Number>
Hdf5Node addList(const Hdf5Node& group, const std::string& name, const std::vector<Number>& values) {
  Hdf5Node list = group.addList<Number>(name, 16);
  list.append<Number>(values);
  return list;
}

// Two virtual cells drive two IntFire1 cells, which have the same ids in a double.
class Sonata : public testing::Test, public Scratch {
 protected:
  void SetUp() override {
    write("config.json", R"({"network": "circuit.json", "simulation": "${configdir}/simulation.json"})");
    write("circuit.json", R"({"manifest": {"$HERE": "$BASE/.", "$BASE": "."},
      "components": {"point_neuron_models_dir": "$HERE", "synaptic_models_dir": "$HERE"},
      "networks": {"nodes": [{"nodes_file": "$HERE/nodes.h5", "node_types_file": "node_types.csv"}],
                   "edges": [{"edges_file": "edges.h5", "edge_types_file": "edge_types.csv"},
                             {"edges_file": "absent.h5", "enabled": false}]}})");
    setInput(R"("input_type": "spikes", "module": "h5", "input_file": "spikes.h5", "node_set": "in")");
    setModel("nrn:IntFire1", R"({"tau": 0.024, "refrac": 0.003, "type": "NEURON_IntFire1"})");
    write("edge_types.csv", "edge_type_id syn_weight delay dynamics_params\n5 0.25 2.0 exc.json\n6 0.5 0 inh.json\n");
    write("exc.json", R"({"sign": 1})");
    write("inh.json", R"({"sign": -1})");

    const Hdf5Node nodes = Hdf5Node::create(path("nodes.h5")).addGroup("nodes");
    addList(nodes.addGroup("in"), "node_type_id", Ids{1, 1});
    const Hdf5Node cells = nodes.addGroup("v1");
    addList(cells, "node_type_id", Ids{1, 1});
    addList(cells, "node_id", Ids{kSecond, kFirst});
    addList(cells, "node_group_id", Ids{0, 0});
    addList(cells, "node_group_index", Ids{1, 0});
    addList(cells.addGroup("0"), "x", Numbers{0.5, 7});

    const Hdf5Node edges = Hdf5Node::create(path("edges.h5")).addGroup("edges").addGroup("in_to_v1");
    addList(edges, "source_node_id", Ids{0, 0, 1}).setAttribute("node_population", "in");
    addList(edges, "target_node_id", Ids{kFirst, kSecond, kFirst}).setAttribute("node_population", "v1");
    addList(edges, "edge_type_id", Ids{5, 5, 6});
    addList(edges.addGroup("0"), "nsyns", Ids{5, 4, 1});

    const Hdf5Node spikes = Hdf5Node::create(path("spikes.h5")).addGroup("spikes");
    addList(spikes, "gids", Ids{0, 0, 0, 1, 9});
    addList(spikes, "timestamps", Numbers{10, 200, 400, 401, 5});
  }

  void setInput(const std::string& keys) {
    write("simulation.json", R"({"run": {"tstop": 450, "dt": 0.5}, "inputs": {"drive": {)" + keys + "}}}");
  }

  void setModel(const std::string& model, const std::string& parameters) {
    write("node_types.csv",
          "node_type_id population model_type model_template dynamics_params\n"
          "1 in virtual NULL NULL\n1 v1 point_neuron " +
              model + " cell.json\n");
    write("cell.json", parameters);
  }

  ImportReport import() {
    ImportOptions options;
    options.output = {path("out"), true};
    return importConnectome(path("config.json"), options);
  }

  void expectRefusal(const std::string& message) {
    EXPECT_THAT([&] { import(); }, ThrowsMessage<InputError>(HasSubstr(message)));
  }
};

TEST_F(Sonata, IntFireCellsFireAboveOneAfterTheirInputsDelay) {
  const ImportReport report = import();
  EXPECT_EQ(report.neurons, 4);
  EXPECT_EQ(report.rows, 3);
  EXPECT_EQ(report.pairs, 3);
  EXPECT_EQ(report.weightSum, 1.25 + 1 - 0.5);
  EXPECT_EQ(report.raisedDelays, 1);
  EXPECT_EQ(report.skippedInputs, 1);
  EXPECT_THAT(read("out/v1_neurons.csv"), HasSubstr("720575940602398474,cell.json,nrn:IntFire1,point_neuron,1,7\n"));
  ASSERT_EQ(ranvier("run out/model.toml --out run").status, 0);
  // The second cell reaches exactly 1 at first, and inhibition holds back the first at last.
  EXPECT_EQ(read("run/spikes.csv"), fmt::format("time,population,neuron\n10,in,0\n12,v1,{0}\n200,in,0\n202,v1,{1}\n"
                                                "202,v1,{0}\n400,in,0\n401,in,1\n",
                                                kFirst, kSecond));
}

TEST_F(Sonata, NestCellsTakeTheirParametersAndCurrentsGoToNodeSets) {
  setModel("nest:iaf_psc_alpha", R"({"E_L": -78, "C_m": 239})");
  setInput(R"("input_type": "current_clamp", "module": "IClamp", "amp": 900, "delay": 100, "duration": 50,
              "node_set": {"population": "v1", "x": [0.5, 3]})");
  import();
  const Network network = readModel(path("out/model.toml"));
  const Population& cells = network.populations[1];
  EXPECT_EQ(cells.synapse, "alpha");
  EXPECT_EQ(std::get<double>(cells.parameters.at("v_rest").form), -78);
  EXPECT_EQ(std::get<double>(cells.parameters.at("v_init").form), -70);
  Simulation simulation(network);
  simulation.run(450);
  const std::vector<Spike> spikes = simulation.takeSpikes();
  ASSERT_FALSE(spikes.empty());
  for (const Spike& spike : spikes) EXPECT_TRUE(spike.neuron == 1 && spike.time > 100 && spike.time <= 150);
}

TEST_F(Sonata, InputsMayBeTablesOrHaveGroupsForPopulations) {
  write("spikes.csv", "timestamps population node_ids\n1.5 in 1\n2 other 0\n");
  setInput(R"("input_type": "spikes", "module": "csv", "input_file": "spikes.csv", "node_set": ["in"])");
  EXPECT_EQ(import().skippedInputs, 1);
  EXPECT_EQ(read("out/in_input.csv"), "time,neuron\n1.5,1\n");
  {
    const Hdf5Node group = Hdf5Node::create(path("new.h5")).addGroup("spikes").addGroup("in");
    addList(group, "node_ids", Ids{1, 1});
    addList(group, "timestamps", Numbers{0.25, 0.2501}).setAttribute("units", "s");
  }
  setInput(R"("input_type": "spikes", "module": "sonata", "input_file": "new.h5", "node_set": "in")");
  EXPECT_THAT(import().assumptions, Contains(HasSubstr("1 share a step")));
  EXPECT_THAT(read("out/in_input.csv"), HasSubstr("\n250,1\n"));
}

TEST_F(Sonata, WhatCannotBeSimulatedIsRefusedByName) {
  setInput(R"("input_type": "spikes", "module": "nwb")");
  expectRefusal("with the module \"nwb\"");
  setInput(R"("input_type": "spikes", "module": "h5", "input_file": "$NOWHERE/s.h5", "node_set": "in")");
  expectRefusal("no variable \"$NOWHERE\"");
  write("edge_types.csv", "edge_type_id model_template\n5 stdp_synapse\n");
  expectRefusal("\"stdp_synapse\"");
  setModel("nest:iaf_psc_delta", R"({"V_min": -90})");
  expectRefusal("sets \"V_min\"");
  setModel("ctdb:Biophys1.hoc", "{}");
  expectRefusal("only point networks");
  write("config.json", R"({"manifest": {"$A": "$A/$A"}, "network": "$A"})");
  expectRefusal("without end");
  write("config.json", "{\"a\": " + std::string(1000, '[') + std::string(1000, ']') + '}');
  expectRefusal("nested more than");
  EXPECT_FALSE(has("out"));
}

TEST_F(Sonata, AFileThatIsCutShortOrClaimsTooMuchIsRefused) {
  std::string bytes = read("spikes.h5");
  write("spikes.h5", bytes.substr(0, bytes.size() - 9));
  expectRefusal("spikes.h5: is not an HDF5 file, or is damaged or cut short");
  const std::string extent = std::string("\5\0\0\0\0\0\0\0", 8) + std::string(8, '\xFF');  // 5, and no most
  for (std::size_t place = bytes.find(extent); place != std::string::npos; place = bytes.find(extent)) {
    bytes[place + 5] = 1;
  }
  write("spikes.h5", bytes);
  expectRefusal("claims 1099511627781 entries");
}

}  // namespace
}  // namespace ranvier::test
#endif
