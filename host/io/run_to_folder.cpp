#include <nlohmann/json.hpp>
#include <optional>

#include "io/csv.hpp"
#include "io/result_folder.hpp"
#include "network/place.hpp"
#include "simulation/machine.hpp"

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
    if (!network.record.voltages.empty()) {
      voltages_.emplace(folder.draft("voltages.csv")).write("time,population,neuron,v\n");
    }
  }

  void drain(Simulation& simulation) {
    for (const Spike& spike : simulation.takeSpikes()) {
      spikes_.write(times_(spike.time), ',');
      cells_[spike.population].write(spikes_, spike.neuron, '\n');
    }
    if (!voltages_) return;
    for (const VoltageSample& sample : simulation.takeVoltages()) {
      voltages_->write(times_(sample.time), ',');
      cells_[sample.population].write(*voltages_, sample.neuron, ',');
      voltages_->write(values_(sample.voltage), '\n');
    }
  }

  void close() {
    spikes_.close();
    if (voltages_) voltages_->close();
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
  std::optional<OutputFile> voltages_;
  NumberTexts times_;
  NumberTexts values_;
};

std::vector<std::filesystem::path> filesOf(const Network& network) {
  std::vector<std::filesystem::path> files{network.origin.file};
  const auto addRule = [&](const Rule& rule) {
    if (const auto* table = std::get_if<ConnectionTable>(&rule)) files.emplace_back(table->origin.file);
  };
  for (const Projection& projection : network.projections) addRule(projection.rule);
  for (const Pathway& pathway : network.pathways) {
    addRule(pathway.rule);
    files.emplace_back(pathway.connections.origin.file);
  }
  for (const Stimulus& stimulus : network.stimuli) {
    if (const auto* spikes = std::get_if<SpikeTimes>(&stimulus.source)) files.emplace_back(spikes->origin.file);
  }
  return files;
}

nlohmann::ordered_json summarise(const Network& network, const RunReport& report) {
  const Statistics& statistics = report.statistics;
  nlohmann::json rates = nlohmann::json::object();
  for (std::size_t i = 0; i < network.populations.size(); ++i) rates[network.populations[i].name] = statistics.rates[i];
  nlohmann::ordered_json summary{
      {"device_description", report.device},
      {"duration", report.duration},
      {"neurons", statistics.neurons},
      {"connections", statistics.connections},
      {"dynamic_connections", statistics.dynamicConnections},
      {"delays_raised", statistics.raisedDelays},
      {"spikes", statistics.spikes},
      {"synaptic_events", statistics.synapticEvents},
      {"build_seconds", statistics.buildSeconds},
      {"realtime_factor", report.duration > 0 ? 1000 * statistics.runSeconds / report.duration : 0},
      {"peak_bytes", peakProcessBytes()},
      {"network_bytes", statistics.peakBytes},
      {"rates", rates},
      {"resumed_from_ms", 0},
      {"connections_by_rank", std::vector{statistics.connections}},
  };
  if (!report.stopped.empty()) summary["stopped"] = report.stopped;
  return summary;
}

}  // namespace

RunReport runToFolder(const Network& network, const RunOptions& options) {
  if (!network.duration) Place(network.origin, "the network").fail("there is no duration; set one, or pass --duration");
  const double duration = *network.duration;
  const std::string label = std::filesystem::path(network.origin.file).stem().string();
  ResultFolder folder(options.output, label.empty() ? "run" : label, {"spikes.csv", "voltages.csv", "connections.csv"},
                      filesOf(network));
  Simulation simulation(network, options.simulation);
  if (options.progress) options.progress(0);
  Recorder recorder(network, folder);

  RunReport report;
  bool failed = false;
  try {
    simulation.run(duration, [&] {
      recorder.drain(simulation);
      const bool done = simulation.time() > duration - network.dt / 2;
      if (done || !options.progress || options.progress(simulation.time() / duration)) return true;
      report.stopped = fmt::format("interrupted at {} ms", simulation.time());
      return false;
    });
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
  report.folder =
      folder.finish(simulation.device(), network.seed, report.statistics.runSeconds, summarise(network, report));
  return report;
}

}  // namespace ranvier
