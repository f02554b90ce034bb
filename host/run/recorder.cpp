#include "run/recorder.hpp"

#include <fmt/compile.h>

#include <algorithm>

namespace ranvier {

NeuronCells::NeuronCells(const Population& population) : prefix_(csvCell(population.name) + ',') {
  for (const std::string& name : population.names) names_.push_back(csvCell(name));
}

Recorder::Recorder(ResultFolder& folder, RunTables& tables, bool numbered)
    : folder_(folder), tables_(tables), numbered_(numbered), spikes_(open("spikes.csv", "time,population,neuron")) {}

OutputFile& Recorder::open(const std::string& name, std::string_view header) {
  return tables_.open(name, (numbered_ ? "trial," : "") + std::string(header));
}

void Recorder::beginSetting(const Network& network) {
  network_ = &network;
  cells_ = std::vector<NeuronCells>(network.populations.begin(), network.populations.end());
  for (const StateProbe& probe : network.record.probes) {
    if (probe.variable == "v") {
      voltages_ = &open("voltages.csv", "time,population,neuron,v");
    } else {
      states_ = &open("states.csv", "time,population,neuron,variable,value");
    }
  }
}

void Recorder::beginTrial(std::uint64_t number) {
  trial_ = numbered_ ? fmt::format("{},", number) : "";
  sonataPopulations_.clear();
  if (!network_->record.sonata || folder_.discards()) return;
  if (!sonata_) sonata_.emplace(folder_.draft("spikes.h5"));
  for (const Population& population : network_->populations) {
    const std::string name = numbered_ ? fmt::format("{}_trial{}", population.name, number) : population.name;
    sonataPopulations_.push_back(sonata_->addPopulation(name, population.names));
  }
}

void Recorder::write(std::span<const Spike> spikes) {
  for (const Spike& spike : spikes) {
    spikes_.write(trial_, times_(spike.time), ',');
    cells_[spike.population].write(spikes_, spike.neuron, '\n');
  }
  writeSonata(spikes);
}

void Recorder::writeSonata(std::span<const Spike> spikes) {
  if (!sonata_ || sonataPopulations_.empty()) return;
  for (const Spike& spike : spikes) sonata_->add(sonataPopulations_[spike.population], spike.neuron, spike.time);
}

void Recorder::write(std::span<const Sample> samples) {
  for (const Sample& sample : samples) {
    OutputFile& file = sample.variable == "v" ? *voltages_ : *states_;
    file.write(trial_, times_(sample.time), ',');
    cells_[sample.population].write(file, sample.neuron, ',');
    if (sample.variable != "v") file.write(sample.variable, ',');
    file.write(values_(sample.value), '\n');
  }
}

void Recorder::writeWeights(const Simulation& simulation) {
  const std::string time(times_(simulation.time()));
  for (std::size_t i = 0; network_->record.weights && i < network_->projections.size(); ++i) {
    if (!network_->projections[i].stdp) continue;
    OutputFile& file = open("weights.csv", "time,from,pre,to,post,delay,weight");
    simulation.weights(i, [&](std::span<const PlasticSynapse> synapses) {
      std::array<char, 32> text{};
      for (const PlasticSynapse& synapse : synapses) {
        file.write(trial_, time, ',');
        cells_[synapse.from].write(file, synapse.pre, ',');
        cells_[synapse.to].write(file, synapse.post, ',');
        file.write(times_(synapse.delay), ',',
                   std::string_view(text.data(), fmt::format_to(text.data(), FMT_COMPILE("{}"), synapse.weight)), '\n');
      }
    });
  }
}

void Recorder::writeConnections(const Simulation& simulation) {
  OutputFile& file = open("connections.csv", "from,pre,to,post,delay,weight");
  for (std::size_t i = 0; network_->record.connections && i < network_->pathways.size(); ++i) {
    const NeuronCells& from = cellsOf(network_->pathways[i].from);
    const NeuronCells& to = cellsOf(network_->pathways[i].to);
    simulation.connections(i, [&](std::span<const DynamicConnection> connections) {
      for (const DynamicConnection& connection : connections) {
        file.write(trial_);
        from.write(file, connection.pre, ',');
        to.write(file, connection.post, ',');
        file.write(times_(connection.delay), ',', values_(connection.weight), '\n');
      }
    });
  }
}

void Recorder::close() {
  if (sonata_) sonata_->close();
}

const NeuronCells& Recorder::cellsOf(const std::string& name) const {
  const std::vector<Population>& all = network_->populations;
  return cells_[static_cast<std::size_t>(std::ranges::find(all, name, &Population::name) - all.begin())];
}

}  // namespace ranvier
