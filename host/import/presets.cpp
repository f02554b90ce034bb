#include "import/presets.hpp"

#include <fmt/format.h>

#include "import/calibration.hpp"
#include "import/wiring.hpp"
#include "network/place.hpp"

namespace ranvier::import {
namespace {

// Alone, this drive makes a neuron with the default parameters fire at a few Hz.
constexpr double kDriveRate = 500;
constexpr double kDriveWeight = 250;

void applyCommon(Connectome& connectome, const ImportOptions& options, double usualDelay) {
  Network& network = connectome.network;
  network.duration = kUsualDuration;
  network.populations[0].model = "lif";
  network.populations[0].synapse = "current";
  std::vector<std::string>& assumptions = connectome.report.assumptions;
  Projection& projection = network.projections[0];
  if (hasDelays(projection.rule)) {
    assumptions.push_back(sayRaisedDelays(connectome.report.raisedDelays, network.dt));
    return;
  }
  const double delay = options.delay.value_or(std::max(usualDelay, network.dt));
  Place({"--delay"}, "").at("delay").delaySteps(delay, network.dt);
  projection.delay = delay;
  assumptions.push_back(options.delay ? fmt::format("Each delay is {} ms.", delay)
                                      : fmt::format("The file has no delays, so each is {} ms.", delay));
}

}  // namespace

void applyNoisePreset(Connectome& connectome, const ImportOptions& options) {
  applyCommon(connectome, options, kUsualDelay);
  Network& network = connectome.network;
  ImportReport& report = connectome.report;
  network.stimuli = {{.to = "neurons", .source = Poisson{kDriveRate}, .weight = kDriveWeight}};

  const Calibration found = calibrate(network, options.simulation);
  network.projections[0].weightScale = found.scale;
  report.drive = fmt::format("Poisson events of {} pA at {} Hz on every cell, with weights scaled by {}", kDriveWeight,
                             kDriveRate, found.scale);
  report.device = found.device;
  report.runSeconds = found.seconds;
  const bool sampled = found.cells < network.populations[0].names.size();
  report.assumptions.push_back(fmt::format(
      "Cells are leaky integrate-and-fire neurons under Poisson noise. A weight of 1 is {} pA, at which {} at about "
      "{:.1f} Hz.",
      found.scale, sampled ? fmt::format("a sample of {} fires", found.cells) : "they fire", found.rate));
}

// With these c_m and tau_m, 1 pA of current is 1 mV of the paper's g.
void applyFlyPreset(Connectome& connectome, const ImportOptions& options) {
  constexpr double kSynapse = 0.275;
  applyCommon(connectome, options, 1.8);
  Network& network = connectome.network;
  network.populations[0].parameters = {
      {"c_m", 20},      {"tau_m", 20},        {"tau_exc", 5},      {"tau_inh", 5},        {"v_rest", -52},
      {"v_reset", -52}, {"v_threshold", -45}, {"refractory", 2.2}, {"reset_synapses", 1}, {"freeze_synapses", 1},
  };
  network.projections[0].weightScale = kSynapse;
  network.experiment = {.rate = 150, .kick = 68.75, .refractory = 0};
  connectome.report.assumptions.push_back(
      fmt::format("Cells are those of Shiu et al. (2024), and a weight of 1 is {} mV of their input g. They rest until "
                  "some are stimulated, at {} Hz unless told.",
                  kSynapse, network.experiment.rate));
}

std::string stimulateSome(Network& network) {
  const std::vector<std::string>& names = network.populations[0].names;
  const std::size_t count = std::min<std::size_t>(100, names.size());
  for (std::size_t i = 0; i < count; ++i) network.experiment.stimulate.emplace_back(names[i * names.size() / count]);
  return fmt::format("the fly preset's kicks at {} Hz on {} cells, evenly spaced in their order",
                     network.experiment.rate, count);
}

}  // namespace ranvier::import
