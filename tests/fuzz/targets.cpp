// An input holds several files, with a line of its own between them.
#include "fuzz/targets.hpp"

#include <array>

#include "checkpoint/checkpoint_file.hpp"
#include "ranvier/drn_files.hpp"
#include "ranvier/recogniser_files.hpp"
#include "simulation/implementation.hpp"

namespace ranvier::test {
namespace {

const std::string kBetween = "\n%%%\n";
const SimulationOptions kSmall{.device = Device::kReference, .memoryLimit = 300'000};

// Always so many, of which the last may be empty.
std::vector<std::string> partsOf(std::string_view input, std::size_t count) {
  std::vector<std::string> parts;
  while (parts.size() < count) {
    parts.emplace_back(input.substr(0, input.find(kBetween)));
    input.remove_prefix(std::min(input.size(), parts.back().size() + kBetween.size()));
  }
  return parts;
}

std::string joined(const std::vector<std::string>& parts) { return fmt::to_string(fmt::join(parts, kBetween)); }

template <class Work>
bool accepts(Work work) {
  try {
    work();
    return true;
  } catch (const Error&) {
    return false;
  }
}

// A model file, its tables, a sweep's key and value, and a list of cells.
bool readModelFiles(const Scratch& scratch, std::string_view input) {
  const std::vector<std::string> parts = partsOf(input, 7);
  for (std::size_t i = 0; const char* name : {"model.toml", "names.csv", "edges.csv", "edges.bin"}) {
    scratch.write(name, parts[i++]);
  }
  return accepts([&] {
    std::vector<SweptKey> keys;
    if (!parts[4].empty()) keys.push_back({parts[4], {parts[5]}});
    Network network = readSweep(scratch.path("model.toml"), keys).network(0);
    if (!parts[6].empty()) network.experiment.stimulate = readCells(scratch.write("cells.csv", parts[6]));
    Simulation(network, kSmall).step(3);
  });
}

std::vector<std::string> modelSeeds(const Scratch& stored) {
  const std::string names = stored.read("names.csv");
  const std::string edges = stored.read("edges.csv");
  return {joined({stored.read("model.toml"), names, edges, "", "stimuli.0.rate", "50", "side=R\nleft"}),
          joined({stored.read("imported/model.toml"), stored.read("imported/names.csv"), "",
                  stored.read("imported/edges.bin")}),
          joined({R"(populations.a = { size = 3, model = "adex", b = [1, 2, 3] }
populations.b = { size = 2, model = "izhikevich", noise = 1 }
populations.c = { size = 2, model = "lif", synapse = "conductance", c_m = { normal = [200, 9], min = 1 } }
projections = [{ from = ["a", "b"], to = "c", probability = 0.5, delay = { spread = [1, 3] } },
  { from = "c", to = "a", count = 3, multapses = false, stdp = { max_weight = 2 } }]
pathways = [{ from = "a", to = "b", horizon = 2, out_degree = 1, inhibitory = true }]
stimuli = [{ to = "a", file = "edges.csv" }, { to = "b", current = { file = "names.csv" }, repeat = 9, stop = 5 },
  { to = "c", pick = 1, kick = 3 }, { to = "c", times = [1], neurons = [0], weight = 2 }]
experiment = { trials = 2, rate = 9 })",
                  "time;current\n0;1,5\n", "A title\n\ntime,neuron\n1,2\n"})};
}

// A file's ending, the file, and a table of cells.
bool importFiles(const Scratch& scratch, std::string_view input) {
  constexpr std::array kNames{"in.csv", "in.mtx", "in.txt", "in.json", "in.zip", "in.edgelist"};
  const std::vector<std::string> parts = partsOf(input, 3);
  ImportOptions options{.simulation = {.device = Device::kReference, .memoryLimit = 3'000'000}};
  if (parts[0].size() > 1) options.preset = ImportOptions::Preset::kFly;
  if (!parts[2].empty()) options.nodes.push_back(scratch.write("nodes.csv", parts[2]));
  const char* const name = kNames[static_cast<unsigned char>(parts[0].c_str()[0]) % kNames.size()];
  return accepts([&] { readConnectome(scratch.write(name, parts[1]), options); });
}

std::vector<std::string> importSeeds(const Scratch& /*stored*/) {
  return {joined({"0f", "pre,post,weight,delay\na,b,2,1\nb,c,3,2.5\n", "name,nt_type\na,GABA\nb,ACH\nc,GLUT\n"}),
          joined({"0f", "# title\nSource;Target;Weight;Type\n\"a;\";b;2,5;chemical\nb;a;1;electrical\n"}),
          joined({"0f", ",a,b\na,0,1\nb,2,0\n"}),
          joined({"1f", "%%MatrixMarket matrix coordinate real symmetric\n% c\n3 3 2\n2 1 1.5\n3 2 -1\n"}),
          joined({"1f", "%%MatrixMarket matrix array integer general\n2 2\n0\n1\n2\n0\n"}),
          joined({"2f", "0 1 0 0\n2 0 0 1\n0 3 0 0\n1 0 0 0\n"}),
          joined({"5f", "a b {'weight': 2, 'delay': 1.5}\nb c {'weight': 1, 'delay': 2}\n"})};
}

// A network, an expression and a stream of letters.
bool readRecogniserFiles(const Scratch& scratch, std::string_view input) {
  const std::vector<std::string> parts = partsOf(input, 3);
  const bool compiles = accepts([&] { compileExpression(parts[1]); });
  return accepts([&] {
           const Recogniser recogniser = readRecogniser(scratch.write("network.json", parts[0]));
           toNetwork(recogniser, readLetters(scratch.write("letters.txt", parts[2]), recogniser.conditions.alphabet));
         }) &&
         compiles;
}

std::vector<std::string> recogniserSeeds(const Scratch& stored) {
  return {joined({stored.read("recogniser.json"), "A(B|C)*D+E?", "A B,C\nAB"})};
}

// A table to train on, a model, and a table to predict.
bool readDrnFiles(const Scratch& scratch, std::string_view input) {
  const std::vector<std::string> parts = partsOf(input, 2);
  const drn::DataFile table{scratch.write("data.csv", parts[1]), "class"};
  const bool trainable = accepts([&] { drn::readData(table); });
  return accepts([&] {
           const drn::Classifier classifier = drn::readClassifier(scratch.write("model.json", parts[0]));
           drn::predict(classifier, drn::readData(table, classifier.members[0]), drn::Readout::kIntegrated, {kSmall});
         }) &&
         trainable;
}

std::vector<std::string> drnSeeds(const Scratch& stored) {
  return {joined({stored.read("plain.json"), stored.read("data.csv")}),
          joined({stored.read("ensemble.json"), stored.read("data.csv")})};
}

Simulation& storedSimulation() {
  static Simulation simulation = [] {
    const Scratch stored;
    stored.copyStoredFiles();
    return Simulation(readModel(stored.path("model.toml")), {.device = Device::kCpu, .threads = 1});
  }();
  return simulation;
}

// A whole file, or else records, which get the right checksums so that what lies behind those is tried too.
bool readCheckpoint(const Scratch& scratch, std::string_view input) {
  Simulation& simulation = storedSimulation();
  if (input.starts_with("ranvier")) {
    return accepts([&] { simulation.restore(scratch.write("state", std::string(input))); });
  }
  const std::vector<std::string> parts = partsOf(input, 12);
  auto next = parts.begin();
  try {
    Simulation::Implementation::restore(simulation, [&] {
      expect(next != parts.end() && !next->empty());
      return std::as_bytes(std::span(*next++));
    });
  } catch (const Malformed&) {
    return false;
  }
  return accepts([&] { simulation.step(20); });
}

std::vector<std::string> checkpointSeeds(const Scratch& stored) {
  std::vector<std::string> records;
  storedSimulation().restore(stored.path("simulation.bin"));
  Simulation::Implementation::save(storedSimulation(), [&](Record record) {
    records.emplace_back(reinterpret_cast<const char*>(record.data()), record.size());
  });
  return {stored.read("simulation.bin"), joined(records)};
}

}  // namespace

std::span<const FuzzTarget> fuzzTargets() {
  static constexpr std::array kAll{
      FuzzTarget{"model", readModelFiles, modelSeeds}, FuzzTarget{"import", importFiles, importSeeds},
      FuzzTarget{"recogniser", readRecogniserFiles, recogniserSeeds}, FuzzTarget{"drn", readDrnFiles, drnSeeds},
      FuzzTarget{"checkpoint", readCheckpoint, checkpointSeeds}};
  return kAll;
}

}  // namespace ranvier::test
