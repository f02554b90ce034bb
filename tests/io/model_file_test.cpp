#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ranvier/files.hpp"
#include "support/scratch.hpp"

namespace ranvier::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// Four lines, so that what a test adds begins on line 5.
constexpr const char* kCells = "dt = 0.1\n[populations.p]\nsize = 3\nmodel = \"lif\"\n";

TEST(ModelFile, EveryFaultIsNamedWithItsLine) {
  const std::string projection = "[[projections]]\nfrom = \"p\"\nto = \"p\"\n";
  const std::string pathway = "[[pathways]]\nfrom = \"p\"\nto = \"p\"\n";
  const std::string stimulus = "[[stimuli]]\nto = \"p\"\n";
  const Scratch scratch;
  scratch.write("zero.csv", "pre,post,weight,delay\n0,1,1,1\n0,1,1,0.04\n");
  scratch.write("far.csv", "pre,post,weight,delay\n0,3,1,1\n");
  scratch.write("twice.csv", "pre,post,weight,delay\n0,1,1,1\n0,2,1,1\n0,1,2,1\n");
  scratch.write("typo.csv", "pre,post,wieght,delay\n0,1,1,1\n");
  scratch.write("other.csv", "from,pre,to,post,delay,weight\nz,0,z,1,1,1\n");
  scratch.write("case.csv", "from,pre,to,post,delay,weight\np,0,p,1,1,1\nP,1,p,0,1,1\n");
  scratch.write("spikes.csv", "time,neuron\n1,0\n-1,0\n");
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"tau_n = 3", R"(m.toml:5: unknown key "tau_n"; the nearest is "tau_m")"},
           {"threshold = 3", R"(m.toml:5: for lif neurons: unknown key "threshold"; the nearest is "v_threshold")"},
           {"synapse = \"beta\"", R"(m.toml:5: synapse must be "current" or "delta")"},
           {"tau_m = \"10 ms\"", "m.toml:5: tau_m must be a number, without quotes or a unit"},
           {"tau_m = -1", "m.toml:5: tau_m must be above zero, but is -1"},
           {"tau_m = nan", "m.toml:5: tau_m must be a finite number"},
           {"tau_m = [1, 2]", "m.toml:5: the list has 2 values, but needs 3"},
           {"v_reset = -50", "m.toml:5: v_reset must be below v_threshold"},
           {"v_threshold = -75", "m.toml:5: v_reset must be below v_threshold, but they are -70 and -75"},
           {projection + "stdp = { max_weight = 0.5 }", "m.toml:5: weight must lie between 0 and the max_weight"},
           {projection + "stdp = { max_weight = 2, drift = 1 }", R"(m.toml:8: unknown key "drift")"},
           {projection + "short_term = { u = 2 }", "m.toml:8: u must be from 0 to 1"},
           {stimulus + "rate = { times = [2, 1], values = [1, 1] }",
            "m.toml:7: the time 1 is not at least a step after"},
           {"[record]\nstates = { w = { p = 0 } }",
            R"(m.toml:6: the neurons of "p" have no variable "w", but v, i_exc)"},
           {"tau_m = true", "m.toml:5: tau_m must be a number"},
           {stimulus + "rate = { times = [0, 15], values = [0, 9] }\nrepeat = 10", "m.toml:7: the time 15 lies beyond"},
           {stimulus + "rate = { times = [0, 5], values = [9, 0] }\nstart = 20",
            "m.toml:7: start and stop leave only zeros"},
           {"t_ref = 1", R"(the nearest is "refractory")"},
           {stimulus + "times = [0, 5]\nstart = 100",
            "m.toml:5: start, stop and neurons leave none of the listed events"},
           {pathway + "horizon = 1\nconnections = \"other.csv\"", R"(other.csv:2: no row is about population "p")"},
           {pathway + "horizon = 1\nconnections = \"case.csv\"", R"(case.csv:3: is "P" the population "p"?)"},
           {"v_init = { uniform = [2, 1] }", "m.toml:5: a uniform distribution cannot run from 2 down to 1"},
           {"v_init = { normal = [0, 1], min = 9 }", "m.toml:5: min and max keep less than a thousandth"},
           {"v_init = { gauss = [0, 1] }", "m.toml:5: unknown key \"gauss\""},
           {R"(names = ["a", "b", "a"])", "m.toml:5: two neurons have the name \"a\""},
           {"size = 4", "m.toml:5: not valid TOML"},
           {"[populations.q]\nsize = 2.5", "m.toml:6: size must be a whole number"},
           {"[populations.q]\nsize = 2", R"(m.toml:5: model must be "threshold" or "lif" or "adex" or "izhikevich")"},
           {"[projections]", "m.toml:5: projections must be written [[projections]]"},
           {"[[projections]]\nfrom = \"p\"", "m.toml:5: the key \"to\" is missing"},
           {"[[projections]]\nfrom = \"p\"\nto = \"P\"", R"(m.toml:7: unknown population "P"; the nearest is "p")"},
           {projection + "delay = 0.04", "m.toml:8: delay of 0.04 ms rounds to zero steps"},
           {projection + "delay = 1e6", "m.toml:8: delay of 1000000 ms is 10000000 steps"},
           {projection + "probability = 1.5", "m.toml:8: probability must be from 0 to 1"},
           {projection + "in_degree = 1\ncount = 2", "m.toml:9: in_degree and count exclude each other"},
           {projection + "in_degree = 4\nmultapses = false", "m.toml:8: in_degree is 4, but there are only 3"},
           {projection + "file = \"none.csv\"", "m.toml:8: there is no file"},
           {projection + "file = \"zero.csv\"", "zero.csv:3: delay of 0.04 ms rounds to zero steps"},
           {projection + "file = \"far.csv\"", R"(far.csv:2: population "p" has no neuron "3")"},
           {projection + "file = \"typo.csv\"", "has no column \"weight\""},
           {projection + "file = \"twice.csv\"\nweight = 2", "m.toml:9: weight is a column of"},
           {projection + "file = \"twice.csv\"\nmultapses = false", "twice.csv:4: this row repeats a pair"},
           {pathway, "m.toml:5: the key \"horizon\" is missing"},
           {pathway + "horizon = 1\nweaken = -1", "m.toml:9: weaken must not be negative"},
           {pathway + "horizon = 1\nin_degree = 3", "m.toml:9: in_degree is 3, but there are only 2"},
           {pathway + "horizon = 1\nconnections = \"twice.csv\"", "twice.csv:4: an earlier row has the same"},
           {pathway + "horizon = 0.5\nconnections = \"twice.csv\"", "twice.csv:2: delay must be within the pathway's"},
           {stimulus, "m.toml:5: a stimulus needs one of"},
           {stimulus + "rate = -1", "m.toml:7: rate must not be negative"},
           {stimulus + "rate = 1\nneurons = [3]", R"(m.toml:8: population "p" has no neuron "3")"},
           {stimulus + "rate = 1\nstart = 5\nstop = 5", "m.toml:9: stop must be at least one step after start"},
           {stimulus + "times = [9]\nrepeat = 5", "m.toml:7: the time 9 lies beyond the first repetition"},
           {stimulus + "file = \"spikes.csv\"", "spikes.csv:3: time must not be negative"},
           {"[record]\nvoltages = { q = 1 }", "m.toml:6: unknown population \"q\""},
           {std::string(200000, '.').insert(0, "a") + " = 1", "m.toml:5: a key has at most 64 parts"},
           {"v_init = " + std::string(200000, '['), "m.toml:5: not valid TOML"},
       }) {
    const auto file = scratch.write("m.toml", kCells + text + "\n");
    EXPECT_THAT([&] { Simulation{readModel(file)}; }, ThrowsMessage<InputError>(HasSubstr(message)));
  }
}

TEST(ModelFile, ATableFindsNeuronsByPopulationAndByTheirOwnSpelling) {
  const Scratch scratch;
  scratch.write("t.csv", "from,pre,to,post,delay,weight\nb,1.0,a,1.0,1,1\nb,2.0,c,0,1,1\n");
  const Network network = readModel(scratch.write("m.toml", R"(
populations = { a = { size = 2 }, b = { names = ["1.0", "1.1", "2.0"] }, c = { size = 1 } }
projections = [{ from = ["a", "b"], to = ["b", "a"], file = "t.csv" }])"));
  const auto& table = std::get<ConnectionTable>(network.projections[0].rule);
  EXPECT_THAT(table.pre, ElementsAre(2));
  EXPECT_THAT(table.post, ElementsAre(4));
}

TEST(ModelFile, ALaterFormatIsRefused) {
  const Scratch scratch;
  EXPECT_THAT([&] { readModel(scratch.write("m.toml", "format = 2\nnew_key = 1\n")); },
              ThrowsMessage<InputError>(HasSubstr("reads format 1")));
}

// Users keep files like this one, so it must go on giving this result.
TEST(ModelFile, FormatOneWithEveryKeyRuns) {
  const Scratch scratch;
  scratch.write("names.csv", "name\n720575940602398473\n720575940602398474\n");
  scratch.write("wires.csv", "pre,post,weight\n720575940602398474,b,1\n720575940602398474,b,1\n");
  scratch.write("pairs.csv", "pre,post\n720575940602398473,a\n");
  scratch.write("learnt.csv", "from,pre,to,post,delay,weight\nz,720575940602398473,y,a,1,1\nx,0,y,a,1,1\n");
  scratch.write("input.csv", "time,population,neuron\n0.5,z,720575940602398474\n0.5,x,0\n");
  runToFolder(readModel(scratch.write("m.toml", R"(
format = 1
dt = 0.5
duration = 8
seed = 3
[populations.z]
model = "threshold"
names = "names.csv"
[populations.y]
model = "threshold"
names = ["a", "b"]
threshold = 1
refractory = 0
[populations.x]
size = 1
model = "lif"
synapse = "delta"
v_init = { uniform = [-70, -70] }
[[projections]]
from = "z"
to = ["x", "y"]
file = "wires.csv"
weight_scale = 0.5
delay = 1.5
[[projections]]
from = "y"
to = "x"
all_to_all = true
weight = { normal = [2, 0], min = 0, max = 5 }
delay = 3.5
autapses = false
multapses = false
[[pathways]]
from = "z"
to = "y"
horizon = 1
file = "pairs.csv"
connections = "learnt.csv"
initial_weight = 0.5
strengthen = 0.25
weaken = 0.5
max_weight = 2
[[stimuli]]
to = "z"
file = "input.csv"
[[stimuli]]
to = "z"
neurons = [720575940602398473]
times = [3]
start = 3
stop = 3.5
repeat = 2
cycles = 2
[[stimuli]]
to = "x"
current = 0
[[stimuli]]
to = "x"
rate = 0
weight = 1
[record]
spikes = true
connections = true
voltages = { x = "all" }
interval = 5.5
)")),
              {.output = {scratch.path("out")}});
  EXPECT_EQ(scratch.read("out/spikes.csv"),
            "time,population,neuron\n0.5,z,720575940602398474\n2,y,b\n3,z,720575940602398473\n4,y,a\n"
            "5,z,720575940602398473\n6,y,a\n");
  EXPECT_EQ(scratch.read("out/connections.csv"), "from,pre,to,post,delay,weight\nz,720575940602398473,y,a,1,1.5\n");
  EXPECT_EQ(scratch.read("out/voltages.csv"), "time,population,neuron,v\n0,x,0,-70\n5.5,x,0,-68\n");
}

TEST(ModelFile, StatesAndWeightsAreWritten) {
  const Scratch scratch;
  scratch.write("current.csv", "Time (ms);Current (pA)\n0;0\n");
  runToFolder(readModel(scratch.write("m.toml", R"(duration = 5
populations.a = { size = 1, model = "threshold" }
populations.b = { size = 1, model = "lif", synapse = "conductance", tau_exc = 2 }
projections = [{ from = "a", to = "b", weight = 4, stdp = { rule = "additive", max_weight = 8, potentiation = 0.25 } }]
stimuli = [{ to = "a", times = [2] }, { to = "b", times = [3] }, { to = "b", current = { file = "current.csv" } }]
record = { states = { g_exc = { b = 0 } }, interval = 2, weight_interval = 3 })")),
              {.output = {scratch.path("out")}});
  EXPECT_EQ(scratch.read("out/states.csv"),
            "time,population,neuron,variable,value\n0,b,0,g_exc,0\n2,b,0,g_exc,0\n4,b,0,g_exc,2\n");
  EXPECT_EQ(scratch.read("out/weights.csv"), "time,from,pre,to,post,delay,weight\n3,a,0,b,0,1,4\n5,a,0,b,0,1,6\n");
}

TEST(ModelFile, PopulationsKeepTheOrderOfTheFile) {
  const Scratch scratch;
  const Network network = readModel(scratch.write("m.toml", "populations = { b = { size = 1 }, a = { size = 2 } }"));
  EXPECT_THAT(network.populations,
              ElementsAre(testing::Field(&Population::name, "b"), testing::Field(&Population::name, "a")));
}

}  // namespace
}  // namespace ranvier::test
