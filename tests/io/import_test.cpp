#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "import/wiring.hpp"
#include "ranvier/files.hpp"
#include "support/imports.hpp"

namespace ranvier::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::ThrowsMessage;

ImportReport importText(const Scratch& scratch, const std::string& text, ImportOptions options = {}) {
  options.output = {scratch.path("out"), true};
  return importEdgeList(scratch.write("e.csv", text), options);
}

std::string edgesOf(const std::string& text, ImportOptions options = {}) {
  const Scratch scratch;
  return importedEdges(scratch, scratch.write("e.csv", text), std::move(options));
}

TEST(Import, CountsRowsPairsAndWeightsAndSaysWhatItAssumed) {
  const Scratch scratch;
  const ImportReport report = importText(
      scratch, "Source,Target,Weight,Type\nA , B ,2,chemical\nA,B,3,electrical\nB,A,1,chemical\nB,=C,0.5,chemical");
  EXPECT_EQ(report.neurons, 3);
  EXPECT_EQ(report.rows, 4);
  EXPECT_EQ(report.pairs, 3);
  EXPECT_EQ(report.weightSum, 6.5);
  EXPECT_EQ(report.mostTargets, "B");
  EXPECT_THAT(report.assumptions, Contains(HasSubstr("every connection excites")));
  EXPECT_THAT(report.assumptions, Contains(HasSubstr("The 1 gap-junction rows are connections as listed")));
  EXPECT_EQ(readModel(scratch.path("out/model.toml")).populations[0].names, (std::vector<std::string>{"A", "B", "=C"}));
}

TEST(Import, FindsTheColumnsWithAndWithoutAHeader) {
  const Scratch scratch;
  for (const auto& [text, options] : std::vector<std::pair<std::string, ImportOptions>>{
           {"29,30,9.0\n30,31,1.5\n", {}},
           {"# pre -> post\npre post weight\n29 30 9\n30 31 1.5\n", {}},
           {"# Exported from CATMAID, converted to CSV\n29,30,9\n30,31,1.5\n", {}},
           {"29;30;9,0\n30;31;1,5\n", {}},
           {"Edges of a larva\n\n29 30 9\n30 31 1.5\n", {}},
           {"post\ttype\tpre\tsynapses\n30\tchemical\t29\t9\n31\tchemical\t30\t1.5\n", {}},
           {"b,a,n\n30,29,9\n31,30,1.5\n", {"a", "b", "n"}},
           {"9,x,30,29\n1.5,x,31,30\n", {"4", "3", "1"}},
       }) {
    importText(scratch, text, options);
    EXPECT_EQ(scratch.read("out/edges.csv"), "pre,post,weight\n29,30,9\n30,31,1.5\n") << text;
  }
}

TEST(Import, KeepsSignsAndDelays) {
  const Scratch scratch;
  const ImportReport report = importText(scratch, "pre,post,weight,delay\na,b,-2,0\nb,a,1,2.5\n");
  EXPECT_THAT(report.assumptions, Contains(HasSubstr("1 delays rounded to zero")));
  EXPECT_EQ(scratch.read("out/edges.csv"), "pre,post,weight,delay\na,b,-2,0.1\nb,a,1,2.5\n");
}

std::string numberedRows(int size) {
  std::string text;
  for (int row = 1; row <= size; ++row) text += fmt::format("{},{}\n", row, fmt::join(std::vector(size, 1), ","));
  return text;
}

TEST(Import, AsksInsteadOfGuessing) {
  const Scratch scratch;
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"a,b,n\n1,2,3\n", "e.csv:1: cannot tell which columns"},
           {"0,1,0,1\n1,0,0,1\n", "e.csv:1: cannot tell which columns"},
           {"sender,receiver\nx,y\ny,x\n", "e.csv:1: is this row a header or a connection?"},
           {"a b\nb c 4\nc a 3\n", "e.csv:1: this row has 2 cells, but most have 3"},
           {"0,1,2\na,b,3\n", "e.csv:1: is this row a header or a connection?"},
           {"0,1,2\n1,0,3\n2,1,4\n5,1,1\n", "e.csv:1: is this row a header or a connection?"},
           {",0,1,2\n0,5,6,1\n1,6,7,1\n2,7,5,2\n3,5,7,1\n", "or name an edge list's columns"},
           {",A.L,B.L\nA-L,0,1\nB-L,1,0\n", "its rows under other labels"},
           {",V1,V2,V3,V4,V5,V6,V7,V8,V9\n" + numberedRows(9), "its rows under other labels"},
           {"pre,post\na,b\nNA,b\n", "e.csv:3: \"NA\" stands for a missing cell"},
           {"pre_root_id,post_root_id\n7,8\n7,0\n", "e.csv:3: \"0\" stands for a missing cell"},
           {"pre,post,weight,delays\na,b,1,2\n", "does column \"delays\" hold delays in ms?"},
           {"pre,post,delay\na,b,0.005\nb,a,0.002\n", "most delays round to zero steps"},
           {"pre,post,type\na,b,L\nb,a,R\n", "it has no sent ones"},
           {"pre,post,weight,ei\na,b,1,0\nb,a,1,1\n", "does 0 or 1 inhibit"},
           {"pre,post\na,b\n#b,c\n", "e.csv:3: is this a comment or a name?"},
           {"pre,post\na,b\npre,post\n", "e.csv:3: this row repeats the header"},
           {"0,1,0\n0,0,1\n1,0,0\n", "e.csv:1: is this a matrix or an edge list?"},
           {",Completed\n7,True\n8,True\n", "a table of cells goes after --nodes"},
           {"bodyId,type,pre,post\n7,MN9,120,900\n", "this looks like a table of cells"},
           {"pre,post,weight,nt_type\na,b,1,GABA\nb,a,-1,GABA\n", "pass --transmitter none"},
           {"pre,post,weight,nt_type\na,b,1,GABA\nb,a,1", "e.csv:3: this last row has fewer cells"},
           {"a b {'weight': 1}\nb a {'wei", "e.csv:2: this row does not end in a dictionary"},
           {"a b {'flow': 2}\n", "is attribute \"flow\" the weight?"},
           {"a b c {}\n", "there must be two names"},
           {std::string("PAR1\0\0", 6), "pyarrow.parquet"},
           {"pre,post,L\xE4nge\n1,2,x\n", "the header is not UTF-8"},
           {"pre,post,weight\n1,2,3\n2,1,1e-17\n", "e.csv:3: this weight is too small"},
           {"pre,post,n\n1,2,3\n", "is column \"n\" the weight?"},
           {"pre,post,weight,count\n1,2,3,4\n", "choose one with --weight"},
           {"pre,post,weight\n", "e.csv:1: there are no connections"},
           {"1,2\n1,2,3\n2,3,4\n", "e.csv:1: this row has 2 cells, but most have 3"},
           {"pre,post\n1,2\n1,caf\xE9\n", "e.csv:3: this row is not UTF-8"},
           {"pre,post,delay\n1,2,-1\n", "e.csv:2: delay must not be negative"},
       }) {
    EXPECT_THAT(([&, &text = text] { importText(scratch, text); }), ThrowsMessage<InputError>(HasSubstr(message)));
    EXPECT_FALSE(scratch.has("out"));
  }
}

TEST(Import, KeepsInhibitionHoweverItIsStated) {
  for (const char* text :
       {"pre,post,weight,type\na,b,2,inhibitory\nb,a,3,excitatory\n",
        "pre,post,weight,sign\na,b,2,negative\nb,a,3,positive\n",
        "pre,post,weight,inhibitory\na,b,2,True\nb,a,3,False\n", "pre,post,weight,inhibitory\na,b,2,1\nb,a,3,0\n",
        "pre,post,weight,polarity,nt_type\na,b,2,unipolar,GABA\nb,a,3,bipolar,ACH\n",
        "a b {'weight': 2, 'sign': -1}\nb a {'weight': 3, 'sign': 1}\n"}) {
    EXPECT_EQ(edgesOf(text), "a,b,-2 b,a,3") << text;
  }
}

TEST(Import, AGapJunctionDoesNotTakeItsCellsTransmitter) {
  const Scratch scratch;
  ImportOptions options;
  options.nodes = {scratch.write("cells.csv", "name,transmitter\na,GABA\nb,ACh\n")};
  EXPECT_EQ(edgesOf("pre,post,weight,type\na,b,2,chemical\na,b,3,electrical\n", options), "a,b,-2 a,b,3");
  options.nodes = {scratch.write("cells.csv", ",neuron,transmitter\n0,1,ACh\n1,2,GABA\n")};
  EXPECT_THAT([&] { edgesOf("pre,post\n1,2\n", options); }, ThrowsMessage<InputError>(HasSubstr("--node-id")));
}

TEST(Import, EachTablesSignsKeepTheirOwnMeaning) {
  const Scratch scratch;
  const auto withCells = [&](const std::string& cells, const std::string& edges,
                             std::vector<std::string> inhibitory = {}) {
    ImportOptions options;
    options.nodes = {scratch.write("cells.csv", cells)};
    options.inhibitory = std::move(inhibitory);
    return edgesOf(edges, options);
  };
  const std::string plain = "pre,post,weight\na,b,2\nb,a,3\n";
  EXPECT_EQ(withCells("name,inhibitory\na,0\nb,1\n", "pre,post,weight,sign\na,b,2,1\nb,a,3,-1\n"), "a,b,2 b,a,-3");
  EXPECT_EQ(withCells("name,nt\na,ACh/NO\nb,GABA\n", plain), "a,b,2 b,a,-3");
  EXPECT_EQ(withCells("name,nt_type,inhibitory\na,ACH,0.02\nb,GABA,0.97\n", plain), "a,b,2 b,a,-3");
  EXPECT_EQ(withCells("name,nt\na,ACh\nb,Glu\n", "pre,post,weight,type\na,b,2,x\nb,a,3,inhibitory\n", {"Glu"}),
            "a,b,2 b,a,-3");
  EXPECT_EQ(withCells("name\nNA\nVTA\n", "pre,post\nNA,VTA\n"), "NA,VTA,1");
  EXPECT_EQ(edgesOf("a b {'weight': 2}\nb a {'weight': 3, 'sign': -1}\n"), "a,b,2 b,a,-3");
}

TEST(Import, RefusesIdsThatWereRounded) {
  const auto edgesWithSpacing = [](std::uint64_t spacing) {
    std::string text = "pre,post\n";
    for (std::uint64_t i = 0; i < 30; ++i) text += fmt::format("{},7\n", 720'575'940'608'000'000 + i * spacing);
    return edgesOf(text);
  };
  EXPECT_THAT(edgesWithSpacing(1), HasSubstr("720575940608000029,7"));
  for (const std::uint64_t spacing : {128, 1000}) {
    EXPECT_THAT([&] { edgesWithSpacing(spacing); }, ThrowsMessage<InputError>(HasSubstr("were rounded")));
  }
}

TEST(Import, KnowsTheTablesThatPeoplePublish) {
  for (const char* text : {
           "bodyId_pre,bodyId_post,roi,weight\n1,2,EB,3\n2,1,PB,4\n",
           ",bodyId_pre,bodyId_post,weight,type_pre,type_post\n0,1,2,3,a,b\n1,2,1,4,b,a\n",
           ":START_ID(Body-ID),weightHR:int,weight:int,:END_ID(Body-ID)\n1,9,3,2\n2,9,4,1\n",
           "pre_root_id,post_root_id,neuropil,syn_count,nt_type\n1,2,AL_R,3,ACH\n2,1,AL_L,4,DA\n",
           "Origin,Target,Type,Number of Connections,Neurotransmitter\n1,2,Send,3,Serotonin\n2,1,GapJunction,4,GJ\n",
           "Neuron 1,Neuron 2,Type,Nbr\n1,2,Sp,3\n2,1,Rp,3\n2,1,S,4\n1,2,R,4\n",
           "1.0 2.0 {'weight': 3}\n2 1.0 {'weight': 4}\n",
           "% asym positive\n% 2 2 2\n1 2 3\n2 1 4\n",
           "# by NetworkX\n1 2 {'weight': 3}\n2 1 {'at': (1, 2), 'note': \"a', 'weight': 9\", 'weight': np.int64(4)}\n",
           "1,2,{'weight': 3.0, 'color': 'red'}\r\n2,1,{'weight': 4}",
       }) {
    EXPECT_EQ(edgesOf(text), "1,2,3 2,1,4") << text;
  }
  EXPECT_EQ(edgesOf("id,pre_pt_root_id,post_pt_root_id,size,ctr_pt_position\n7,1,2,90,[1 2 3]\n8,1,2,70,[4 5 6]\n"),
            "1,2,1 1,2,1");
}

TEST(Import, IdsThatOneDoubleHoldsStayTwoCells) {
  const std::string a = "720575940602398473";
  const std::string b = "720575940602398474";
  for (const char* form :
       {"{0},{1},5\n", "pre,post,weight\n{0},{1},5\n", "{0} {1} {{'weight': 5}}\n", ",{0},{1}\n{0},0,5\n{1},0,0\n"}) {
    EXPECT_EQ(edgesOf(fmt::format(fmt::runtime(form), a, b)), fmt::format("{},{},5", a, b)) << form;
  }
  EXPECT_THAT([&] { edgesOf("pre,post\n" + a + ".0,1\n"); }, ThrowsMessage<InputError>(HasSubstr("was rounded")));
}

TEST(Import, TransmittersGiveSignsAsTheAnimalHasThem) {
  const std::string rows = "\na,b,1,GABA\nb,c,2,glutamate\nc,a,3,ACh\n";
  ImportOptions options;
  options.preset = ImportOptions::Preset::kNoise;
  EXPECT_EQ(edgesOf("pre,post,weight,nt_type" + rows, options), "a,b,-1 b,c,-2 c,a,3");
  EXPECT_EQ(edgesOf("pre,post,weight,transmitter" + rows, options), "a,b,-1 b,c,2 c,a,3");
  EXPECT_EQ(edgesOf("pre,post,weight,sign\na,b,1,-1\nb,a,2,+\na,a,3,inh\n"), "a,b,-1 b,a,2 a,a,-3");
  options.inhibitory = {"acetylcholine"};
  EXPECT_EQ(edgesOf("pre,post,weight,nt_type" + rows, options), "a,b,1 b,c,2 c,a,-3");
}

TEST(Import, DelaysComeFromLengthsOrAConstant) {
  ImportOptions options;
  EXPECT_EQ(edgesOf("pre,post,weight,Length (mm)\na,b,1,6\nb,a,1,0\n"), "a,b,1,2 b,a,1,0.1");
  options.speed = 4;
  EXPECT_EQ(edgesOf("pre,post,weight,distance\na,b,1,6\n", options), "a,b,1,1.5");
  EXPECT_THAT([&] { edgesOf("pre,post\na,b\n", options); }, ThrowsMessage<InputError>(HasSubstr("needs lengths")));
  options = {};
  options.delay = 2.5;
  const Scratch scratch;
  const Network network = readConnectome(scratch.write("e.csv", "pre,post,delay\na,b,9\n"), options).network;
  EXPECT_EQ(std::get<double>(network.projections[0].delay.form), 2.5);
  EXPECT_FALSE(import::hasDelays(network.projections[0].rule));
}

TEST(Import, GapJunctionsAreListedMirroredOrDropped) {
  const std::string text = "pre,post,weight,type\na,b,1,chemical\na,c,2,electrical\nc,d,3,gap\nd,c,4,gap\n";
  ImportOptions options;
  EXPECT_EQ(edgesOf(text, options), "a,b,1 a,c,2 c,d,3 d,c,4");
  options.gapJunctions = ImportOptions::GapJunctions::kMirror;
  EXPECT_EQ(edgesOf(text, options), "a,b,1 a,c,2 c,d,3 d,c,4 c,a,2");
  options.gapJunctions = ImportOptions::GapJunctions::kDrop;
  EXPECT_EQ(edgesOf(text, options), "a,b,1");
}

TEST(Import, NodeTablesAddCellsAnnotationsAndSigns) {
  const Scratch scratch;
  ImportOptions options;
  options.nodes = {scratch.write("a.csv", "root_id,nt_type,name\n3,GABA,=1+1\n9,ACH,\"<b>, c\"\n"),
                   scratch.write("b.csv", ";side\n1.0;left\n3;right\n")};
  EXPECT_EQ(importedEdges(scratch, scratch.write("e.csv", "1,3,5\n3,2,6\n"), options), "1,3,5 3,2,-6");
  EXPECT_EQ(scratch.read("out/neurons.csv"),
            "name,nt_type,name_2,side\n3,GABA,'=1+1,right\n9,ACH,\"<b>, c\",\n1,,,left\n2,,,\n");
  EXPECT_EQ(readModel(scratch.path("out/model.toml")).populations[0].annotations[1].values[0], "=1+1");
  EXPECT_THAT([&] { importedEdges(scratch, scratch.write("e.csv", "5,6,1\n"), options); },
              ThrowsMessage<InputError>(HasSubstr("a.csv: column \"root_id\" names no cell")));
}

TEST(Import, TheFlysHeadingsGiveTheFlysModel) {
  const Scratch scratch;
  const ImportReport report = importText(
      scratch,
      "Presynaptic_ID,Postsynaptic_ID,Presynaptic_Index,Postsynaptic_Index,Connectivity,Excitatory,Excitatory x "
      "Connectivity,__index_level_0__\n11,12,0,1,200,1,200,0\n12,13,1,2,200,-1,-200,1\n11,14,0,3,1,1,1,2\n");
  EXPECT_EQ(report.weightSum, 401);
  Network network = readModel(scratch.path("out/model.toml"));
  EXPECT_EQ(network.projections[0].weightScale, 0.275);
  network.experiment.stimulate = {"11"};
  Simulation simulation(network);
  simulation.run(2000);
  EXPECT_THAT(simulation.spikeCounts("neurons"),
              testing::ElementsAre(testing::AllOf(testing::Gt(240), testing::Lt(360)), testing::Gt(100), 0, 0));
}

TEST(Import, ManyRowsArePackedWithTheirRepeatsAdded) {
  std::mt19937 random(3);
  import::Wiring wiring("e.csv", false, 0.1, {});
  std::array<std::array<double, 2>, std::size_t{40} * 40> sums{};
  for (std::size_t row = 0; row <= import::Wiring::kMostListed; ++row) {
    const std::uint32_t pair = random() % sums.size();
    const double weight = pair % 3 == 0 && row % 2 == 0 ? -1 : 2;
    sums[pair][weight < 0 ? 1 : 0] += weight;
    wiring.add({pair / 40, pair % 40, weight});
  }
  const Rule rule = std::move(wiring).finish(40);
  import::forEachEdge(rule, [&](const import::Edge& edge) {
    sums[edge.pre * 40 + edge.post][edge.weight < 0 ? 1 : 0] -= edge.weight;
    if (edge.post == 1 && edge.pre == 0) {
      EXPECT_GT(edge.weight, 1000);
    }
  });
  EXPECT_THAT(sums, testing::Each(testing::ElementsAre(0, 0)));
}

TEST(Import, ASampleCalibratesALargeNetwork) {
  std::mt19937 random(4);
  std::string text = "pre,post\n";
  for (int row = 0; row < 60'000; ++row) {
    const auto pre = random() % 6000;
    text += fmt::format("{},{}\n", pre, random() % 6000);
  }
  const Scratch scratch;
  const Connectome connectome = readConnectome(scratch.write("e.csv", text));
  const std::string& said = connectome.report.assumptions.back();
  EXPECT_THAT(said, HasSubstr("a sample of 2200"));
  Simulation simulation(connectome.network);
  simulation.run(200);
  EXPECT_NEAR(simulation.statistics().rates[0] / std::stod(said.substr(said.rfind("about ") + 6)), 1, 0.15);
}

TEST(Import, NeverReplacesWhatItReads) {
  const Scratch scratch;
  std::filesystem::create_directory(scratch.path("out"));
  const std::filesystem::path edges = scratch.write("out/edges.csv", "pre,post\na,b\n");
  const auto isInput = ThrowsMessage<InputError>(HasSubstr("is an input"));
  EXPECT_THAT([&] { importedEdges(scratch, edges); }, isInput);
  EXPECT_THAT([&] { importedEdges(scratch, scratch.path("out")); }, isInput);
  ImportOptions options;
  options.nodes = {scratch.write("out/neurons.csv", "id\na\n")};
  EXPECT_THAT([&] { importedEdges(scratch, scratch.write("e.csv", "pre,post\na,b\n"), options); }, isInput);
}

TEST(Import, BenchTimesAnyImportAndStatesItsDrive) {
  const Scratch scratch;
  scratch.write("worm.csv", "pre,post\na,b\n");
  const CommandResult result = scratch.ranvier("bench worm.csv --preset fly --duration 100 --out out");
  EXPECT_THAT(result.out, testing::ContainsRegex("worm +2 +1 .*worm.csv is driven by the fly preset's kicks"));
  EXPECT_THAT(scratch.ranvier("bench worm.csv --duration 10 --out noise").out, HasSubstr("driven by Poisson events"));
  EXPECT_THAT(scratch.read("noise/summary.json"), HasSubstr("\"drive\": \"Poisson events"));
}

TEST(Import, ActivityNeitherDiesNorSaturatesWhateverTheUnits) {
  for (const double unit : {1e-9, 1.0, 1e4}) {
    // Some cells are hubs, and some weights are heavy.
    std::mt19937 random(2);
    std::string text = "pre,post,weight\n";
    for (int row = 0; row < 4000; ++row) {
      const auto pre = random() % 200;
      const auto reach = 1 + random() % 200;
      const auto post = random() % reach;
      text += fmt::format("{},{},{}\n", pre, post, unit * (random() % 20 == 0 ? 40 : 1));
    }
    const Scratch scratch;
    importText(scratch, text);
    Network network = readModel(scratch.path("out/model.toml"));
    network.seed = 99;
    const auto rateOf = [](const Network& variant) {
      Simulation simulation(variant);
      simulation.run(3000);
      return simulation.statistics().rates[0];
    };
    const double rate = rateOf(network);
    network.projections.clear();
    EXPECT_GT(rate, 1.1 * rateOf(network));
    EXPECT_GT(rate, 1);
    EXPECT_LT(rate, 20);
  }
}

}  // namespace
}  // namespace ranvier::test
