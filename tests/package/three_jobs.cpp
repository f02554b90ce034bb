// Does a little of each job through the installed headers. Its argument is a model file.
#include <cstdio>
#include <ranvier/bench.hpp>
#include <ranvier/drn_files.hpp>
#include <ranvier/recogniser_files.hpp>

namespace {

bool report(const char* job, bool works) {
  std::printf("%s: %s\n", job, works ? "works" : "FAILS");
  return works;
}

bool simulates(const char* model) {
  const ranvier::Network network = ranvier::readModel(model);
  ranvier::Simulation fast(network, {.device = ranvier::Device::kCpu, .threads = 2});
  ranvier::Simulation plain(network, {.device = ranvier::Device::kReference});
  fast.run(50);
  plain.run(50);
  const std::vector<ranvier::Spike> spikes = fast.takeSpikes();
  return !spikes.empty() && spikes == plain.takeSpikes();
}

bool recognises() {
  std::string answers;
  for (const auto& window : ranvier::recognise(ranvier::compileExpression("AB"), "CABBAB").windows) {
    answers += window.fired ? '^' : '.';
  }
  return answers == "..^..^";
}

bool classifies() {
  const ranvier::drn::Data data{{"a", "b"}, {0, 0, 0, 1, 1, 0, 1, 1}, {"same", "different"}, {0, 1, 1, 0}};
  return predict(train(data, {.neurons = 1, .members = 1}).classifier, data).classes == data.labels;
}

}  // namespace

int main(int argc, char** argv) {
  const bool works = argc == 2 && report("simulation", simulates(argv[1])) && report("recogniser", recognises()) &&
                     report("classifier", classifies());
  return works ? 0 : 1;
}
