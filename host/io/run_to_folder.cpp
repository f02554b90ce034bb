#include <memory>
#include <nlohmann/json.hpp>

#include "io/csv.hpp"
#include "io/result_folder.hpp"
#include "io/summary.hpp"
#include "model/math.hpp"
#include "simulation/clock.hpp"

namespace ranvier {
namespace {

// The two cells that name a neuron: its population, and its name or index.
class NeuronCells {
 public:
  explicit NeuronCells(const Population& population) : prefix_(csvCell(population.name) + ',') {
    for (const std::string& name : population.names) names_.push_back(csvCell(name));
  }

  void write(OutputFile& file, std::uint32_t neuron, char after) const {
    if (names_.empty()) {
      const fmt::format_int digits(neuron);
      file.write(prefix_, std::string_view(digits.data(), digits.size()), after);
    } else {
      file.write(prefix_, names_[neuron], after);
    }
  }

 private:
  std::string prefix_;
  std::vector<std::string> names_;
};

class Recorder {
 public:
  Recorder(const Network& network, ResultFolder& folder)
      : network_(network),
        folder_(folder),
        cells_(network.populations.begin(), network.populations.end()),
        spikes_(folder.draft("spikes.csv")) {
    spikes_.write("time,population,neuron\n");
    const auto isVoltage = [](const StateProbe& probe) { return probe.variable == "v"; };
    const auto open = [&](const std::string& name, std::string_view header) {
      auto file = std::make_unique<OutputFile>(folder.draft(name));
      file->write(header);
      return file;
    };
    const Recording& record = network.record;
    if (std::ranges::any_of(record.probes, isVoltage)) voltages_ = open("voltages.csv", "time,population,neuron,v\n");
    if (!std::ranges::all_of(record.probes, isVoltage)) {
      states_ = open("states.csv", "time,population,neuron,variable,value\n");
    }
    if (record.weights &&
        std::ranges::any_of(network.projections, [](const Projection& p) { return p.stdp.has_value(); })) {
      weights_ = open("weights.csv", "time,from,pre,to,post,delay,weight\n");
    }
  }

  void drain(Simulation& simulation) {
    for (const Spike& spike : simulation.takeSpikes()) {
      spikes_.write(times_(spike.time), ',');
      cells_[spike.population].write(spikes_, spike.neuron, '\n');
    }
    for (const Sample& sample : simulation.takeSamples()) {
      OutputFile& file = sample.variable == "v" ? *voltages_ : *states_;
      file.write(times_(sample.time), ',');
      cells_[sample.population].write(file, sample.neuron, ',');
      if (sample.variable != "v") file.write(sample.variable, ',');
      file.write(values_(sample.value), '\n');
    }
  }

  void close() {
    for (OutputFile* file : {&spikes_, voltages_.get(), states_.get(), weights_.get()}) {
      if (file != nullptr) file->close();
    }
  }

  void writeWeights(const Simulation& simulation) {
    const std::string time(times_(simulation.time()));
    for (std::size_t i = 0; weights_ && i < network_.projections.size(); ++i) {
      if (!network_.projections[i].stdp) continue;
      simulation.weights(i, [&](std::span<const PlasticSynapse> synapses) {
        for (const PlasticSynapse& synapse : synapses) {
          weights_->write(time, ',');
          cells_[synapse.from].write(*weights_, synapse.pre, ',');
          cells_[synapse.to].write(*weights_, synapse.post, ',');
          weights_->write(times_(synapse.delay), ',', fmt::to_string(synapse.weight), '\n');
        }
      });
    }
  }

  void writeConnections(const Simulation& simulation) {
    OutputFile file(folder_.draft("connections.csv"));
    file.write("from,pre,to,post,delay,weight\n");
    for (std::size_t i = 0; network_.record.connections && i < network_.pathways.size(); ++i) {
      const NeuronCells& from = cellsOf(network_.pathways[i].from);
      const NeuronCells& to = cellsOf(network_.pathways[i].to);
      simulation.connections(i, [&](std::span<const DynamicConnection> connections) {
        for (const DynamicConnection& connection : connections) {
          from.write(file, connection.pre, ',');
          to.write(file, connection.post, ',');
          file.write(times_(connection.delay), ',', values_(connection.weight), '\n');
        }
      });
    }
    file.close();
  }

 private:
  const NeuronCells& cellsOf(const std::string& name) const {
    const std::vector<Population>& all = network_.populations;
    return cells_[static_cast<std::size_t>(std::ranges::find(all, name, &Population::name) - all.begin())];
  }

  const Network& network_;
  ResultFolder& folder_;
  std::vector<NeuronCells> cells_;
  OutputFile spikes_;
  std::unique_ptr<OutputFile> voltages_;
  std::unique_ptr<OutputFile> states_;
  std::unique_ptr<OutputFile> weights_;
  NumberTexts times_;
  NumberTexts values_;
};

// Runs in stretches that end where weights are due, and returns why it stopped early, if it did.
std::string runAndRecord(Simulation& simulation, Recorder& recorder, const Network& network,
                         const RunOptions& options) {
  const double duration = durationOf(network);
  const auto stepsOf = [&](double ms) {
    return static_cast<kernels::Step>(kernels::math::roundToSteps(ms, network.dt));
  };
  const kernels::Step stretch = stepsOf(network.record.weightInterval.value_or(duration));
  bool interrupted = false;
  for (kernels::Step left = stepsOf(duration); left > 0 && !interrupted; left -= stretch) {
    simulation.run(Clock(network.dt).ms(std::min(left, stretch)), [&] {
      recorder.drain(simulation);
      const bool done = stepsOf(simulation.time()) == stepsOf(duration);
      interrupted = !done && options.progress && !options.progress(simulation.time() / duration);
      return !interrupted;
    });
    recorder.writeWeights(simulation);
  }
  return interrupted ? fmt::format("interrupted at {} ms", simulation.time()) : "";
}

}  // namespace

RunReport runToFolder(const Network& network, const RunOptions& options) {
  durationOf(network);
  const std::string label = std::filesystem::path(network.origin.file).stem().string();
  ResultFolder folder(options.output, label.empty() ? "run" : label,
                      {"spikes.csv", "voltages.csv", "states.csv", "weights.csv", "connections.csv"},
                      {network.files.begin(), network.files.end()});
  Simulation simulation(network, options.simulation);
  if (options.progress) options.progress(0);
  Recorder recorder(network, folder);

  RunReport report;
  bool failed = false;
  try {
    report.stopped = runAndRecord(simulation, recorder, network, options);
  } catch (const SimulationError& error) {
    report.stopped = error.what();
    failed = true;
  }
  recorder.drain(simulation);
  recorder.close();
  // A failure leaves the connections in the middle of a step.
  if (!failed) recorder.writeConnections(simulation);

  report.device = simulation.deviceDescription();
  report.duration = simulation.time();
  report.statistics = simulation.statistics();
  nlohmann::ordered_json summary = summarise(network, report.device, report.duration, report.statistics);
  if (!report.stopped.empty()) summary["stopped"] = report.stopped;
  report.folder = folder.finish(simulation.device(), network.seed, report.statistics.runSeconds, summary);
  return report;
}

}  // namespace ranvier
